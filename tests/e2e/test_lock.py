"""The lock changes with all that it depends on, and with nothing else."""

import os
import shutil

import pytest
from harness import REFERENCE, RIGHT, ROOT, SMALL, STUB, grade_source, read_lock, run, small_course, write


def locked_inputs(course, **keywords):
    run("grade", course / STUB, "--course", course, **keywords)
    lock = read_lock(course)
    return {name: locked["checks"]["value"]["scored"]["inputs"] for name, locked in lock["questions"].items()}


def test_only_a_change_of_strategy_redraws_and_only_that_question(tmp_path):
    text = SMALL[REFERENCE].replace("st.integers(0, 99)}, cases=5", "WIDE}, cases=60", 1)
    text = text.replace("from grader", "TOP = 10**9\nWIDE = st.integers(0, TOP)\nfrom grader")
    course = small_course(tmp_path, {REFERENCE: text})
    before = locked_inputs(course)
    assert "Updating" not in run("grade", course / STUB, "--course", course).stderr
    # New constants in a local module would change what Hypothesis draws from the same seed.
    text = text.replace("points=1", "points=5, weight=2").replace("n + 1", "n + 987654")
    text += '@first.mistake("Hint.")\ndef constant(n):\n    return 123456\n'
    assert locked_inputs(write(course, {REFERENCE: "# Edited.\r\n" + text})) == before
    assert grade_source(tmp_path, course, "def first(n): return n + 987654")["score"] == 5
    after = locked_inputs(write(course, {REFERENCE: text.replace("10**9", "10**3")}))
    assert after["second"] == before["second"] and max(case["n"] for case in after["first"]) <= 1000


def test_a_damaged_lock_is_not_silently_replaced(tmp_path):
    course = small_course(tmp_path, {"reference/hw/cases.lock": "<<<<<<< HEAD"})
    assert "is damaged" in run("verify", "--course", course, status=2).stderr


def test_a_stored_course_of_format_1_opens_unchanged(tmp_path):
    """tests/courses/stored is never regenerated: it stands for what users have kept."""
    course = shutil.copytree(ROOT / "tests/courses/stored", tmp_path / "stored")
    before = (course / "reference/hw/cases.lock").read_bytes()
    said = run("batch", course / "class", "--out", course / "graded", "--course", course)
    assert "Updating" not in said.stderr and (course / "reference/hw/cases.lock").read_bytes() == before
    rows = (course / "graded/scores.csv").read_text("utf-8-sig").splitlines()
    assert [row.split(",")[:2] for row in rows[1:]] == [["sample-a", "7"], ["sample-b", "6.5"]]


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("reference/hw/sizes.txt", "Path(__file__).with_name('sizes.txt')"),
        ("reference/sizes.txt", "Path(__file__).parents[1] / 'sizes.txt'"),
    ],
    ids=["beside the reference", "shared"],
)
def test_editing_secret_data_redraws_only_the_question_that_reads_it(tmp_path, file, path):
    text = SMALL[REFERENCE].replace("st.integers(0, 99)", f"st.sampled_from(({path}).read_text().split()).map(int)", 1)
    # The lock cannot know of this variable, so the cases of `second` show when they were drawn.
    text = text.replace("st.integers(0, 99)", "st.integers(0, 99).map(lambda n: n + int(os.environ['SHIFT']))")
    course = small_course(tmp_path, {REFERENCE: "import os\nfrom pathlib import Path" + text, file: "1 2 3"})
    before = locked_inputs(course, env=os.environ | {"SHIFT": "0"})
    after = locked_inputs(write(course, {file: "7 8 9"}), env=os.environ | {"SHIFT": "1000"})
    assert [{case["n"] for case in inputs["first"]} for inputs in (before, after)] == [{1, 2, 3}, {7, 8, 9}]
    assert after["second"] == before["second"]


LONG_RESULT = SMALL[REFERENCE].replace("n + 1", "str(n) * 20_000")


def test_a_reference_result_that_is_too_large_names_the_setting(tmp_path):
    course = small_course(tmp_path / "course", {REFERENCE: LONG_RESULT}, reply_mb=0.01)
    report = run("verify", "--course", course, status=1).stdout
    assert "reply_mb" in report and "first" in report
    assert "reply_mb" in grade_source(tmp_path, course, RIGHT, status=1)["fault"]


def test_raising_the_limit_on_results_mends_the_lock(tmp_path):
    work = RIGHT.replace("n + 1", "str(n) * 20_000")
    course = small_course(tmp_path / "course", {REFERENCE: LONG_RESULT}, reply_mb=0.01)
    assert grade_source(tmp_path, course, work, status=1)["score"] is None
    small_course(course, {REFERENCE: LONG_RESULT}, reply_mb=4)
    assert grade_source(tmp_path, course, work)["score"] == 7


def test_a_reference_may_use_all_of_hypothesis_when_its_lock_is_fresh(tmp_path):
    text = "from hypothesis import find, strategies\nTHREE = find(strategies.integers(0, 9), lambda n: n > 2)\n"
    text += SMALL[REFERENCE]
    text += '@second.check\ndef triples(student, n):\n    "Triples."\n    assert student(n) == sum([n] * THREE)\n'
    course = small_course(tmp_path / "course", {REFERENCE: text})
    assert "hw is sound" in run("verify", "--course", course).stdout
    assert grade_source(tmp_path, course, RIGHT)["score"] == 7
