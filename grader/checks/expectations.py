"""Defines what a check asserts with."""

import math
import numbers
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.checks.compare import difference, normal
from grader.checks.exceptions import counts_as, students_exception
from grader.checks.findings import CheckCode
from grader.checks.suite import ABS, REL
from grader.course.modules import active_support
from grader.model.findings import Finding
from grader.wire.calls import describe_exception
from grader.wire.decode import Opaque, inert_value
from grader.wire.encode import Encoder
from grader.wire.tree import Handle, Tree

FALSE_FAIL = 1e-10  # the most that a right answer's chance of failing one `expect_mean` can be


class Mismatch(AssertionError):
    """A failed assertion that knows what was expected: a value as a tree, or else some words."""

    def __init__(
        self,
        finding: Finding,
        expected: Tree | None = None,
        wording: str = "",
        shown_difference: str = "",
        got: Tree | None = None,
    ) -> None:
        super().__init__(finding)
        self.finding, self.expected, self.wording = finding, expected, wording
        self.got = got  # the value that was set against `expected`
        self.shown_difference = shown_difference  # of two texts, line by line


def tree_of(value: object) -> Tree:
    """Encodes a value of the course's own as if it were a result."""

    def refer(item: object) -> Handle:
        return Handle(0, vars(item)["_type_name"] if isinstance(item, Opaque) else type(item).__name__)

    return Encoder(refer, active_support()).encode(value)


def close(got: Any, expected: Any, *, rel: float = REL, abs: float = ABS) -> bool:
    """Says whether two values are the same answer. Unlike in `expect`, the tolerance also covers an expected int.

    Args:
        got: The student's value.
        expected: The right value.
        rel: The tolerance on numbers, as a share of the expected one.
        abs: The tolerance on numbers near 0.

    Example:
        assert close(student(x) ** 2, x, rel=1e-3), "Its square is not x."
    """
    if isinstance(expected, numbers.Integral) and int(expected).bit_length() < 1000:
        expected = float(expected)
    return difference(_normal(got), _normal(expected), rel, abs) is None


def expect(got: Any, expected: Any, *, rel: float = REL, abs: float = ABS) -> None:
    """Fails the check unless two values are the same answer, and shows the student how they differ.

    Args:
        got: The student's value.
        expected: The right value. An int must be met exactly.
        rel: The tolerance on floats, as a share of the expected one.
        abs: The tolerance on floats near 0.

    Raises:
        AssertionError: If they differ.

    Example:
        expect(student([3, 1, 2]), [1, 2, 3])
    """
    if finding := difference(_normal(got), _normal(expected), rel, abs):
        raise Mismatch(finding, tree_of(expected), got=tree_of(got))


def expect_mean(observed: Any, mean: float, *, trials: int, low: float = 0, high: float = 1) -> None:
    """Fails the check if an average of independent random draws is too far from its true mean to be chance.

    By the Chernoff-Hoeffding bound, a right answer fails with probability under 1e-10.

    Args:
        observed: The student's average.
        mean: The true mean of one draw.
        trials: How many draws the average is of.
        low: The least that one draw can be.
        high: The most that one draw can be.

    Raises:
        AssertionError: If it is too far, or is not a number.

    Example:
        expect_mean(student(p, 10_000, rng), p, trials=10_000)
    """
    observed, mean = _normal(observed), float(mean)
    if type(observed) not in (bool, int, float):
        expect(observed, mean)
    share, truth = (observed - low) / (high - low), (mean - low) / (high - low)
    if not -ABS <= share <= 1 + ABS or trials * _divergence(share, truth) > math.log(2 / FALSE_FAIL):
        raise Mismatch(CheckCode.FAR_FROM_MEAN.found(trials=trials), wording=f"about {mean:.4g}")


@contextmanager
def raises(kind: type[BaseException] | str) -> Iterator[None]:
    """Fails the check unless the block raises an exception of this kind.

    Args:
        kind: The exception's class, or its name. A student's own class of that name, or a subclass, counts.

    Raises:
        AssertionError: If the block raises nothing.

    Example:
        with raises(IndexError):
            student().pop()
    """
    name = kind if isinstance(kind, str) else kind.__name__
    try:
        yield
    except Exception as error:
        if counts_as(students_exception(error) or describe_exception(error), name):
            return
        raise
    raise Mismatch(CheckCode.DID_NOT_RAISE.found(), wording=name)


def _normal(value: Any) -> Any:
    return value if type(value) in (int, float) else normal(inert_value(tree_of(value)))


def _divergence(share: float, truth: float) -> float:
    """Returns the Kullback-Leibler divergence between two coins."""
    pairs = ((share, truth), (1 - share, 1 - truth))
    return sum(a * math.log(a / b) if b > 0 else math.inf for a, b in pairs if a > ABS)
