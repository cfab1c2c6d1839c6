"""Every module that the warm process holds makes each fork slower, so it holds few."""

import subprocess

from grader.sandbox.launch import environment, python_command

HEAVY = {"hypothesis", "logging", "pathlib", "pytest", "random", "shutil", "tempfile", "threading", "unittest"}


def test_the_warm_process_imports_nothing_heavy_of_its_own(tmp_path):
    *python, start = python_command("warm")
    before, _, guest = start.removesuffix("; main()").rpartition("; ")
    script = f"{before}; import msgspec, numpy; had = set(sys.modules); {guest}; print(*set(sys.modules) - had)"
    done = subprocess.run([*python, script], env=environment(str(tmp_path)), capture_output=True, text=True, check=True)
    added = set(done.stdout.split())
    assert "grader.guest.server" in added
    assert not added & HEAVY
