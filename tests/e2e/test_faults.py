"""The grader's own misfortunes: none gives a false zero, or leaves a process or half a file behind."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from answers import compose, pac
from harness import (
    ANNOUNCE,
    GRADER,
    RIGHT,
    ROOT,
    SMALL,
    SPIN,
    alive,
    announced_process,
    grade_class,
    grade_source,
    on_small_disk,
    question,
    results_in,
    run,
    said,
    small_course,
    wait_for,
    with_second,
    write,
)


@contextmanager
def class_in_progress(folder, jobs):
    """Stops inside the last student's code, until the test makes the file `go`."""
    waits = f"{ANNOUNCE}\nwhile not os.path.exists('{folder}/go'): time.sleep(0.01)"
    files = {f"s{n}.py": RIGHT for n in range(6)} | {"z.py": with_second(waits, "import os, time")}
    course = small_course(folder / "course", call_seconds=600, question_seconds=600)
    command = [*GRADER, "batch", write(folder / "class", files), "--out", folder / "out", "--course", course]
    (folder / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(folder / "temporary")}
    with subprocess.Popen(
        [*command, f"--jobs={jobs}"], env=environment, start_new_session=True, stderr=subprocess.PIPE, text=True
    ) as grading:
        try:
            child = announced_process(folder / "temporary")
            wait_for(lambda: len(list(folder.glob("out/feedback/s*.html"))) == 6)
            family = psutil.Process(grading.pid).children(recursive=True)
            yield grading, child
            assert "Traceback" not in grading.communicate(timeout=120)[1]
        finally:
            grading.kill()
    wait_for(lambda: not any(map(alive, family)))
    wait_for(lambda: not list((folder / "temporary").iterdir()))
    assert not list((folder / "out").rglob("*.part"))


@pytest.mark.parametrize("victims", ["child", "warm process", "template and warm process", "workers"])
def test_a_killed_process_costs_nothing(tmp_path, victims):
    with class_in_progress(tmp_path, 2) as (grading, child):
        warm, template, main = child.parents()[:3]
        assert main.pid == grading.pid
        workers = [each for each in main.children() if each != template]
        named = {"child": [child], "warm process": [warm], "template and warm process": [template, warm]}
        for victim in named.get(victims, workers):
            victim.kill()
        wait_for(lambda: not alive(child))
        (tmp_path / "go").touch()
    assert grading.returncode == 0
    assert [result["score"] for result in results_in(tmp_path / "out").values()] == [7] * 7


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_a_stopped_run_keeps_whole_results_and_resumes(tmp_path, jobs, how):
    with class_in_progress(tmp_path, jobs) as (grading, _):
        os.killpg(grading.pid, signal.SIGINT) if how == "ctrl-c" else grading.kill()
    assert grading.returncode != 0
    assert {name: r["score"] for name, r in results_in(tmp_path / "out").items()} == {f"s{n}": 7 for n in range(6)}
    (tmp_path / "go").touch()
    assert grade_class(tmp_path, tmp_path / "course", {})["z"]["score"] == 7


def test_a_full_scratch_disk_is_not_the_students_fault(tmp_path):
    work = with_second("with tempfile.TemporaryFile() as file: file.write(bytes(2**21))", "import tempfile")
    course, environment = small_course(tmp_path / "course"), os.environ | {"TMPDIR": str(tmp_path / "disk")}
    result = grade_source(tmp_path, course, work, command=on_small_disk(tmp_path / "disk"), env=environment, status=1)
    assert result["score"] is None and "is full" in result["fault"]
    assert [each["score"] for each in result["questions"]] == [1, None, 4]


def test_work_that_met_a_full_disk_in_any_words_is_graded_on_the_next_run(tmp_path):
    files = {
        "array.py": with_second("np.save('a', np.zeros(2**18))", "import numpy as np"),
        "database.py": with_second(
            "sqlite3.connect('db').execute(f'create table if not exists t as select zeroblob({2**21})')",
            "import sqlite3",
        ),
    }
    course, environment = small_course(tmp_path / "course"), os.environ | {"TMPDIR": str(tmp_path / "disk")}
    full = grade_class(tmp_path, course, files, command=on_small_disk(tmp_path / "disk"), env=environment, status=1)
    assert [(result["score"], "is full" in result["fault"]) for result in full.values()] == [(None, True)] * 2
    assert [result["score"] for result in grade_class(tmp_path, course, {}).values()] == [7, 7]


