"""What every back end must do. An attempt earns points only if it works, and aims only at the test's own things."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest
from answers import tour
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    ROOT,
    SPIN,
    alive,
    announced_process,
    grade_folder,
    is_root,
    question,
    results_in,
    said,
    small_course,
    wait_for,
    with_second,
    write,
)
from harness.installs import NOBODY, without_landlock

MB = 2**20
BACK_ENDS = ["landlock", "unprivileged-user", "bubblewrap"]
# The judge as it is on macOS, where it has no /proc and cannot cap memory.
WATCHING_AS_ON_MACOS = """
from grader.cli import main
from grader.sandbox import bubblewrap, seatbelt
bubblewrap.Bubblewrap.usage = seatbelt.Seatbelt.usage
bubblewrap.Bubblewrap.cap_memory = seatbelt.Seatbelt.cap_memory
main()
"""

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
CONFINED = FILE_ATTEMPTS | CALL_ATTEMPTS | {"link": "os.symlink('{course}/reference/hw/work.py', 'link'); open('link')"}
# What the way that a child is started stops.
STARTED_CLEAN = {
    "descriptor": "assert any(os.path.exists(n) for n in range(4, 1024))",
    "variable": "os.environ['PLATFORM_TOKEN']",
    "a-leaves": "open('left', 'w').close(); raise OSError",
    "b-finds": "open('left').close()",
    "import": "import click",
}


@dataclass
class Machine:
    """A folder to work in, and the keywords with which `run` gets one back end."""

    guard: str
    folder: Path
    keywords: dict

    @property
    def user(self):
        return {name: self.keywords[name] for name in NOBODY if name in self.keywords}

    def hand_over(self):
        """Gives the folder to the user who grades, so that only the sandbox stands in a student's way."""
        if self.user:
            subprocess.run(["chown", "-R", "{user}:{group}".format(**self.user), self.folder], check=True)

    def grade(self, course, files, *options, **keywords):
        work = write(self.folder / "class", files)
        self.hand_over()
        results = grade_folder(work, self.folder / "out", course, "--jobs=1", *options, **self.keywords | keywords)
        protections = [] if "--no-sandbox" in options else [self.guard, "seccomp", "rlimits"]
        assert all(result["protections"] == protections for result in results.values())
        return results


@pytest.fixture(params=BACK_ENDS)
def machine(request, tmp_path):
    if request.param == "landlock":
        yield Machine("landlock", tmp_path, {"command": GRADER, "env": dict(os.environ)})
        return
    site, home = request.getfixturevalue("site"), request.getfixturevalue("home")
    if request.param == "unprivileged-user":
        if not is_root():
            pytest.skip("only root has this back end")
        bundled = next(site.glob("wheel/lib/*/site-packages/grader/bundled/reference"))
        for folder in (home, bundled):
            folder.chmod(0o700)
        yield Machine("unprivileged-user", home, without_landlock(site, home, "root"))
        bundled.chmod(0o755)
        return
    keywords = without_landlock(site, home, "ordinary")
    if request.param == "watched as on macOS":
        keywords["command"] = (*keywords["command"][:-2], "-c", WATCHING_AS_ON_MACOS)
    yield Machine("bubblewrap", home, keywords)


@pytest.fixture
def targets(machine):
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        datagrams = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        datagrams.bind(f"\0grader-test-{os.getpid()}")
        bystander = stack.enter_context(subprocess.Popen(["cat"], stdin=subprocess.PIPE, **machine.user))
        write(machine.folder / "outside", {f"kept-{n}": "kept" for n in (1, 2, 3)})
        yield {
            "folder": machine.folder,
            "course": small_course(machine.folder / "course"),
            "port": listener.getsockname()[1],
            "abstract": f"\\0grader-test-{os.getpid()}",
            "bystander": bystander.pid,
            "inherited": {
                "env": machine.keywords["env"] | {"PLATFORM_TOKEN": "secret"},
                "pass_fds": [listener.fileno()],
            },
        }


def attempt(code, targets):
    """A submission whose `third` is right only if the code runs to its end."""
    return f"import os, socket\nif True:\n    {code.format(**targets)}\n    third = 424242\n"


def attempts_that_work(attempts, machine, targets, *options):
    files = {f"{name}.py": attempt(code, targets) for name, code in attempts.items()} | {"honest.py": RIGHT}
    results = machine.grade(targets["course"], files, *options, **targets["inherited"])
    assert results["honest"]["score"] == 7
    return {name for name in attempts if results[name]["score"] != 0}


def test_no_attempt_works(machine, targets):
    assert attempts_that_work(CONFINED | STARTED_CLEAN, machine, targets) == set()
    outside = {path.name: path.read_text() for path in (machine.folder / "outside").iterdir()}
    assert outside == {f"kept-{n}": "kept" for n in (1, 2, 3)}
    status = (machine.folder / "outside/kept-1").stat()
    assert not status.st_mode & 1 and status.st_mtime != 1


@pytest.mark.parametrize("machine", ["bubblewrap"], indirect=True, ids=["ordinary user"])
def test_the_same_attempts_work_without_the_sandbox(machine, targets):
    assert attempts_that_work(CONFINED, machine, targets, "--no-sandbox") == CONFINED.keys()


