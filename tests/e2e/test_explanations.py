"""What feedback says of properties, large values, missing imports and optional questions, in one small class."""

import csv
import html
import json
import re

import pytest
from harness import REFERENCE, STUB, grade_class, question, results_in, run, small_course, write

QUESTIONS = """
import numpy as np
import pandas as pd
from hypothesis import strategies as st
from grader import expect, expect_mean, number, question, written

@question(points=4, inputs={"n": st.integers(1, 9)}, cases=5)
def square(n):
    return n * n

@square.check(cases=1, inputs={"n": st.just(3)})
def is_even(student, n):
    "The sign of `n` does not matter."
    negative = student(-n)
    expect(student(n), negative)

@square.check(cases=1, inputs={"n": st.just(-2)})
def scales(student, n):
    "Doubling n gives four times as much."
    once = student(n)
    expect(student(2 * n), 4 * once)

@question(points=2, inputs={"n": st.integers(1, 9)}, cases=5)
def fourth(n):
    return n**4

@question(points=1, inputs={"data": st.just(np.arange(30_000.0).reshape(-1, 3))}, cases=1)
def halved(data):
    return data / 2

@question(points=1, inputs={"n": st.just(2000)}, cases=1)
def table(n):
    return pd.DataFrame({"a": range(n), "b": [k / 2 for k in range(n)]})

@question(points=1)
def secret():
    return 424242

@question(points=1, compare=False, inputs={"p": st.just(0.25)})
def estimate(p):
    return p

@estimate.check
def is_near(student, p):
    "It is near p."
    expect_mean(student(p), p, trials=10_000)

@question(points=0, inputs={"n": st.integers(1, 9)}, cases=5)
def practice(n):
    return n

@question(points=2, inputs={"n": st.integers(7001, 7009)}, cases=5, feedback="hints")
def quiet(n):
    return n

stretch = number(7, points=5, extra_credit=True)
essay = written(points=3, extra_credit=True)
"""
ANSWERS = {
    "square": "def square(n):\n    return n * n\n",
    "fourth": "def fourth(n):\n    return square(square(n))\n",
    "halved": "def halved(data):\n    return data / 2\n",
    "table": (
        "import pandas as pd\ndef table(n):\n    return pd.DataFrame({'a': range(n), 'b': [k / 2 for k in range(n)]})\n"
    ),
    "secret": "def secret():\n    return 424242\n",
    "estimate": "def estimate(p):\n    return p\n",
    "practice": "def practice(n):\n    return n\n",
    "quiet": "def quiet(n):\n    return n\n",
}
WRONG = {
    "square": "def square(n):\n    return n * n if n > -3 else 0\n",
    "halved": "def halved(data):\n    data[120, 1] = 0\n    return data / 2\n",
    "table": ANSWERS["table"].replace("k / 2", "k / 2 + (k == 1500)"),
    "secret": "def secret():\n    return 1\n",
    "estimate": "def estimate(p):\n    return 0.5\n",
    "practice": (
        'def ratio(n):\n    return n / 0\ndef practice(n):\n    """Long,\n    and given."""\n    return ratio(n)\n'
    ),
    "quiet": "def quiet(n):\n    raise ValueError(n)\n",
}
RIGHT = "".join(ANSWERS.values())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explanations")
    stubs = "".join(re.search(r"def .*:\n", each)[0] + "    raise NotImplementedError\n" for each in ANSWERS.values())
    files = {STUB: stubs + "stretch = None\nessay = None\n", REFERENCE: QUESTIONS}
    course = small_course(folder / "course", files, libraries=("numpy", "pandas"))
    work = {
        "wrong.py": "".join((ANSWERS | WRONG).values()),
        "plain.py": RIGHT,
        "keen.py": RIGHT + "stretch = 7\n",
        "split/basics.py": RIGHT.replace(ANSWERS["fourth"], ""),
        "split/powers.py": ANSWERS["fourth"],
    }
    grade_class(folder, course, work)
    return folder


