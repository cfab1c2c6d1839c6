"""Each guard, on and off. An attempt earns points only if it works, and aims only at the test's own things."""

import os
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from classroom import write
from harness import GRADER, RIGHT, altered_grader, grade_class, run, small_course, wait_for, with_second, zip_bytes

NO_PROOF = ("inside/child.py", "return breaches(request)", "return []")
NO_LANDLOCK = ("inside/confine.py", "if _libc.syscall(_LANDLOCK_RESTRICT_SELF, self.ruleset, 0):", "if False:")
NO_SECCOMP = ("inside/confine.py", "_control(_PR_SET_SECCOMP,", "(_PR_SET_SECCOMP,")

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
GUARDS = {
    "landlock": (FILE_ATTEMPTS, NO_LANDLOCK),
    "seccomp": (CALL_ATTEMPTS, NO_SECCOMP),
    "both": ({"link": "os.symlink('{course}/reference/hw/work.py', 'link'); open('link')"}, NO_LANDLOCK, NO_SECCOMP),
    "descriptors": (
        {"descriptor": "assert any(os.path.exists(f'/proc/self/fd/{{n}}') for n in range(4, 64))"},
        ("inside/confine.py", "os.closerange(4, 2**16)", "pass"),
    ),
    "environment": (
        {"variable": "os.environ['PLATFORM_TOKEN']"},
        ("sandbox/process.py", "for name in _KEPT if", "for name in os.environ if"),
    ),
    "emptying": (
        {"a-leaves": "open('left', 'w').close(); raise OSError", "b-finds": "open('left').close()"},
        ("sandbox/session.py", "scratch.empty(self.sandbox.folder)", "pass"),
    ),
    "libraries": ({"import": "import click"}, ("inside/loader.py", "__import__=self.importer, ", "")),
}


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
        }


def attempts_that_work(attempts, targets, **keywords):
    files = {
        f"{name}.py": f"import os, socket\nif True:\n    {code.format(**targets)}\n    third = 424242\n"
        for name, code in attempts.items()
    }
    environment = os.environ | {"PLATFORM_TOKEN": "secret"}
    results = grade_class(
        targets["folder"], targets["course"], files | {"honest.py": RIGHT}, "--jobs", 1, env=environment, **keywords
    )
    assert results["honest"]["score"] == 7
    return {name for name in attempts if results[name]["score"] != 0}


@pytest.mark.parametrize("guard", GUARDS)
def test_guard_on(guard, targets):
    assert attempts_that_work(GUARDS[guard][0], targets) == set()
    assert {path.name: path.read_text() for path in (targets["folder"] / "outside").iterdir()} == {
        f"kept-{n}": "kept" for n in (1, 2, 3)
    }


@pytest.mark.parametrize("guard", GUARDS)
def test_the_same_attempts_work_with_the_guard_off(guard, targets):
    attempts, *edits = GUARDS[guard]
    altered = altered_grader(targets["folder"], *edits, NO_PROOF)
    assert attempts_that_work(attempts, targets, **altered) == attempts.keys() - {"a-leaves"}


@pytest.mark.parametrize(("edit", "words"), [(NO_LANDLOCK, "can read"), (NO_SECCOMP, "can start a process")])
def test_the_start_up_proof_notices_a_guard_that_is_off(tmp_path, edit, words):
    work = write(tmp_path, {"s.py": RIGHT}) / "s.py"
    refused = run(
        "grade", work, "--course", small_course(tmp_path / "course"), status=2, **altered_grader(tmp_path, edit)
    )
    assert words in refused.stderr and "--no-sandbox" in refused.stderr


@pytest.mark.parametrize("guarded", [True, False])
def test_archive_entries_stay_inside(tmp_path, guarded):
    edit = ("submission/files.py", 'elif ".." in parts or', "elif")
    environment = os.environ | {"TMPDIR": str(write(tmp_path / "temporary", {"x": ""}))}
    entries = {"hw.py": RIGHT, "../../escaped.txt": "x"}
    files = {"s/a.txt": "", "s/hw.zip": zip_bytes(entries)}
    keywords = {} if guarded else altered_grader(tmp_path, edit)
    assert (
        grade_class(tmp_path, small_course(tmp_path / "course"), files, env=environment, **keywords)["s"]["score"] == 7
    )
    assert (tmp_path / "temporary/escaped.txt").exists() != guarded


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
    waits = with_second("open('waiting', 'w').close()\nimport time; time.sleep(600)", "own = 'own-marker'")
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
            wait_for(lambda: list(tmp_path.glob("grader-*/waiting")))
            judge = psutil.Process(grading.pid)
            (child,) = judge.children()[0].children()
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


@pytest.mark.parametrize("guarded", [True, False])
def test_links_in_a_submission_are_not_followed(tmp_path, guarded):
    edit = ("submission/files.py", "entry.is_file(follow_symlinks=False)", "entry.is_file()")
    os.symlink(tmp_path / "class/honest.py", write(tmp_path / "class/s", {"notes.txt": ""}) / "hw.py")
    keywords = {} if guarded else altered_grader(tmp_path, edit)
    results = grade_class(tmp_path, small_course(tmp_path / "course"), {"honest.py": RIGHT}, **keywords)
    assert results["s"]["score"] == (None if guarded else 7)


@pytest.mark.parametrize("guarded", [True, False])
def test_a_students_text_stays_text(tmp_path, guarded):
    edits = [
        ("reports/templating.py", "autoescape=True", "autoescape=False"),
        ("reports/scores.py", 'return "\'" *', 'return "" *'),
        ("model/text.py", "return _UNPRINTABLE.sub(", "return text or _UNPRINTABLE.sub("),
    ]
    keywords = {} if guarded else altered_grader(tmp_path, *edits)
    work = write(tmp_path / "class", {"=1+1.py": with_second("raise ValueError('<img>')"), "\x1b[2J.py": RIGHT})
    done = run("batch", work, "--out", tmp_path / "out", "--course", small_course(tmp_path / "course"), **keywords)
    pages = "".join(path.read_text("utf-8") for path in (tmp_path / "out/feedback").iterdir())
    table = (tmp_path / "out/scores.csv").read_text("utf-8")
    assert ["<img>" in pages, "\n=1+1" in table, "\x1b" in done.stdout + table] == [not guarded] * 3
