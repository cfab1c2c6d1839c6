"""Defines `@question`, which makes a function or a class the reference of a question."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from grader.checks.observation import TEXT_IGNORES, VALUE_IGNORES, Observation
from grader.checks.suite import ABS, REL, Check, CheckSuite, require, require_pinned, require_seconds
from grader.course.modules import calling_place
from grader.questions.kinds.classes import ClassQuestion
from grader.questions.kinds.functions import FunctionQuestion
from grader.questions.observed import all_inputs, checked_ignore, fixed_inputs, type_names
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
    partial: bool = False,
    prints: bool = False,
    stdin: Any = None,
    files: Any = None,
    seed: Any = None,
    plots: bool = False,
    ignore: str | Collection[str] = (),
    returns: Any = None,
    take: int | None = None,
    **options: Any,
) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function or class the reference of a question. A student's answer must agree with it on every case.

    The function or class works as before, and gains `check`, `compare`, `corner`, `mistake` and `picture`, which
    add to the question.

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
        partial: Whether the comparison pays for the share of its cases that pass, and not all or nothing.
        prints: Whether what it prints is compared.
        stdin: A strategy of the text that `input` reads.
        files: A strategy of dicts from a file's name to its text or bytes; or such a dict, with strategies in it. The
            files that the function writes are then compared, so write `files={}` if it only writes.
        seed: A strategy of whole numbers, which seed `random` and `numpy.random` before each case.
        plots: Whether what it draws with Matplotlib is compared.
        ignore: What may differ, such as "case" in printed text or "row order" in a table.
        returns: The exact type that its result must have, or a tuple of such types.
        take: How many items of an iterator that it returns are looked at. This suits an endless generator.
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
    require_seconds(seconds)
    require_pinned(pinned)
    require(take is None or (type(take) is int and take > 0), "Write how many items to look at: take=10")
    scene = {name: given for name, given in (("stdin", stdin), ("files", files), ("seed", seed)) if given is not None}
    place, drawn = calling_place(), all_inputs(inputs, scene, cases)
    observation = Observation(
        inputs=tuple(scene),
        prints=prints,
        files=files is not None,
        plots=plots,
        ignore=checked_ignore(ignore, dict.fromkeys(TEXT_IGNORES + VALUE_IGNORES)),
        take=take,
        returns=() if returns is None else type_names(returns),
    )
    exceptions = raises if isinstance(raises, tuple) else (raises,)

    def define(reference: Callable[..., Any]) -> Any:
        suite = CheckSuite(
            reference=reference,
            place=place,
            inputs=drawn,
            pinned=pinned,
            fixed=fixed_inputs(scene),
            raises=exceptions,
            rel=rel,
            abs=abs,
            seconds=seconds,
            observation=observation,
        )
        kind = ClassQuestion if isinstance(reference, type) else FunctionQuestion
        if compare:
            require(kind is FunctionQuestion, "A class is graded by its checks: add compare=False.")
            suite.require_fitting({} if inputs is None and (drawn or not pinned) else inputs)
            suite.add_check(Check("value", "Gives the right result.", place, weight, partial=partial))
        return declare(kind(points=worth, place=place, options=shared, suite=suite)).declared_as

    return define
