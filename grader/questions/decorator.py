"""Defines `@question`, which makes a function or a class the reference of a question."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.checks.suite import (
    ABS,
    REL,
    Check,
    CheckSuite,
    checked_inputs,
    require,
    require_parameters,
    require_pinned,
    require_positive,
)
from grader.course.modules import calling_place
from grader.questions.kinds.classes import ClassQuestion
from grader.questions.kinds.functions import FunctionQuestion
from grader.questions.options import checked_options, checked_points
from grader.questions.reference import declare


def question(
    *misplaced: Any,
    points: float | None = None,
    inputs: Any = None,
    cases: int = 100,
    pinned: Sequence[dict[str, Any]] = (),
    weight: float = 3,
    compare: bool = True,
    raises: type[BaseException] | tuple[type[BaseException], ...] = (),
    rel: float = REL,
    abs: float = ABS,
    seconds: float | None = None,
    **options: Any,
) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function or class the reference of a question. A student's answer must agree with it on every case.

    The function or class works as before, and gains `check`, `compare`, `mistake` and `picture`, which add to the
    question.

    Args:
        points: What the question is worth. They are split over its checks by weight.
        inputs: A dict with a Hypothesis strategy for each parameter, or one strategy that draws such a dict.
        cases: How many cases to draw.
        pinned: Cases that are always there, each a dict of arguments by name.
        weight: The weight of the comparison with the reference, against 1 for a check that you add.
        compare: Whether to compare with the reference. Write False, and add checks, for a class, or where several
            results are right.
        raises: Exceptions that count as results: where the reference raises one, the student's answer must too.
        rel: The tolerance on floats, as a share of the right value.
        abs: The tolerance on floats near 0.
        seconds: The time for all of this question's calls together. It replaces the course's limits.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If an argument is wrong. The message says what to write.

    Example:
        @question(points=2, inputs={"x": reals(-100, 100)}, pinned=[{"x": 0}])
        def square(x):
            return x * x
    """
    require(not misplaced, 'Name the arguments: @question(points=2, inputs={"n": st.integers(0, 9)})')
    worth, shared = checked_points(points), checked_options(options)
    require_positive("seconds", 1 if seconds is None else seconds)
    require_pinned(pinned)
    place, drawn = calling_place(), None if inputs is None else checked_inputs(inputs, cases)
    exceptions = raises if isinstance(raises, tuple) else (raises,)

    def define(reference: Callable[..., Any]) -> Any:
        suite = CheckSuite(
            reference=reference,
            place=place,
            inputs=drawn,
            pinned=pinned,
            raises=exceptions,
            rel=rel,
            abs=abs,
            seconds=seconds,
        )
        kind = ClassQuestion if isinstance(reference, type) else FunctionQuestion
        if compare:
            require(kind is FunctionQuestion, "A class is graded by its checks: add compare=False.")
            require_parameters(reference, {} if inputs is None and not pinned else inputs)
            suite.add_check(Check("value", "Gives the right result.", place, weight))
        return declare(kind(points=worth, place=place, options=shared, suite=suite)).declared_as

    return define
