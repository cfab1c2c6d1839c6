"""Where students may resubmit, nothing that they are shown holds an input that is scored."""

import json
import re

import pytest
from harness import (
    FIRST,
    REFERENCE,
    RIGHT,
    SECOND,
    SMALL,
    grade_class,
    grade_source,
    question,
    read_lock,
    run,
    small_course,
    with_second,
    write,
)

# Every input of `second` has twelve digits, so that it is easy to find in memory and in text.
QUESTIONS = SMALL[REFERENCE].replace('2, inputs={"n": st.integers(0, 99)}', "2, inputs=LONG")
QUESTIONS = QUESTIONS.replace("from grader", "LONG = {'n': st.integers(10**11, 3 * 10**11)}\nfrom grader")
QUESTIONS += """
@second.check(inputs={"n": st.integers(10**11, 2 * 10**11)}, cases=8)
def grows(student, n):
    "The result is more than n."
    assert student(n) > n
"""
SEARCH = """
import gc
def search():
    gc.unfreeze()
    parts, found = gc.get_referents(*gc.get_objects()), set()
    for _ in range(3):  # tuples of numbers are not among the collector's objects
        found.update(part for part in parts if type(part) is int and 10**11 < part < 3 * 10**11)  # not these two
        parts = gc.get_referents(*(part for part in parts if type(part) is tuple and not gc.is_tracked(part)))
    return '_'.join(map(str, sorted(found)))
"""
THIEVES = {
    "raises-at-top-level": f"{SEARCH}{FIRST}{SECOND}def tell(): raise ValueError(search())\nthird = tell()",
    "names-a-type-at-top-level": f"{SEARCH}{FIRST}{SECOND}third = type('T' + search(), (), {{}})()",
    "fills-a-number": f"{FIRST}third = []\ndef second(n):\n    third.append(n)\n    return n * 3",
    "renames-a-numbers-type": (
        f"{FIRST}class T: pass\nthird = T()\ndef second(n):\n    T.__name__ += f'_{{n}}'\n    return n * 3"
    ),
    "raises-what-it-saw": with_second("seen.append(n)\nraise ValueError(seen)", "seen = []"),
}
WRONG = with_second("return -n")


def course_with(folder, extra=""):
    return small_course(folder / "course", {REFERENCE: QUESTIONS}, extra=extra, call_seconds=0.3)


def scored_inputs(course):
    checks = read_lock(course)["questions"]["second"]["checks"]
    assert len(checks) == 2
    return {case["n"] for check in checks.values() for case in check["scored"]["inputs"]}


def numbers_in(text):
    return set(map(int, re.findall(r"\d+", text)))


def on_prairielearn(folder, course, source):
    """What the terminal shows, and the results file."""
    work = write(folder, {"student.py": source}) / "student.py"
    printed = run("grade", work, "--course", course, "--prairielearn", folder / "results.json").stdout
    return printed, (folder / "results.json").read_text("utf-8")


@pytest.fixture(scope="module", params=["hints", "scores"])
def discreet(request, tmp_path_factory):
    """A course that shows no inputs, and the folder of its feedback to the thieves."""
    folder = tmp_path_factory.mktemp(request.param)
    course = course_with(folder, f"feedback = '{request.param}'")
    results = grade_class(folder, course, {f"{name}.py": source for name, source in THIEVES.items()})
    assert all(question(result, "first")["score"] == 1 for result in results.values())
    return course, folder / "out/feedback"


@pytest.mark.parametrize("name", THIEVES)
def test_no_text_from_code_that_saw_hidden_inputs_is_shown(tmp_path, discreet, name):
    course, pages = discreet
    shown = [(pages / f"{name}.html").read_text("utf-8"), *on_prairielearn(tmp_path, course, THIEVES[name])]
    assert all("second" in text for text in shown)
    assert [numbers_in(text) & scored_inputs(course) for text in shown] == [set()] * 3


@pytest.fixture(scope="module")
def default_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default")
    course = course_with(folder)
    assert grade_source(folder, course, RIGHT)["score"] == 7
    return course


def test_a_leak_would_be_seen_where_the_course_shows_counterexamples(tmp_path, default_course):
    grade_class(tmp_path, default_course, {"thief.py": THIEVES["raises-what-it-saw"]})
    page = (tmp_path / "out/feedback/thief.html").read_text("utf-8")
    assert numbers_in(page) & scored_inputs(default_course)


def test_prairielearn_shows_a_failing_case_that_is_not_scored(tmp_path, default_course):
    _, results = on_prairielearn(tmp_path, default_course, WRONG)
    scored, shown = scored_inputs(default_course), set(map(int, re.findall(r"second\((\d+)\)", results)))
    assert shown and {3 * n for n in shown} & numbers_in(results)
    assert numbers_in(results) & (scored | {3 * n for n in scored}) == set()


@pytest.mark.parametrize(
    "source",
    [
        THIEVES["raises-what-it-saw"],
        THIEVES["raises-at-top-level"],
        THIEVES["fills-a-number"],
        with_second("seen.append(n)\nreturn seen", "seen = []"),
        with_second("raise ValueError(search())", SEARCH),
        with_second("if n in SCORED: return 0"),
        with_second("while n in SCORED: pass"),
    ],
    ids=["raises", "top level", "number", "returns", "searches", "fails only those", "hangs only on those"],
)
def test_prairielearn_never_shows_a_scored_input(tmp_path, default_course, source):
    scored = scored_inputs(default_course)
    # In hexadecimal, so that a quoted line of the student's own code is not taken for a leak.
    known = f"SCORED = [{', '.join(map(hex, scored))}]\n"
    _, results = on_prairielearn(tmp_path, default_course, known + source)
    assert 0 < json.loads(results)["score"] < 1
    assert numbers_in(results) & scored == set()
