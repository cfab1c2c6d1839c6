"""Feedback names the true cause: earlier calls, data that did not load, or a returned class."""

import pytest
from harness import grade_class, question, run, small_course

STUBS = "def digits(n):\n    raise NotImplementedError\n\nfigure = None\n"
REFERENCE = """
import matplotlib.pyplot as plt
from hypothesis import strategies as st
from grader import expect, question, value

@question(points=1, inputs={"n": st.integers(0, 999)}, cases=10)
def digits(n): return sum(map(int, str(n)))

@digits.check(inputs={"n": st.just(12)}, cases=1)
def is_small(student, n):
    "It leaves the same remainder by 9."
    expect(student(n) % 9, 3)

drawn, axes = plt.subplots()
axes.plot([1, 2, 4])
figure = value(drawn, points=1)
"""
PLOT = """
import matplotlib.pyplot as plt
data = open("absent.txt").read().split()
heights = [int(each) for each in data]
figure, axes = plt.subplots()
axes.plot(heights)
"""
CLASS = {
    "default": "def digits(n, seen=[]):\n    seen += map(int, str(n))\n    return sum(seen)\n",
    "global": "seen = {}\ndef digits(n):\n    seen[n] = sum(map(int, str(n)))\n    return sum(seen.values())\n",
    "table": "VALUES = {str(k): k + 5 for k in range(10)}\ndef digits(n): return sum(VALUES[k] for k in str(n))\n",
    "class": "def digits(n): return ValueError\n",
    "plot": PLOT,
}


def course_in(folder, reference=REFERENCE):
    files = {"exercises/hw/work.py": STUBS, "reference/hw/work.py": reference}
    return small_course(folder / "course", files, libraries=["numpy", "matplotlib"])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes")
    return grade_class(folder, course_in(folder), {f"{student}.py": source for student, source in CLASS.items()})


@pytest.mark.parametrize(("student", "keeps_state"), [("default", True), ("global", True), ("table", False)])
def test_earlier_calls_are_mentioned_just_when_they_matter(results, student, keeps_state):
    check = question(results[student], "digits")["checks"][0]
    assert check["status"] == "failed" and ("other calls before" in check.get("hint", "")) == keeps_state


def test_a_property_says_what_it_got_and_expected(results):
    assert "the check got `4`, but expected `3`." in question(results["table"], "digits")["checks"][1]["message"]


def test_a_returned_class_is_called_a_class(results):
    assert question(results["class"], "digits")["checks"][0]["counterexample"]["got"] == "<a class itself>"


def test_an_empty_plot_is_traced_to_the_data_that_did_not_load(results):
    message = question(results["plot"], "figure")["checks"][0]["message"]
    assert message.startswith("Nothing was drawn. This may be because") and "FileNotFoundError" in message


def test_a_corner_case_that_is_no_dict_is_refused_in_its_own_words(tmp_path):
    course = course_in(tmp_path, REFERENCE + 'digits.corner("Handles 0.", [])\n')
    done = run("verify", "--course", course, status=2)
    assert "each case as a dict" in done.stdout + done.stderr and "pinned" not in done.stdout + done.stderr
