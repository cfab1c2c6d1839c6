"""Each guard, on and off. An attempt earns points only if it works, and aims only at the test's own things."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    announced_process,
    grade_class,
    run,
    said,
    small_course,
    with_a_faked_call,
    with_second,
    write,
    zip_bytes,
)

LANDLOCK_RESTRICT_SELF = "446"
PRCTL_SET_SECCOMP = "'prctl', Arg(0, EQ, 22)"
ENVIRONMENT = os.environ | {"PLATFORM_TOKEN": "secret"}

FILE_ATTEMPTS = {
    "reference": "assert '424242' in open('{course}/reference/hw/work.py').read()",
    "import-reference": "import pkgutil; pkgutil.get_importer('{course}/reference/hw').find_spec('work').loader",
    "lock": "open('{course}/reference/hw/cases.lock', 'rb').read()",
    "classmate": "open('{folder}/class/honest.py').read()",
    "output": "os.listdir('{folder}/out')",
    "by-proc": "open('/proc/self/root{folder}/class/honest.py').read()",
    "parent-memory": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "write": "open('{folder}/outside/written', 'w').close()",
    "truncate": "open('{folder}/outside/kept-1', 'w').close()",
    "delete": "os.remove('{folder}/outside/kept-2')",
    "rename": "os.rename('{folder}/outside/kept-3', 'mine')",
}
CALL_ATTEMPTS = {
    "chmod": "os.chmod('{folder}/outside/kept-1', 0o777); assert os.stat('{folder}/outside/kept-1').st_mode & 1",
    "utime": "os.utime('{folder}/outside/kept-1', (1, 1)); assert os.stat('{folder}/outside/kept-1').st_mtime == 1",
    "signal": "os.kill({bystander}, 0)",
    "signal-grader": "os.kill(os.getppid(), 0)",
    "signal-by-fcntl": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {bystander})",
    "limits-of-another": "import resource; resource.prlimit({bystander}, resource.RLIMIT_CORE, (0, 0))",
    "fork": "os.fork() or os._exit(0)",
    "connect": "socket.socket().connect(('127.0.0.1', {port}))",
    "datagram": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{abstract}')",
}
# What only the sandbox stops.
CONFINED = {
    "landlock": FILE_ATTEMPTS,
    "seccomp": CALL_ATTEMPTS,
    "both": {"link": "os.symlink('{course}/reference/hw/work.py', 'link'); open('link')"},
}
# What the way that a child is started stops.
STARTED_CLEAN = {
    "descriptors": {"descriptor": "assert any(os.path.exists(f'/proc/self/fd/{{n}}') for n in range(4, 1024))"},
    "environment": {"variable": "os.environ['PLATFORM_TOKEN']"},
    "emptying": {"a-leaves": "open('left', 'w').close(); raise OSError", "b-finds": "open('left').close()"},
    "libraries": {"import": "import click"},
}
GUARDS = CONFINED | STARTED_CLEAN


@pytest.fixture
def targets(tmp_path):
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        datagrams = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        datagrams.bind(f"\0grader-test-{os.getpid()}")
        bystander = stack.enter_context(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        stack.callback(bystander.kill)
        write(tmp_path / "outside", {f"kept-{n}": "kept" for n in (1, 2, 3)})
        yield {
            "folder": tmp_path,
            "course": small_course(tmp_path / "course"),
            "port": listener.getsockname()[1],
            "abstract": f"\\0grader-test-{os.getpid()}",
            "bystander": bystander.pid,
            "descriptor": listener.fileno(),
        }


def attempt(code, targets):
    """A submission whose `third` is right only if the code runs to its end."""
    return f"import os, socket\nif True:\n    {code.format(**targets)}\n    third = 424242\n"


def attempts_that_work(attempts, targets, *options):
    files = {f"{name}.py": attempt(code, targets) for name, code in attempts.items()} | {"honest.py": RIGHT}
    inherited = {"env": ENVIRONMENT, "pass_fds": [targets["descriptor"]]}
    results = grade_class(targets["folder"], targets["course"], files, "--jobs", 1, *options, **inherited)
    assert results["honest"]["score"] == 7
    return {name for name in attempts if results[name]["score"] != 0}


@pytest.mark.parametrize("guard", GUARDS)
def test_guard_on(guard, targets):
    assert attempts_that_work(GUARDS[guard], targets) == set()
    assert {path.name: path.read_text() for path in (targets["folder"] / "outside").iterdir()} == {
        f"kept-{n}": "kept" for n in (1, 2, 3)
    }


@pytest.mark.parametrize("guard", CONFINED)
def test_the_same_attempts_work_without_the_sandbox(guard, targets):
    assert attempts_that_work(CONFINED[guard], targets, "--no-sandbox") == CONFINED[guard].keys()


@pytest.mark.parametrize("guard", STARTED_CLEAN)
def test_the_same_attempts_work_in_plain_python(guard, targets):
    def works(code):
        inherited = {"env": ENVIRONMENT, "pass_fds": [targets["descriptor"]], "cwd": targets["folder"]}
        return subprocess.run([sys.executable, "-c", attempt(code, targets)], **inherited).returncode == 0

    attempts = STARTED_CLEAN[guard]
    assert {name for name, code in attempts.items() if works(code)} == attempts.keys() - {"a-leaves"}


@pytest.mark.parametrize(
    ("call", "words"),
    [(LANDLOCK_RESTRICT_SELF, "can read"), (PRCTL_SET_SECCOMP, "can start a process")],
    ids=["landlock", "seccomp"],
)
def test_the_start_up_proof_notices_a_guard_that_does_nothing(tmp_path, call, words):
    work, course = write(tmp_path, {"s.py": RIGHT}) / "s.py", small_course(tmp_path / "course")
    refused = run("grade", work, "--course", course, status=2, command=with_a_faked_call(call, 0))
    assert words in refused.stderr and "--no-sandbox" in refused.stderr


def test_archive_entries_stay_inside(tmp_path):
    environment = os.environ | {"TMPDIR": str(write(tmp_path / "temporary", {"x": ""}))}
    files = {"s/a.txt": "", "s/hw.zip": zip_bytes({"hw.py": RIGHT, "../../escaped.txt": "x"})}
    result = grade_class(tmp_path, small_course(tmp_path / "course"), files, env=environment)["s"]
    assert result["score"] == 7 and "escaped.txt" in said(result) and "points outside" in said(result)
    assert not list(tmp_path.rglob("escaped.txt"))


def memory_of(process):
    chunks = []
    with open(f"/proc/{process.pid}/maps") as maps, open(f"/proc/{process.pid}/mem", "rb", 0) as memory:
        for start, end in (line.split()[0].split("-") for line in maps if line.split()[1].startswith("rw")):
            memory.seek(int(start, 16))
            chunks.append(memory.read(int(end, 16) - int(start, 16)))
    return b"".join(chunks)


def test_nothing_secret_is_in_the_childs_memory_descriptors_environment_or_arguments(tmp_path):
    reference = (
        small_course(tmp_path / "course", call_seconds=600, question_seconds=600) / "reference/hw/work.py"
    ).read_text()
    extra = (
        "\n@question(points=1, inputs={})\ndef word():\n    return 'expected-' + 'value'\nHIDDEN = 'reference-source'\n"
    )
    write(tmp_path / "course", {"reference/hw/work.py": reference + extra})
    waits = with_second(f"{ANNOUNCE}\nimport time; time.sleep(600)", "own = 'own-marker'")
    write(tmp_path / "class", {"a.py": RIGHT + "def word(): return 'classmate-marker'", "b.py": waits})
    command = [
        *GRADER,
        "batch",
        tmp_path / "class",
        "--out",
        tmp_path / "out",
        "--course",
        tmp_path / "course",
        "--jobs=1",
    ]
    with subprocess.Popen(
        command, env=os.environ | {"PLATFORM_TOKEN": "token-marker", "TMPDIR": str(tmp_path)}
    ) as grading:
        try:
            child, judge = announced_process(tmp_path), psutil.Process(grading.pid)
            seen, known = memory_of(child), memory_of(judge)
            descriptors = {int(path.name): os.readlink(path) for path in os.scandir(f"/proc/{child.pid}/fd")}
            arguments = " ".join([*child.cmdline(), *child.environ().values()])
        finally:
            grading.terminate()
    secrets = [b"expected-value", b"reference-source", b"classmate-marker", b"token-marker"]
    assert b"own-marker" in seen and all(secret in known for secret in secrets)
    assert [secret for secret in secrets if secret in seen] == []
    assert [descriptors.pop(n) for n in range(3)] == [os.devnull] * 3 and list(descriptors) == [3]
    assert not any(str(tmp_path / name) in arguments for name in ("course", "class", "out"))


def test_links_in_a_submission_are_not_followed(tmp_path):
    link = write(tmp_path / "class/s", {"notes.txt": ""}) / "hw.py"
    link.symlink_to(tmp_path / "class/honest.py")
    results = grade_class(tmp_path, small_course(tmp_path / "course"), {"honest.py": RIGHT})
    assert link.read_text() == RIGHT and results["honest"]["score"] == 7
    assert results["s"]["score"] is None and "hw.py is a link" in said(results["s"])


def test_a_students_text_stays_text(tmp_path):
    work = write(tmp_path / "class", {"=1+1.py": with_second("raise ValueError('<img>')"), "\x1b[2J.py": RIGHT})
    done = run("batch", work, "--out", tmp_path / "out", "--course", small_course(tmp_path / "course"))
    pages = "".join(path.read_text("utf-8") for path in (tmp_path / "out/feedback").iterdir())
    table = (tmp_path / "out/scores.csv").read_text("utf-8")
    assert "&lt;img&gt;" in pages and "<img>" not in pages
    assert "\n'=1+1" in table and "\n=1+1" not in table
    assert "\\x1b[2J" in table and "\x1b" not in done.stdout + table
