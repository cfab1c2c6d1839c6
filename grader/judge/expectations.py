"""What a check asserts with."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader.course.api import ABS, REL
from grader.course.reference import public_modules
from grader.inside.builder import Builder
from grader.inside.codec import Flattener, Handle, Record, Tree
from grader.judge.compare import difference, normal

FALSE_FAIL = 1e-10


class Mismatch(AssertionError):
    """A failed assertion that knows what was expected."""

    def __init__(self, message: str, expected: Tree = None, wording: str = "") -> None:
        super().__init__(message)
        self.expected, self.wording = expected, wording


class Opaque:
    def __init__(self, handle: Handle) -> None:
        self._type_name = handle.type_name[:60]


def tree_of(value: Any) -> Tree:
    def keep(item: Any) -> Handle:
        return Handle(0, vars(item)["_type_name"] if isinstance(item, Opaque) else type(item).__name__)

    return Flattener(keep, public_modules(), math.inf, argument=False).tree(value)


build = Builder(Opaque)


def _difference(got: Any, expected: Any, rel: float, abs: float) -> str | None:
    got, expected = (v if type(v) in (int, float) else normal(build(tree_of(v))) for v in (got, expected))
    return difference(got, expected, rel, abs)


def close(got: Any, expected: Any, *, rel: float = REL, abs: float = ABS) -> bool:
    """Whether they are the same answer. Unlike in `expect`, the tolerance also covers an expected int."""
    if type(expected) is int and expected.bit_length() < 1000:
        expected = float(expected)
    return _difference(got, expected, rel, abs) is None


def expect(got: Any, expected: Any, *, rel: float = REL, abs: float = ABS) -> None:
    """Fails the check unless they are the same answer, and says how they differ."""
    if message := _difference(got, expected, rel, abs):
        raise Mismatch(message, tree_of(expected))


def expect_mean(observed: Any, mean: float, *, trials: int, low: float = 0, high: float = 1) -> None:
    """Fails if an average of independent draws from [low, high] is too far from `mean` to be chance.

    By the Chernoff-Hoeffding bound, a right answer fails with probability under FALSE_FAIL.
    """
    if type(observed) not in (int, float):
        expect(observed, float(mean))
    share, truth = (observed - low) / (high - low), (mean - low) / (high - low)
    if not -ABS <= share <= 1 + ABS or trials * _divergence(share, truth) > math.log(2 / FALSE_FAIL):
        raise Mismatch(f"This is too far from the truth for {trials} trials.", wording=f"about {mean:.4g}")


def _divergence(share: float, truth: float) -> float:
    pairs = ((share, truth), (1 - share, 1 - truth))
    return sum(a * math.log(a / b) if b > 0 else math.inf for a, b in pairs if a > ABS)


@contextmanager
def raises(kind: type[BaseException] | str) -> Iterator[None]:
    """Fails the check unless the block raises `kind`. The student's own class of that name counts."""
    name = kind if isinstance(kind, str) else kind.__name__
    try:
        yield
    except Exception as error:
        if name in vars(error).get("reply", [None, [base.__name__ for base in type(error).__mro__]])[1]:
            return
        raise
    raise Mismatch("No exception was raised.", wording=name)


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, strings and Nones inside a normal value."""
    if type(value) in (list, set):
        for item in value:
            yield from leaves(item)
    elif type(value) is dict:
        yield from leaves([*value, *value.values()])
    elif type(value) is Record:
        yield from leaves(value.fields)
    elif hasattr(type(value), "to_numpy"):
        yield from leaves(value.to_numpy().tolist())
    elif not isinstance(value, Opaque):
        yield value
