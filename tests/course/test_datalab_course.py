"""A data-science lab: variables that are tables, a function on frames, plots and a model."""

import json
import shutil

import pytest
from harness import ROOT, expected_scores, grade_folder, question, run

LAB = ROOT / "tests/courses/datalab"
SAMPLES = LAB / "reference/bikes/samples"
SAID = {
    "long_trips": "unexpected 'index'",
    "longest": "these are the right rows, but row 0",
    "trips_by_station": "Wrong value, first in row 0",
    "located": "expected 40 rows, got 41",
    "mean_minutes": "first in column 'casual', row 0",
    "casual_stations": "expected length",
    "busiest_district": "is not right",
    "station_chart": "no y axis label",
    "distance_by_rider": "'rider' should be a column",
    "plot_times": "belongs on the y axis",
    "plot_lengths": "wrong heights",
    "fit_minutes": "Its mean absolute error is",
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return shutil.copytree(LAB, tmp_path_factory.mktemp("datalab") / "course")


@pytest.fixture(scope="module")
def results(course):
    return grade_folder(SAMPLES, course.parent / "out", course)


def test_the_course_is_sound(course):
    report = run("verify", "--course", course).stdout
    assert "bikes is sound" in report and "  - " not in report


def test_samples_get_the_scores_in_their_names(results):
    assert {student: result["score"] for student, result in results.items()} == expected_scores(SAMPLES)


@pytest.mark.parametrize("name", SAID)
def test_feedback_names_what_differs(results, name):
    (check,) = question(results["sample-slips_1"], name)["checks"]
    assert SAID[name] in check["message"]


def test_a_known_wrong_table_gets_its_hint(results):
    assert "outer join" in question(results["sample-slips_1"], "located")["checks"][0]["hint"]


@pytest.mark.parametrize(("name", "answer"), [("busiest_district", "Harbour"), ("member_share", "0.7")])
def test_feedback_never_shows_a_variables_right_value(results, name, answer):
    assert answer not in json.dumps(question(results["sample-slips_1"], name))