# Fills the disk with files that have neither a name nor a descriptor, and holds it full.
HOARD = """
import ctypes, mmap, tempfile, time
from ctypes import c_int, c_long
keep = ctypes.CFUNCTYPE(c_long, c_long, c_long, c_int, c_int, c_int, c_long)(("mmap", ctypes.CDLL(None)))
def hoard(how):
    try:
        while True:
            with tempfile.TemporaryFile(buffering=0) as file:
                file.write(bytes(2**19))
                assert keep(0, 2**19, mmap.PROT_READ, how, file.fileno(), 0) != -1
            time.sleep(0.01)
    except OSError:
        time.sleep(600)
"""


def test_files_that_are_unlinked_but_mapped_cost_only_their_owner(tmp_path):
    hoarders = {f"a-{how}": with_second(f"hoard(mmap.MAP_{how})", HOARD) for how in ("SHARED", "PRIVATE")}
    saves = with_second("time.sleep(0.02)\nwith open('f', 'wb') as file: file.write(bytes(2**19))", "import time")
    classmates = {f"s{n}": f"{saves}# {n}" for n in range(10)}
    results = grade_class(
        tmp_path,
        small_course(tmp_path / "course", scratch_mb=1, call_seconds=2),
        {f"{name}.py": source for name, source in (hoarders | classmates).items()},
        "--jobs=3",
        command=on_small_disk(tmp_path / "disk", megabytes=48),
        env=os.environ | {"TMPDIR": str(tmp_path / "disk")},
    )
    scores = {name: result["score"] for name, result in results.items()}
    assert scores == dict.fromkeys(hoarders, 5) | dict.fromkeys(classmates, 7)


@pytest.mark.parametrize("binding", ["py_landlock", "pyseccomp"])
def test_a_death_while_the_sandbox_starts_is_not_taken_for_a_missing_guard(tmp_path, binding):
    dies = write(tmp_path / "libraries", {f"{binding}.py": "import os, signal\nos.kill(os.getpid(), signal.SIGKILL)"})
    work, course = write(tmp_path, {"s.py": RIGHT}) / "s.py", small_course(tmp_path / "course")
    done = run("grade", work, "--course", course, status=1, env=os.environ | {"PYTHONPATH": str(dies)})
    shown = done.stdout + done.stderr
    assert "sandbox" in shown and not any(words in shown for words in ("Landlock is", "libseccomp2", "--no-sandbox"))


def test_claiming_that_the_disk_is_full_excuses_nothing(tmp_path):
    work = with_second("raise OSError(28, 'No space left on device')")
    assert grade_source(tmp_path, small_course(tmp_path / "course"), work)["score"] == 5


def test_a_full_output_disk_leaves_only_whole_results(tmp_path):
    work = write(tmp_path / "class", {f"s{n}.py": RIGHT for n in range(200)})
    command = on_small_disk(tmp_path / "disk", f"cp -r {tmp_path}/disk/out {tmp_path}/kept")
    course = small_course(tmp_path / "course")
    stopped = run("batch", work, "--out", tmp_path / "disk/out", "--course", course, command=command, status=1)
    assert "No space left" in stopped.stderr
    assert {result["score"] for result in results_in(tmp_path / "kept").values()} == {7}
    assert not list((tmp_path / "kept").rglob("*.part")) and not (tmp_path / "kept/scores.csv").exists()


def test_a_broken_check_leaves_its_question_ungraded(tmp_path):
    broken = (
        SMALL["reference/hw/work.py"]
        + '@second.check\ndef odd(student, n):\n    "Odd."\n    assert student(n) / zero\n'
    )
    result = grade_source(
        tmp_path, small_course(tmp_path / "course", {"reference/hw/work.py": broken}), RIGHT, status=1
    )
    assert result["score"] is None and [each["score"] for each in result["questions"]] == [1, None, 4]
    assert "work.py, line 17: NameError" in result["fault"]


