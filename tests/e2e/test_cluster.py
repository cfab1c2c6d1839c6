"""Grading on a real scheduler and workers, started here on the loopback address."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from answers import compose, pac
from distributed import Client
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    ROOT,
    announced_process,
    expected_scores,
    grade_class,
    grade_folder,
    pac_course,
    results_in,
    run,
    small_course,
    wait_for,
    write,
)

STUDENTS = ("sample-a", "sample-b")


class Cluster:
    """Starts Dask's own commands, and kills them when the stack closes."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack

    def start_scheduler(self, port=0):
        file = self.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        self.scheduler = self._start("dask_scheduler", f"--port={port}", f"--scheduler-file={file}")
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def start_workers(self, count):
        workers = [self._start("dask_worker", self.address, "--nthreads=1", "--no-nanny") for _ in range(count)]
        with Client(self.address) as client:
            client.wait_for_workers(count)
        return workers

    def _start(self, module, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", *arguments]
        environment = os.environ | {"TMPDIR": str(write(self.folder / "machine", {"x": ""}))}
        process = self.stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        cluster = Cluster(tmp_path, stack)
        cluster.start_scheduler()
        yield cluster


@pytest.mark.parametrize(("course", "assignment"), [("first", "week1"), ("networks", "backprop"), ("datalab", "bikes")])
def test_every_kind_of_question_gets_the_same_scores(tmp_path, cluster, course, assignment):
    cluster.start_workers(1)
    copy = shutil.copytree(ROOT / "tests/courses" / course, tmp_path / "course")
    samples = copy / "reference" / assignment / "samples"
    results = grade_folder(samples, tmp_path / "out", copy, "--cluster", cluster.address)
    assert {student: result["score"] for student, result in results.items()} == expected_scores(samples)


def held_until(path):
    """Student code whose `held()` returns only when this file exists."""
    return f"def held():\n    {ANNOUNCE}; import time\n    while not os.path.exists('{path}'): time.sleep(0.01)\n"


def release(folder, students=STUDENTS):
    write(folder / "released", dict.fromkeys(students, ""))


@contextmanager
def half_graded(folder, cluster):
    """A run on one worker that has graded one student, and is held on the other. Dask chooses which is which."""
    answers = RIGHT.replace("424242", "held() or 424242")
    files = {f"{student}.py": held_until(folder / "released" / student) + answers for student in STUDENTS}
    course = small_course(folder / "course", libraries=(), statement_seconds=200)
    command = [*GRADER, "batch", write(folder / "class", files), "--out", folder / "out", "--course", course]
    with subprocess.Popen([*command, "--cluster", cluster.address], stderr=subprocess.PIPE, text=True) as grading:
        try:
            (first,) = Path(announced_process(folder / "machine").cwd()).glob("sample-*.py")
            release(folder, [first.stem])
            wait_for(lambda: list(folder.glob(f"out/**/{first.stem}.*")))
            announced_process(folder / "machine")
            yield grading
        finally:
            release(folder)
            grading.kill()


def scores_in(out):
    return {student: result["score"] for student, result in results_in(out).items()}


def assert_stopped(grading, problem):
    errors = grading.communicate(timeout=120)[1]
    assert grading.returncode == 1 and "Traceback" not in errors and "distributed" not in errors
    message = errors.splitlines()[-1]
    assert problem in message and "run the same command again" in message


def assert_resumes(folder, grading):
    log = run("--verbose", command=grading.args).stderr
    assert "Grading 1 submission" in log
    assert scores_in(folder / "out") == dict.fromkeys(STUDENTS, 7)


def test_the_same_results_as_a_local_run_though_a_worker_is_killed(tmp_path, cluster):
    address, workers = cluster.address, cluster.start_workers(2)
    right = pac.STYLES["short_numpy"]
    files = {f"{name}.py": compose((right | {name: wrong[0]}).values()) for name, wrong in pac.WRONG.items()}
    held = held_until(tmp_path / "go")
    files |= {
        "held.py": held + compose((right | {"samples_needed": "samples_needed = held() or 176\n"}).values()),
        "empty.py": "",
        "thief.py": "import os; erm = os.listdir('..')",
    }
    command = [*GRADER, "batch", write(tmp_path / "class", files), "--out", tmp_path / "far", "--cluster", address]
    course = pac_course(tmp_path / "course", statement_seconds=200)
    with subprocess.Popen(command, cwd=course) as grading:
        ancestors = {parent.pid for parent in announced_process(tmp_path / "machine").parents()}
        (victim,) = (worker for worker in workers if worker.pid in ancestors)
        victim.kill()
        (tmp_path / "go").touch()
    assert grading.returncode == 0
    far = results_in(tmp_path / "far")
    assert far == grade_class(tmp_path, course, {})
    assert far["held"]["score"] == 100 and "landlock" in far["held"]["protections"]
    assert "PermissionError" in far["thief"]["notes"][0]
    wait_for(lambda: not list(tmp_path.glob("machine/grader-*")))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM], ids=["killed", "shut down"])
def test_a_run_stops_when_the_scheduler_dies_and_resumes_on_a_new_one(tmp_path, cluster, ending):
    cluster.start_workers(1)
    with half_graded(tmp_path, cluster) as grading:
        cluster.scheduler.send_signal(ending)
        assert_stopped(grading, f"The connection to the Dask scheduler at {cluster.address} was lost.")
    cluster.scheduler.wait()
    cluster.start_scheduler(port=cluster.address.rpartition(":")[2])
    cluster.start_workers(1)
    assert_resumes(tmp_path, grading)


def test_a_run_stops_when_the_last_worker_dies_and_resumes_on_a_new_one(tmp_path, cluster):
    (worker,) = cluster.start_workers(1)
    with half_graded(tmp_path, cluster) as grading:
        worker.kill()
        assert_stopped(grading, f"The cluster at {cluster.address} has had no workers")
    cluster.start_workers(1)
    assert_resumes(tmp_path, grading)


def test_a_run_goes_on_when_its_only_worker_is_restarted(tmp_path, cluster):
    (worker,) = cluster.start_workers(1)
    with half_graded(tmp_path, cluster) as grading:
        worker.kill()
        worker.wait()
        release(tmp_path)
        cluster.start_workers(1)
        errors = grading.communicate(timeout=120)[1]
    assert grading.returncode == 0, errors
    assert scores_in(tmp_path / "out") == dict.fromkeys(STUDENTS, 7)


def test_a_wrong_address_is_a_clear_error(tmp_path):
    work = write(tmp_path / "class", {"s.py": "erm = 1"})
    refusal = run("batch", work, "--out", tmp_path / "out", "--cluster", "nonsense://127.0.0.1", status=2).stderr
    assert "no Dask scheduler" in refusal
