"""What the warm process holds when it forks."""

import subprocess
import sys

import pytest

from grader.sandbox.launch import environment, python_command

HEAVY = {"hypothesis", "logging", "pathlib", "pytest", "random", "shutil", "tempfile", "threading", "unittest"}
PR_SET_THP_DISABLE = 41


def test_the_warm_process_imports_nothing_heavy_of_its_own(tmp_path):
    *python, start = python_command("warm")
    before, _, guest = start.removesuffix("; main()").rpartition("; ")
    script = f"{before}; import msgspec, numpy; had = set(sys.modules); {guest}; print(*set(sys.modules) - had)"
    done = subprocess.run([*python, script], env=environment(str(tmp_path)), capture_output=True, text=True, check=True)
    added = set(done.stdout.split())
    assert "grader.guest.server" in added
    assert not added & HEAVY


def test_a_rehearsal_leaves_the_process_and_its_server_as_they_were(tmp_path):
    *python, start = python_command("warm", will_fork=True)
    script = f"""{start.removesuffix("; main()")}
import builtins, importlib
from grader.guest.rehearsal import rehearse
from grader.guest.server import Server
from grader.wire.messages import Setup
server = Server(Setup({{"f": "work"}}, frozenset(), (), (), (), 10))
spaces = (vars(builtins), vars(importlib), vars(sys), sys.modules, vars(server), server.callers)
before = [dict(each) for each in spaces]
rehearse(server)
print([name for now, old in zip(spaces, before) for name in {{*now, *old}} if now.get(name) is not old.get(name)])
"""
    done = subprocess.run([*python, script], env=environment(str(tmp_path)), capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its children")
def test_a_child_starts_although_no_huge_page_is_left_for_it(tmp_path):
    *python, start = python_command("warm", will_fork=True)
    script = f"""{start.removesuffix("; main()")}
import os
from grader.guest import huge_pages, libc
numbers = [float(number) for number in range(300_000)]
huge_pages.collapse(numbers)
libc.prctl({PR_SET_THP_DISABLE}, 1)
if os.fork() == 0:
    huge_pages.copy_busy_pages()
    print(sum(numbers), flush=True)
    os._exit(0)
os.wait()
"""
    done = subprocess.run([*python, script], env=environment(str(tmp_path)), capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("44999850000.0\n", "")
