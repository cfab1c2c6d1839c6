"""A course that has nothing to do with PAC learning, and uses every feature of the author's API."""

import shutil

import pytest
from harness import ROOT, expected_scores, grade_folder, run


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(ROOT / "tests/courses/intro", tmp_path / "intro")


def test_the_course_is_sound(course):
    report = run("verify", "--course", course).stdout
    assert "basics is sound" in report and "  - " not in report


def test_samples_get_the_scores_in_their_names(course, tmp_path):
    samples = course / "reference/basics/samples"
    results = grade_folder(samples, tmp_path / "out", course, "--assignment", "basics")
    assert {student: result["score"] for student, result in results.items()} == expected_scores(samples)
