"""A question whose answer is a number."""

import math
import numbers
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from grader.checks.compare import kind_of
from grader.checks.findings import CheckCode
from grader.checks.suite import ABS, REL, require
from grader.course.modules import calling_place
from grader.model.findings import Finding
from grader.questions.options import checked_options
from grader.questions.reference import declare
from grader.questions.variable import Hints, VariableQuestion
from grader.wire.decode import Opaque
from grader.wire.tree import Record


def number(
    value: float,
    *,
    points: float,
    decimals: int | None = None,
    tolerance: float | None = None,
    mistakes: Hints | None = None,
    **options: Any,
) -> "NumberQuestion":
    """Makes a question whose answer is a number. Assign it to the name that students assign theirs to.

    Args:
        value: The right answer. An int must be met exactly, and a float by default to six digits.
        points: What the question is worth.
        decimals: Accept whatever rounds to `value` at this many decimals. At a tie, either way is accepted.
        tolerance: Accept whatever lies within this distance of `value`.
        mistakes: Known wrong values, each with its hint. A tuple can add a name before it, or a credit after it.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If `value` is not a finite number, or both `decimals` and `tolerance` are given.

    Example:
        bits = number(8, points=1, mistakes={256: "That is how many values a byte has."})
    """
    is_finite = isinstance(value, numbers.Integral) or (isinstance(value, numbers.Real) and math.isfinite(value))
    require(is_finite, f"number() needs a finite number, not {value!r}.")
    require(decimals is None or tolerance is None, "Give decimals or tolerance, not both.")
    value, margin = int(value) if isinstance(value, numbers.Integral) else float(value), float(tolerance or 0)
    if decimals is not None:
        unit = 10.0**-decimals
        is_tie = math.isclose(abs(value - round(value, decimals)), unit / 2)
        value, margin = (value, unit) if is_tie else (round(value, decimals), unit / 2)
    elif tolerance is None and isinstance(value, float):
        margin = max(REL * abs(value), ABS)
    place, shared = calling_place(), checked_options(options)
    return declare(
        NumberQuestion(points=points, place=place, options=shared, answer=value, hints=mistakes, margin=margin)
    )


@dataclass(eq=False, kw_only=True)
class NumberQuestion(VariableQuestion):
    kind = "numbers"
    noun = "number"

    margin: float = 0

    def type_problem(self, got: Any) -> Finding | None:
        if type(_read(got)) in (int, float, bool):
            return None
        # The name of a type is the student's own text, and this message is shown at every level of feedback.
        described = "an object" if isinstance(got, Opaque | Record) else kind_of(got)
        return CheckCode.WRONG_TYPE.found(at="", expected="a number", got=described)

    def is_right(self, got: Any) -> bool:
        return _is_within(_read(got), self.answer, self.margin)

    def makes_mistake(self, got: Any, wrong: Any) -> bool:
        """Says whether a number is the known wrong one, to the digits written: 175.2811 makes the mistake 175.28."""
        if self.margin or not isinstance(wrong, float):
            return _is_within(_read(got), wrong, self.margin)
        return _is_within(_read(got), wrong, 0.5 * 10.0 ** int(Decimal(repr(float(wrong))).as_tuple().exponent))


def _read(got: Any) -> Any:
    """Reads a numeral in a string, such as `f"{x:.3f}"`, as its number. Any other value is returned as it is."""
    for kind in (int, float) if type(got) is str else ():
        with suppress(ValueError):
            return kind(got)
    return got


def _is_within(got: float, target: float, margin: float) -> bool:
    slack = margin * 1e-9  # 0.0475 is not quite a float
    return bool(target - margin - slack <= got <= target + margin + slack) if margin else bool(got == target)