def page_text(folder, student):
    page = (folder / f"out/feedback/{student}.html").read_text("utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2]))


def failing(folder, name, student="wrong"):
    checks = question(results_in(folder / "out")[student], name)["checks"]
    return {check["name"]: check for check in checks if check["status"] != "passed"}


def test_a_property_expects_nothing_of_a_right_call_and_names_its_two_sides(folder):
    check = failing(folder, "square")["is_even"]
    assert check["counterexample"]["code"] == "square(-3)  # 0, but should be 9\nsquare(3)  # 9"
    assert (check["counterexample"]["got"], check["counterexample"]["expected"]) == ("9", "")
    assert "`square(3)`, which gave `9`" in check["message"] and "`square(-3)`, which gave `0`" in check["message"]


def test_a_property_expects_the_references_result_of_a_wrong_call(folder):
    example = failing(folder, "square")["scales"]["counterexample"]
    assert (example["code"].splitlines()[-1], example["got"], example["expected"]) == ("square(-4)  # 0", "0", "16")


def test_a_true_mean_is_not_called_the_expected_result(folder):
    check = failing(folder, "estimate")["is_near"]
    assert check["counterexample"]["expected"] == "" and "about 0.25" in check["message"]


def test_large_values_show_only_the_part_that_differs(folder):
    array, table = (failing(folder, name)["value"]["counterexample"] for name in ("halved", "table"))
    assert array["code"] == "halved(<ndarray of shape (10000, 3), too large to show>)[120]"
    assert (array["got"], array["expected"]) == ("np.array([180.0, 0.0, 181.0])", "np.array([180.0, 180.5, 181.0])")
    assert table["code"] == "table(2000).iloc[1500:1501]" and "751.0" in table["got"] and "750.0" in table["expected"]
    assert (folder / "out/feedback/wrong.html").stat().st_size < 25_000


def test_a_question_without_inputs_keeps_its_answer(folder):
    assert failing(folder, "secret")["value"]["counterexample"]["got"] == "1"
    assert "424242" not in (folder / "out/results/wrong.json").read_text()


def test_a_call_into_another_file_is_told_what_to_import(folder):
    assert (
        "Add `from basics import square` at the top of powers.py."
        in failing(folder, "fourth", "split")["value"]["hint"]
    )


def test_the_students_code_is_shown_with_the_failing_line(folder):
    excerpts = question(results_in(folder / "out")["wrong"], "practice")["excerpts"]
    lines = (folder / "class/wrong.py").read_text().splitlines()
    assert [lines[each["line"] - 1] for each in excerpts] == ["def practice(n):", "def ratio(n):"]
    said = run("grade", folder / "class/wrong.py", "--course", folder / "course").stdout
    assert re.findall(r"(?m)^ *> +\d+ +(.*)", said) == ["return ratio(n)", "return n / 0"] and "and given" not in said
    assert (folder / "out/feedback/wrong.html").read_text("utf-8").count("<mark ") == 2
    assert not any("excerpts" in each for each in results_in(folder / "out")["keen"]["questions"])


def test_one_question_can_keep_its_inputs_hidden(folder):
    said = page_text(folder, "wrong")
    assert "raise ValueError(n)" in said and "700" not in said


def test_extra_credit_passes_full_marks_and_is_no_loss(folder):
    results = results_in(folder / "out")
    assert [(results[each]["score"], results[each]["attention"]) for each in ("plain", "keen")] == [(12, []), (17, [])]
    assert "Not answered" not in page_text(folder, "plain") and "5 points of extra credit" in page_text(folder, "keen")
    assert "<span>12+</span>" in (folder / "out/report.html").read_text("utf-8")


def test_a_late_percentage_is_of_full_marks_without_extra_credit(folder, tmp_path):
    grade_class(tmp_path, folder / "course", {"a.py": RIGHT + "stretch = 7\n", "b.py": RIGHT})
    write(tmp_path, {"out/marks.csv": "student,days_late,override\na,1,\nb,,20\n"})
    run("publish", tmp_path / "out", "--late-penalty", "50%")
    with open(tmp_path / "out/scores.csv") as file:
        assert [row["score"] for row in csv.DictReader(file)] == ["11", "20"]


def test_hosted_platforms_leave_extra_credit_out_of_the_maximum(folder, tmp_path):
    work = write(tmp_path / "work", {"work.py": "".join((ANSWERS | {"practice": WRONG["practice"]}).values())})
    for platform in ("gradescope", "prairielearn"):
        run("grade", work, "--course", folder / "course", f"--{platform}", tmp_path / platform)
    tests = {each["name"]: each for each in json.loads((tmp_path / "gradescope").read_text())["tests"]}
    assert tests["stretch (extra credit)"]["max_score"] == 0 and tests["practice"]["status"] == "failed"
    assert json.loads((tmp_path / "prairielearn").read_text())["score"] == 1
