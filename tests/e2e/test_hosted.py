"""Grading on a platform's own machines: Gradescope's autograder and PrairieLearn's results file."""

import errno
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import (
    HINT,
    MISTAKEN,
    RIGHT,
    ROOT,
    course_out_of_20,
    is_root,
    run,
    unzipped,
    with_a_faked_call,
    with_second,
    write,
)
from harness.installs import LANDLOCK_CREATE_RULESET

NOT_GRADABLE = {"gradable": False, "format_errors": ["The grader failed. This is not your fault: tell your TA."]}
HOARDER = RIGHT.replace("n + 1", "len(b'x' * 700 * 2**20) and n + 1")


def platform_python():
    """Gradescope's image has Python 3.10; use one if this machine has it."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for python in filter(None, [shutil.which("python3.10"), *pyenv.glob("versions/3.10*/bin/python3")]):
        if subprocess.run([python, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return python
    return sys.executable


def test_the_autograder_sets_itself_up_and_grades(tmp_path, room):
    root = tmp_path / "autograder"
    room.run("release", "--gradescope", tmp_path / "autograder.zip")
    files = unzipped(tmp_path / "autograder.zip")
    assert not any("essay" in name for name in files)
    write(root / "source", files)
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    write(tmp_path, {"bin/python3": f'#!/bin/sh\nexec "{platform_python()}" "$@"\n'})
    (tmp_path / "bin/python3").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "PIP_COMPILE": "no"}
    subprocess.run(["bash", root / "source/setup.sh"], cwd="/", env=environment, check=True)

    def submit(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write(root / "submission", files)
        subprocess.run([root / "run_autograder"], cwd=root, check=True)
        results = json.loads((root / "results/results.json").read_text())
        return results, [test for test in results["tests"] if test["visibility"] == "visible"]

    results, visible = submit({"work.py": MISTAKEN})
    assert results["score"] == 8 == sum(test.get("score", 0) for test in results["tests"])
    assert [test["status"] for test in visible] == ["failed", "passed", "passed"] and results["output_format"] == "text"
    assert HINT in str(results) and HINT not in str(visible) + results["output"]
    # Before scores are published, a right number and a wrong one look the same.
    right, wrong = submit({"work.py": RIGHT}), submit({"work.py": RIGHT.replace("424242", "7")})
    assert (right[0]["score"], wrong[0]["score"]) == (20, 15)
    assert right[1] == wrong[1] and right[0]["output"] == wrong[0]["output"]
    assert submit({"work.py": HOARDER})[0]["score"] == 8
    assert "Nothing could be graded" in submit({"work.pdf": "%PDF"})[0]["output"]


def test_another_file_is_not_overwritten_with_an_autograder(tmp_path, room):
    write(tmp_path, {"work.zip": "mine"})
    assert "not an autograder" in room.run("release", "--gradescope", "work.zip", status=2)
    assert (tmp_path / "work.zip").read_text() == "mine"


@pytest.mark.parametrize(
    ("assignment", "files", "expected"),
    [
        ("hw", {"work.py": MISTAKEN}, {"gradable": True, "score": 0.4}),
        ("essay", {"prose.py": "answer = 4242\nwhy = 'Because.'\n"}, {"gradable": True, "score": 1}),
        ("hw", {"work.py": ""}, {"gradable": False, "format_errors": ["work.py is empty."]}),
    ],
)
def test_prairielearn(tmp_path, room, assignment, files, expected):
    student, path = write(tmp_path / "grade/student", files), tmp_path / "grade/results/results.json"
    room.run("grade", student, "--assignment", assignment, "--prairielearn", path)
    assert expected.items() <= json.loads(path.read_text()).items()


def test_the_graders_fault_is_never_reported_as_a_score(room):
    course_out_of_20(room.course, libraries=["absent_library"])
    write(room.work, {"work.py": with_second("absent_library.use()", "import absent_library")})
    room.run("grade", room.work, "--gradescope", "g.json", status=1)
    assert not (room.root / "g.json").exists()
    assert "absent_library" in room.run("grade", room.work, "--prairielearn", "p.json")
    assert json.loads((room.root / "p.json").read_text()) == NOT_GRADABLE


@pytest.mark.parametrize("fault", ["course", "reference", "sandbox"])
def test_prairielearn_is_told_of_a_fault_before_grading(room, fault):
    path, environment = room.root / "grade/results/results.json", dict(os.environ)
    if fault == "course":
        (room.course / "reference/course.toml").unlink()
    elif fault == "reference":
        write(room.course, {"reference/hw/work.py": "1 / 0"})
    else:
        environment["PYTHONPATH"] = str(write(room.root / "libraries", {"pyseccomp.py": "raise RuntimeError"}))
    assert "Error: " in room.run("grade", write(room.work, {"work.py": RIGHT}), "--prairielearn", path, env=environment)
    assert json.loads(path.read_text()) == NOT_GRADABLE


@pytest.mark.skipif(not is_root(), reason="only root can do without Landlock")
def test_prairielearns_second_copy_of_the_course_must_be_closed():
    with tempfile.TemporaryDirectory() as name:
        grade = Path(name)
        grade.chmod(0o755)
        course = course_out_of_20(grade / "serverFilesCourse/course")
        shutil.copytree(course, grade / "shared/course")
        student, path = write(grade / "student", {"work.py": RIGHT}), grade / "results/results.json"
        for folder in (course.parent, student):
            folder.chmod(0o700)
        command = with_a_faked_call(LANDLOCK_CREATE_RULESET, errno.ENOSYS)
        done = run("grade", student, "--course", course, "--prairielearn", path, command=command)
        assert f"can read {grade / 'shared'}" in done.stderr and json.loads(path.read_text()) == NOT_GRADABLE


@pytest.mark.parametrize(
    ("course", "sample", "score", "shown"),
    [
        ("first", "week1/samples/sample-slips_6.5", 6.5, "- ····#"),
        ("networks", "backprop/samples/sample-slips_11.3", 11.3, "wrong `relu`"),
        ("datalab", "bikes/samples/sample-slips_1.py", 1, "column"),
    ],
)
def test_every_kind_of_question_is_graded_from_the_autograders_own_files(tmp_path, course, sample, score, shown):
    original = shutil.copytree(ROOT / "tests/courses" / course, tmp_path / "original")
    run("release", "--course", original, "--gradescope", tmp_path / "autograder.zip")
    source = write(tmp_path / "source", unzipped(tmp_path / "autograder.zip"))
    packed = next(source.rglob("course.toml")).parents[1]
    run("grade", original / "reference" / sample, "--course", packed, "--gradescope", tmp_path / "results.json")
    tests = json.loads((tmp_path / "results.json").read_text())["tests"]
    assert sum(test.get("score", 0) for test in tests) == pytest.approx(score)
    assert any(shown in test.get("output", "") for test in tests)
