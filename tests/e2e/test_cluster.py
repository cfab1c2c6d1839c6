"""Grading on a real scheduler and workers, started here on the loopback address."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from answers import compose, pac
from distributed import Client
from harness import ANNOUNCE, GRADER, announced_process, grade_class, pac_course, results_in, run, wait_for, write


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(module, *arguments):
            command = [sys.executable, "-m", f"distributed.cli.{module}", "--host=127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address=127.0.0.1:0", *arguments]
            environment = os.environ | {"TMPDIR": str(write(tmp_path / "machine", {"x": ""}))}
            process = stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        file = tmp_path / "scheduler.json"
        start("dask_scheduler", "--port=0", f"--scheduler-file={file}")
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [start("dask_worker", address, "--nthreads=1", "--no-nanny") for _ in range(2)]
        with Client(address) as client:
            client.wait_for_workers(2)
        yield address, workers


def test_the_same_results_as_a_local_run_though_a_worker_is_killed(tmp_path, cluster):
    address, workers = cluster
    right = pac.STYLES["short_numpy"]
    files = {f"{name}.py": compose((right | {name: wrong[0]}).values()) for name, wrong in pac.WRONG.items()}
    held = (
        f"def held():\n    {ANNOUNCE}; import time\n    while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)\n"
    )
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


def test_a_wrong_address_is_a_clear_error(tmp_path):
    work = write(tmp_path / "class", {"s.py": "erm = 1"})
    refusal = run("batch", work, "--out", tmp_path / "out", "--cluster", "nonsense://127.0.0.1", status=2).stderr
    assert "no Dask scheduler" in refusal
