"""An instructor, a student and a TA each use the installed grader on this system.

The ordinary test run does not collect this file. To run it, with any Python on any system:

    python -m pip install . psutil
    python -m pytest tests/systems/tour.py
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
from functools import partial

import harness
import nbformat
import psutil
import pytest
from answers.tour import DEPOSIT, DIGIT_SUM, DRAW, RIGHT, SQUARE, WRONG
from harness import ROOT, expected_scores, results_in, said, write

CAN_CONFINE = sys.platform in ("linux", "darwin")
GRADER = shutil.which("grader", path=sysconfig.get_path("scripts"))
# A pipe on Windows has the system's own encoding, and the commands must cope with that.
run = partial(harness.run, command=[GRADER], errors="replace", stdin=subprocess.DEVNULL, timeout=900)


def scores_in(out):
    return {student: result["score"] for student, result in results_in(out).items()}


def as_saved_on_windows(files):
    return {name: text.replace("\n", "\r\n") for name, text in files.items()}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder whose name has a space and a letter outside ASCII, as many people's have."""
    folder = tmp_path_factory.mktemp("tour") / "Sample Zoë"
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def demo(home):
    printed = run("demo", "--out", "demo", cwd=home).stdout
    assert f"grader mark {os.path.join('demo', 'learning')}" in printed
    return home / "demo"


@pytest.fixture(scope="module")
def course(home):
    return shutil.copytree(ROOT / "tests/courses/tour", home / "course")


@pytest.fixture(scope="module")
def released(course, home):
    run("release", "--out", home / "handouts", cwd=course)
    return home / "handouts/tour"


@pytest.fixture(scope="module")
def student(released, home):
    """Runs a command of a new environment, into which the handout's requirements alone were installed."""
    run("-m", "venv", home / "venv", command=[sys.executable])
    scripts = home / "venv" / ("Scripts" if sys.platform == "win32" else "bin")

    def run_there(name, *arguments, **keywords):
        return run(*arguments, command=[shutil.which(name, path=scripts)], **keywords).stdout

    run_there("python", "-m", "pip", "install", "--quiet", "--no-compile", "-r", "requirements.txt", cwd=released)
    return run_there


@pytest.fixture
def handout(released, home, tmp_path):
    return shutil.copytree(released, home / tmp_path.name)


def grade_unconfined(path, course):
    result = json.loads(run("grade", path, "--no-sandbox", "--json", cwd=course).stdout)
    assert result["protections"] == []
    return result


@pytest.mark.parametrize(("assignment", "folder"), [("pac", "."), ("learning", "learning")])
def test_the_demo_gives_each_sample_its_score(demo, assignment, folder):
    assert scores_in(demo / folder) == expected_scores(ROOT / "reference" / assignment / "samples")


def test_mark_serves_its_first_page(demo):
    command = [GRADER, "mark", demo / "learning", "--no-browser"]
    with psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as app:
        try:
            link = re.fullmatch(r"Open (http://127\.0\.0\.1:\d+/\S+)\n", app.stdout.readline())[1]
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with browser.open(link, timeout=60) as page:
                assert page.status == 200 and "learning" in page.read().decode()
            with browser.open(f"{link}static/app.js", timeout=60) as script:
                assert script.headers.get_content_type().endswith("/javascript")
        finally:
            app.kill()


def test_verify_finds_the_course_sound(course):
    assert "tour is sound." in run("verify", cwd=course).stdout


def test_programs_that_read_and_write_files(home):
    first = shutil.copytree(ROOT / "tests/courses/first", home / "first")
    run("demo", "--out", "out", cwd=first)
    assert scores_in(first / "out") == expected_scores(first / "reference/week1/samples")


def test_a_student_answers_in_scripts(student, handout, course):
    assert "0 passing, 0 failing, 4 not started." in student("grader", "check", cwd=handout, status=1)
    write(handout, as_saved_on_windows(WRONG))
    # `draw` has no worked example, so `check` only sees that it is there.
    assert "1 passing, 3 failing, 0 not started." in student("grader", "check", cwd=handout, status=1)
    write(handout, as_saved_on_windows(RIGHT))
    assert "4 passing" in student("python", "-m", "grader", "check", cwd=handout)
    assert "passed" in student("pytest", cwd=handout)
    assert "4 passing" in student("grader", "submit", cwd=handout)
    result = grade_unconfined(handout / "submission.zip", course)
    assert result["score"] == 15, said(result)


def test_a_student_answers_in_the_notebook(student, handout, course):
    answers = {
        "def digit_sum": DIGIT_SUM,
        "def draw": DRAW,
        "def deposit": DEPOSIT,
        "%%writefile": f"%%writefile square.py\n{SQUARE}",
    }
    notebook = nbformat.read(handout / "tour.ipynb", 4)
    for cell in notebook.cells:
        cell.source = next((text for start, text in answers.items() if cell.source.startswith(start)), cell.source)
    nbformat.write(notebook, handout / "tour.ipynb")
    assert "4 passing" in student("grader", "check", cwd=handout)
    assert "4 passing" in student("grader", "submit", "tour.ipynb", cwd=handout)
    result = grade_unconfined(handout / "submission.zip", course)
    assert result["score"] == 15, said(result)

    alone = write(handout / "alone", {"tour.ipynb": (handout / "tour.ipynb").read_bytes()})
    assert "4 passing" in student("ipython", "--matplotlib=agg", "tour.ipynb", cwd=alone)


def test_a_ta_grades_a_class(course, home):
    endless = RIGHT | {"work.py": f"{RIGHT['work.py']}def digit_sum(n):\n    while True: pass\n"}
    for name, files in {"sample-right": RIGHT, "sample-wrong": WRONG, "sample-endless": endless}.items():
        write(home / "class" / name, files)
    batch = partial(run, "batch", "class", "--out", "graded", "--course", course, cwd=home)
    if CAN_CONFINE:
        batch()
    else:
        assert "cannot be confined" in batch(status=2).stderr
        batch("--no-sandbox")
    # The wrong `deposit` still refuses a negative amount, which is one of its two tests.
    assert scores_in(home / "graded") == {"sample-right": 15, "sample-wrong": 2, "sample-endless": 14}
    assert all(bool(result["protections"]) == CAN_CONFINE for result in results_in(home / "graded").values())

    write(home / "graded", {"marks.csv": "student,bonus\nsample-wrong,1\n"})
    run("publish", "graded", cwd=home)
    assert scores_in(home / "graded")["sample-wrong"] == 3


@pytest.mark.skipif(not CAN_CONFINE, reason="This system has no sandbox.")
def test_confined_code_cannot_read_the_reference(course, home):
    secret = course / "reference/tour/work.py"
    reads = f"def digit_sum(n):\n    open({str(secret)!r}).close()\n    return sum(map(int, str(n)))\n"
    work = write(home / "reader", {"work.py": reads})
    assert grade_unconfined(work, course)["score"] == 1
    assert json.loads(run("grade", work, "--json", cwd=course).stdout)["score"] == 0
