"""Right answers that a careless judge would fail, and wrong ones that it would pass."""

import pytest
from harness import REFERENCE, STUB, grade_class, question, small_course

HEADER = """
import numpy as np
from hypothesis import strategies as st
from grader import expect, expect_mean, question, raises
DIGITS = {"n": st.integers(0, 9)}
"""


def graded(folder, stubs, reference, sources, **limits):
    """The results of these sources, by student, in a course of these questions."""
    course = small_course(folder / "course", {STUB: stubs, REFERENCE: HEADER + reference}, **limits)
    return grade_class(folder, course, {f"{name}.py": f"import numpy as np\n{text}" for name, text in sources.items()})


def scores(results):
    return {student: result["score"] for student, result in results.items()}


def test_the_size_of_a_right_result_does_not_depend_on_its_container(tmp_path):
    answer = "def grid(n):\n    cells = np.arange(10_000).reshape(100, 100) % (n + 2) == 0\n    return {}\n"
    forms = {
        "array": "cells",
        "lists": "cells.tolist()",
        "tuples": "tuple(map(tuple, cells))",
        "floats": "cells.astype(float)",
    }
    reference = "@question(points=1, inputs=DIGITS, cases=8)\n" + answer.format("cells")
    sources = {name: answer.format(form) for name, form in forms.items()}
    results = graded(tmp_path, "def grid(n): pass", reference, sources, reply_mb=0.1)
    assert scores(results) == dict.fromkeys(forms, 1)


@pytest.mark.parametrize(
    ("options", "check"),
    [
        ("raises=RuntimeError", ""),
        (
            "compare=False",
            """
@halve.check
def refuses_odd(student, n):
    "Refuses an odd number."
    expect(student(2 * n), n)
    with raises(RuntimeError):
        student(2 * n + 1)
""",
        ),
    ],
    ids=["compared", "in a check"],
)
def test_an_accident_is_not_the_exception_that_was_asked_for(tmp_path, options, check):
    answer = "def halve(n):\n    if n % 2: {}\n    return n // 2\n"
    on_odd_numbers = {
        "exact": "raise RuntimeError",
        "own-subclass": "raise type('Odd', (RuntimeError,), {})",
        "recursion": "return halve(n)",
        "unfinished": "raise NotImplementedError",
    }
    reference = f"@question(points=1, inputs=DIGITS, {options})\n" + answer.format("raise RuntimeError") + check
    sources = {name: answer.format(statement) for name, statement in on_odd_numbers.items()}
    results = graded(tmp_path, "def halve(n): pass", reference, sources)
    assert scores(results) == {"exact": 1, "own-subclass": 1, "recursion": 0, "unfinished": 0}


@pytest.mark.parametrize(
    ("member", "use"),
    [
        ("points = [1, 2]", "points"),
        ("name = 'disc'", "name"),
        ("add = staticmethod(lambda n: n + 1)", "add(n)"),
        ("draw = classmethod(lambda cls, n: '*' * n)", "draw(n)"),
    ],
    ids=["points", "name", "add", "draw"],
)
def test_a_class_may_have_a_member_of_any_name(tmp_path, member, use):
    right = f"class Shape:\n    {member}\n"
    reference = f"@question(points=1, inputs=DIGITS, compare=False)\n{right}"
    reference += f"@Shape.check\ndef agrees(student, n):\n    'Agrees.'\n    expect(student.{use}, Shape.{use})\n"
    wrong = "class Shape:\n    points, name = 1, 'Shape'\n    add = draw = staticmethod(abs)\n"
    results = graded(tmp_path, "class Shape:\n    pass", reference, {"right": right, "wrong": wrong})
    assert scores(results) == {"right": 1, "wrong": 0}


def test_a_mean_may_be_one_of_numpys_numbers(tmp_path):
    reference = """
@question(points=1, inputs=DIGITS, compare=False)
def share(n): return 0.5

@share.check
def near_a_half(student, n):
    "Is near a half."
    for kind in (np.float64, np.float32):
        expect_mean(kind(student(n)), 0.5, trials=100)
"""
    sources = {name: f"def share(n): return {mean} + n / 10**6" for name, mean in (("near", 0.5001), ("far", 0.99))}
    assert scores(graded(tmp_path, "def share(n): pass", reference, sources)) == {"near": 1, "far": 0}


def test_only_a_real_call_of_another_answer_is_blamed_on_it(tmp_path):
    reference = """
@question(points=1, inputs=DIGITS)
def mean(n): return n / 2

@question(points=1, inputs=DIGITS)
def spread(n): return n / 4
"""
    uses = {"library": "np.mean([n])", "method": "np.array([n]).mean()", "local": "(mean := n)", "call": "mean(n)"}
    sources = {name: f"def mean(n): return -n\ndef spread(n): return {use} + 50" for name, use in uses.items()}
    results = graded(tmp_path, "def mean(n): pass\ndef spread(n): pass", reference, sources)
    assert scores(results) == dict.fromkeys(uses, 0)
    advice = {name: question(result, "spread").get("fix_first", []) for name, result in results.items()}
    assert advice == {"library": [], "method": [], "local": [], "call": ["mean"]}