def test_a_check_that_breaks_after_locking_is_not_the_students_fault(tmp_path):
    check = f'@second.check\ndef reads(student, n):\n    "Reads."\n    student(n), open("{tmp_path}/needed").close()\n'
    course = small_course(tmp_path / "course", {"reference/hw/work.py": SMALL["reference/hw/work.py"] + check})
    (tmp_path / "needed").touch()
    assert grade_source(tmp_path, course, RIGHT)["score"] == 7
    (tmp_path / "needed").unlink()
    assert question(grade_source(tmp_path, course, RIGHT, status=1), "second")["checks"][0]["status"] == "ungraded"


def test_a_check_that_raises_on_a_students_reply_fails_that_student(tmp_path):
    check = '@second.check\ndef indexes(student, n):\n    "Indexes."\n    assert range(300)[student(n)] >= 0\n'
    course = small_course(tmp_path / "course", {"reference/hw/work.py": SMALL["reference/hw/work.py"] + check})
    assert grade_source(tmp_path, course, with_second("return 1000 + n"))["score"] == 5


def test_a_missing_permitted_library_leaves_only_its_users_ungraded(tmp_path):
    course = small_course(tmp_path / "course", libraries=["absent_library"])
    results = grade_class(
        tmp_path, course, {"uses.py": with_second("import absent_library"), "not.py": RIGHT}, status=1
    )
    assert (results["uses"]["score"], results["not"]["score"]) == (None, 7)
    assert "absent_library" in results["uses"]["fault"]


def test_unseeded_randomness_repeats(tmp_path):
    draws = "random.random(), random.Random().random(), np.random.rand(), default_rng().random(), hash('a')"
    above = "import random, numpy as np\nfrom numpy.random import default_rng"
    files = {f"s{n}.py": with_second(f"return {draws}", above) for n in range(2)}
    files |= {
        f"late{n}.py": with_second("from numpy import random as r\nreturn r.rand(), r.default_rng().normal()")
        for n in range(2)
    }
    results = grade_class(tmp_path, small_course(tmp_path / "course"), files, "--jobs", 2)
    got = {name: question(result, "second")["checks"][0]["counterexample"]["got"] for name, result in results.items()}
    assert got["s0"] == got["s1"] and got["late0"] == got["late1"] and got["s0"].startswith("(0.")


def test_results_are_the_same_with_one_job_and_eight_on_a_loaded_machine(tmp_path):
    right = pac.STYLES["short_numpy"]
    files = {f"{name}.py": compose((right | {name: wrong[0]}).values()) for name, wrong in pac.WRONG.items()}
    files |= {"slow.py": compose(pac.STYLES["loops"].values())}
    alone = grade_class(tmp_path / "one", ROOT, files, "--jobs", 1)
    hogs = [subprocess.Popen([sys.executable, "-c", "for _ in range(10**10): pass"]) for _ in range(2)]
    try:
        crowded = grade_class(tmp_path / "eight", ROOT, files, "--jobs", 8)
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert alone == crowded and alone["slow"]["score"] == 100


@pytest.mark.parametrize(
    "work",
    [
        "with ThreadPoolExecutor() as pool: pool.submit(spin, 0.4).result()",
        "thread = Thread(target=spin, args=[0.4]); thread.start(); thread.join()",
    ],
    ids=["pool", "thread"],
)
def test_a_thread_that_waits_for_a_core_is_not_asleep(tmp_path, work):
    above = f"""{SPIN}
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
def once_crowded():
    {ANNOUNCE}
    while not os.path.exists('{tmp_path}/go'): time.sleep(0.01)
    return ['work']
to_do = once_crowded()"""
    student = write(tmp_path, {"s.py": with_second(f"if to_do and to_do.pop():\n    {work}", above)}) / "s.py"
    course = small_course(tmp_path / "course", call_seconds=0.7, statement_seconds=200)
    command, environment = (
        [*GRADER, "grade", student, "--json", "--course", course],
        os.environ | {"TMPDIR": str(tmp_path)},
    )
    with ExitStack() as stack:

        def start(command, **keywords):
            process = stack.enter_context(psutil.Popen(command, **keywords))
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        grading = start(command, env=environment, stdout=subprocess.PIPE)
        announced_process(tmp_path)
        hogs = [start(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(4)]
        for process in (*grading.children(recursive=True), *hogs):
            process.cpu_affinity([min(os.sched_getaffinity(0))])
        (tmp_path / "go").touch()
        result = json.loads(grading.communicate(timeout=120)[0])
    assert result["score"] == 7, said(result)
