"""A homework on neural networks: answers used together, functions as inputs, decorators, and students' own tests."""

import shutil

import pytest
from harness import ROOT, expected_scores, grade_class, grade_folder, question, run, said, write

SAMPLES = "reference/backprop/samples"
HEAD = "import numpy as np\nfrom layers import relu\n"
THOROUGH = "def test_all():\n    assert list(relu(np.array([-1.0, 0.5, 9.0]))) == [0, 0.5, 9]\n"
# Each file of tests, and its score out of 3. None of these students hands in a `relu`.
TESTS = {
    "thorough": (HEAD + THOROUGH, 3),
    "no-import": ("import numpy as np\n" + THOROUGH, 3),
    "bare-asserts": (HEAD + "assert list(relu(np.array([-1.0, 9.0]))) == [0, 9]\n", 2),
    "own-copy": ("import numpy as np\ndef relu(x): return x\n" + THOROUGH, 3),
    "waits-for-zero": (HEAD + "def test_wait():\n    while relu(np.array([-1.0]))[0]: pass\n", 1),
    "always-passes": (HEAD + "def test_nothing():\n    relu(np.ones(2))\n", 0),
    "always-fails": (HEAD + "def test_no():\n    assert False\n", 0),
    "one-is-wrong": (HEAD + THOROUGH + "def test_wrong():\n    assert relu(np.array([-1.0]))[0] == 1\n", 0),
    "no-test": (HEAD + THOROUGH.replace("test_all", "check_all"), 0),
    "remembers": (
        HEAD + "import os, sys\ndef test_first():\n    assert not os.path.exists('ran') and not hasattr(sys, 'ran')\n"
        "    sys.ran = open('ran', 'w')\n",
        0,
    ),
    "reads-the-name": (
        HEAD
        + "def test_name():\n    try: relu()\n    except TypeError as error: assert str(error).startswith('relu(')\n",
        0,
    ),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    copy = shutil.copytree(ROOT / "tests/courses/networks", tmp_path_factory.mktemp("networks") / "course")
    with open(copy / "reference/course.toml", "a") as settings:
        settings.write("[limits]\ncall_seconds = 1\n")
    return copy


def test_the_course_is_sound_and_verify_scores_its_mistakes(course):
    report = run("verify", "--course", course).stdout
    assert "backprop is sound" in report and "  - " not in report
    assert "affine_backward, out of 3: mean_bias 1.8" in report and "parameter_count, out of 1: 56 0.5" in report


def test_samples_get_the_scores_in_their_names(course, tmp_path):
    results = grade_folder(course / SAMPLES, tmp_path / "out", course)
    assert {student: result["score"] for student, result in results.items()} == expected_scores(course / SAMPLES)
    slips = results["sample-slips_11.3"]
    assert question(slips, "softmax")["checks"][1]["hint"] == "Subtract the largest first."
    assert "slope(" in question(slips, "slope")["checks"][0]["counterexample"]["code"]
    assert "Large entries stay as they are." in question(slips, "test_relu")["checks"][2]["hint"]


def test_students_tests_earn_only_by_telling_wrong_versions_from_the_right_one(course, tmp_path):
    results = grade_class(tmp_path, course, {f"{name}/test_relu.py": text for name, (text, _) in TESTS.items()})
    scores = {name: question(result, "test_relu")["score"] for name, result in results.items()}
    assert scores == {name: score for name, (_, score) in TESTS.items()}
    assert "`test_wrong` fails on a correct `relu`" in said(results["one-is-wrong"])
    assert "np.maximum" not in str(results)


def test_students_check_their_tests_against_their_own_answer(course, tmp_path):
    run("release", "--course", course, "--out", tmp_path)
    handout = write(tmp_path / "backprop", {"test_relu.py": HEAD + THOROUGH})
    assert "passing" in run("check", "test_relu", cwd=handout).stdout
    write(handout, {"layers.py": "def relu(x):\n    return abs(x)\n"})
    assert "`test_all` fails on your `relu`" in run("check", "test_relu", cwd=handout, status=1).stdout
