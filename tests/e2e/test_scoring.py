"""Credit for near misses, corner checks, shares of cases, extra credit, dropped questions and levels of feedback."""

import pytest
from harness import grade_class, question, run, said, small_course

NAMES = ("mean", "sign", "bonus", "practice", "faulty", "secret")
STUBS = "".join(f"def {name}(x):\n    raise NotImplementedError\n" for name in NAMES)
REFERENCE = """
from hypothesis import strategies as st
from grader import question

N = {"x": st.integers(1, 99)}

@question(points=10, inputs={"x": st.lists(st.integers(0, 9), max_size=4)}, cases=20)
def mean(x): return sum(x) / len(x) if x else 0

mean.corner("Gives 0 for no items.", when=lambda x: not x, hint="What if there is none?")

@mean.mistake("Do not round down.", credit=0.6)
def floored(x): return sum(x) // len(x) if x else 0

@question(points=4, pinned=[{"x": x} for x in (-2, -1, 1, 2)], partial=True)
def sign(x): return 1 if x > 0 else -1

@question(points=3, inputs=N, cases=5, extra_credit=True)
def bonus(x): return x + 1

@question(points=0, inputs=N, cases=5)
def practice(x): return x + 2

@question(points=5, inputs=N, cases=5, dropped=True)
def faulty(x): return x / 0

@question(points=1, inputs={"x": st.integers(7_000_000, 7_999_999)}, cases=5, feedback="hints")
def secret(x): return x + 3
"""
RIGHT = {
    "mean": "sum(x) / max(len(x), 1)",
    "sign": "x // abs(x)",
    "practice": "x + 2",
    "secret": "x + 3",
}
CLASS = {
    "right": ({}, 20),
    "extra": ({"bonus": "x + 1"}, 23),
    "corner": ({"mean": "sum(x) / len(x)"}, 17.5),
    "known": ({"mean": "sum(x) // max(len(x), 1)"}, 16),
    "known-and-corner": ({"mean": "sum(x) // len(x)"}, 14.5),
    "only-the-corner": ({"mean": "0"}, 10),
    "constant-but-for-the-corner": ({"mean": "4 if x else 0"}, 10),
    "crash-but-for-the-corner": ({"mean": "summ(x) / len(x) if x else 0"}, 10),
    "nothing-but-for-the-corner": ({"mean": "None if x else 0"}, 12.5),
    "three-of-four": ({"sign": "1 if x > 1 else -1"}, 19),
    "always-one": ({"sign": "1"}, 16),
    "wrong-practice": ({"practice": "x"}, 20),
    "smuggles": ({"secret": "seen.append(x)", "practice": "str(seen)"}, 19),
}


def course_in(folder, reference=REFERENCE, stubs=STUBS):
    return small_course(folder / "course", {"exercises/hw/work.py": stubs, "reference/hw/work.py": reference})


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scoring")
    files = {
        f"{student}.py": "seen = []\n"
        + "".join(f"def {name}(x): return {body}\n" for name, body in (RIGHT | own).items())
        for student, (own, _) in CLASS.items()
    }
    return grade_class(folder, course_in(folder), files)


def test_each_student_gets_a_fair_share(results):
    assert {name: result["score"] for name, result in results.items()} == {name: CLASS[name][1] for name in CLASS}
    assert {result["max_score"] for result in results.values()} == {20}


def test_a_corner_gives_its_hint_only_to_an_answer_that_is_otherwise_right(results):
    hints = {name: question(results[name], "mean")["checks"][1].get("hint") for name in ("corner", "known-and-corner")}
    assert hints["corner"] == "What if there is none?" != hints["known-and-corner"]


def test_an_answer_that_mostly_crashes_is_not_said_to_give_a_value_for_every_input(results):
    assert "or stops with an error" in question(results["crash-but-for-the-corner"], "mean")["checks"][1]["message"]


def test_a_question_worth_nothing_still_gives_feedback(results):
    assert question(results["wrong-practice"], "practice")["checks"][0]["counterexample"]["got"]


def test_a_dropped_question_is_no_fault_even_if_it_is_broken(results):
    assert question(results["right"], "faulty")["is_dropped"] and not results["right"]["fault"]


def test_one_questions_hidden_cases_cannot_be_told_through_anothers_feedback(results):
    assert question(results["smuggles"], "practice")["checks"][0]["counterexample"]["got"] == "'[]'"
    assert "7" not in said(results["smuggles"])


def test_verify_warns_where_one_corner_case_costs_everything(tmp_path):
    reference = """
from hypothesis import strategies as st
from grader import question

@question(points=2, inputs={"x": st.integers(0, 100)}, pinned=[{"x": 49}, {"x": 50}])
def passes(x): return x >= 50
"""
    stub = "def passes(x):\n    raise NotImplementedError\n"
    assert 'passes.corner("Title.", {"x": ' in run("verify", "--course", course_in(tmp_path, reference, stub)).stdout
    fair = reference + 'passes.corner("Is right at the edge.", when=lambda x: abs(x - 50) <= 1)\n'
    assert "Warning" not in run("verify", "--course", course_in(tmp_path, fair, stub)).stdout


def test_a_check_that_uses_another_answer_in_a_scene_tells_wrong_answers_apart(tmp_path):
    reference = """
from hypothesis import strategies as st
from grader import expect, question

N = {"x": st.integers(1, 99)}

@question(points=0, inputs=N, cases=5)
def double(x): return 2 * x

@question(points=4, inputs=N, cases=5, seed=st.integers(0, 9), compare=False)
def half(x): return x // 2

@half.check(uses=[double])
def undoes(student, double, x, seed):
    "It undoes `double`."
    expect(student(double(x)), x)

@half.check(uses=[double])
def is_positive(student, double, x, seed):
    "It is positive."
    assert student(double(x)) > 0

@half.mistake("Add nothing.", credit=0.75)
def one_more(x): return x // 2 + 1
"""
    stubs = "".join(f"def {name}(x):\n    raise NotImplementedError\n" for name in ("double", "half"))
    bodies = {"right": "x // 2", "known": "x // 2 + 1", "other": "x * x", "constant": "1000"}
    answers = {name: f"def double(x): return 2 * x\ndef half(x): return {body}\n" for name, body in bodies.items()}
    files = {f"{name}/work.py": text for name, text in answers.items()}
    results = grade_class(tmp_path, course_in(tmp_path, reference, stubs), files)
    scores = {name: result["score"] for name, result in results.items()}
    assert scores == {"right": 4, "known": 3, "other": 2, "constant": 0}