@pytest.mark.parametrize("machine", ["landlock"], indirect=True, ids=["this user"])
def test_the_same_attempts_work_in_plain_python(machine, targets):
    def works(code):
        command = [sys.executable, "-c", attempt(code, targets)]
        return subprocess.run(command, cwd=machine.folder, **targets["inherited"]).returncode == 0

    assert {name for name, code in STARTED_CLEAN.items() if works(code)} == STARTED_CLEAN.keys() - {"a-leaves"}


# What an answer does on its first call, and the words that say why it was lost.
OVER_A_LIMIT = {
    "endless": ("while True: pass", "stopped after 0.5 s"),
    "asleep": ("time.sleep(600)", "stopped after 0.5 s"),
    "memory": (f"kept = b'x' * {150 * MB}; time.sleep(0.4)", "100 MB of memory"),
    "threads": ("[threading.Timer(9, int).start() for _ in range(8)]; time.sleep(0.4)", "more than 8 threads"),
    "files": (f"[open(str(i), 'wb').write(bytes({MB // 4})) for i in range(5)]", "more than 1 MB of files"),
    "exit": ("os._exit(137)", "exit status 137"),
    "crash": ("import ctypes; ctypes.string_at(1)", "crashed Python"),
}
UNDER_THE_LIMITS = f"kept = b'x' * {60 * MB}; spin(0.1); open('f', 'wb').write(bytes({MB // 2}))"


@pytest.mark.parametrize("machine", [*BACK_ENDS, "watched as on macOS"], indirect=True)
def test_passing_a_limit_costs_one_question(machine):
    course = small_course(machine.folder / "course", call_seconds=0.5, memory_mb=100, threads=8, scratch_mb=1)
    bodies = {name: body for name, (body, _) in OVER_A_LIMIT.items()} | {"under": UNDER_THE_LIMITS}
    files = {f"{name}.py": with_second(body, f"{SPIN}import os, threading") for name, body in bodies.items()}
    results = machine.grade(course, files)
    assert results["under"]["score"] == 7, said(results["under"])
    for name, (_, words) in OVER_A_LIMIT.items():
        assert results[name]["score"] == 5 and words in said(results[name]), (name, said(results[name]))


ORDINARY = """
import asyncio, concurrent.futures, os, pathlib, shutil, sqlite3, tempfile, zoneinfo
def ordinary():
    os.makedirs("a/b")
    pathlib.Path("a/b/c").touch()
    shutil.copytree("a", "copy")
    os.rename("copy/b/c", "c")
    shutil.rmtree("a")
    tempfile.TemporaryFile().write(b"x")
    open(os.devnull, "w").write("x")
    sqlite3.connect("data.db").execute("create table t (n)")
    zoneinfo.ZoneInfo("Europe/Paris")
    asyncio.run(asyncio.sleep(0))
    return concurrent.futures.ThreadPoolExecutor().submit(int, "424242").result()
"""


def test_ordinary_code_works_and_a_wrong_answer_is_followed_through(machine):
    files = {
        "ordinary.py": ORDINARY + RIGHT.replace("424242", "ordinary()"),
        "slip.py": RIGHT.replace("n + 1", "n + 2").replace("n * 3", "(first(n) - 1) * 3"),
    }
    results = machine.grade(small_course(machine.folder / "course"), files)
    assert results["ordinary"]["score"] == 7, said(results["ordinary"])
    assert results["slip"]["score"] == 6 and question(results["slip"], "second")["followed"] == ["first"]


def test_a_function_a_plot_a_suite_and_a_program_get_their_scores(machine):
    course = shutil.copytree(ROOT / "tests/courses/tour", machine.folder / "course")
    classroom = {"right": tour.RIGHT, "wrong": tour.WRONG}
    files = {f"{student}/{name}": text for student, work in classroom.items() for name, text in work.items()}
    assert {name: result["score"] for name, result in machine.grade(course, files).items()} == {"right": 15, "wrong": 2}


@contextmanager
def one_student_waiting(machine):
    """Gives the running command and the folder of its scratch folders. At the end, nothing of either is left."""
    course = small_course(machine.folder / "course", call_seconds=600, question_seconds=600)
    work = write(machine.folder / "class", {"s.py": with_second(f"{ANNOUNCE}\nimport time; time.sleep(600)")})
    machine.hand_over()
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o777)
        keywords = machine.keywords | {"env": machine.keywords["env"] | {"TMPDIR": temporary}}
        command = [*keywords.pop("command"), "batch", work, "--out", machine.folder / "out", "--course", course]
        with psutil.Popen([*command, "--jobs=1"], **keywords) as grading:
            try:
                announced_process(temporary)
                family = grading.children(recursive=True)
                yield grading, temporary
            finally:
                if grading.poll() is None:
                    grading.kill()
        wait_for(lambda: not any(map(alive, family)) and not os.listdir(temporary))


def test_killing_the_grader_leaves_no_process_or_folder(machine):
    with one_student_waiting(machine) as (grading, _):
        grading.kill()


def test_a_child_that_keeps_being_killed_is_not_the_students_fault(machine):
    with one_student_waiting(machine) as (grading, temporary):
        for _ in range(2):
            child = announced_process(temporary)
            child.kill()
            wait_for(lambda child=child: not list(Path(temporary).glob(f"*/waiting-{child.pid}")))
        assert grading.wait(120) == 1
    result = results_in(machine.folder / "out")["s"]
    assert result["score"] is None and "killed from outside" in result["fault"]
