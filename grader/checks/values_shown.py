"""Chooses how a wrong result and the right one are shown: side by side, in one form, and only the part that differs."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np

from grader.checks.compare import difference, is_table, normal
from grader.checks.expectations import tree_of
from grader.checks.scripts import reply_text
from grader.model.rounding import tidy_pair
from grader.wire.calls import Raised, Reply, Returned
from grader.wire.decode import inert_value

LARGE = 300  # characters of a value that is shown whole
_SEQUENCES = (list, tuple, np.ndarray)
_BEFORE, _AFTER = 20, 40  # characters shown around the first that differs in a long text


class ShownValues(NamedTuple):
    got: str
    expected: str
    part: str = ""  # the subscript that picks both from the whole results, such as "[120]"

    def tidied(self) -> "ShownValues":
        return ShownValues(*tidy_pair(self.got, self.expected), self.part)


def values_shown(got: Reply, expected: Reply, rel: float, abs_: float) -> ShownValues:
    """Words two replies that disagree."""
    if not isinstance(got, Returned) or not isinstance(expected, Returned):
        wanted = expected.ancestry[0] if isinstance(expected, Raised) else reply_text(expected)
        return ShownValues(reply_text(got), wanted)
    ours, right, part = inert_value(got.value), inert_value(expected.value), ""
    while max(len(reply_text(got)), len(reply_text(expected))) > LARGE:
        if not (inner := _differing_part(ours, right, rel, abs_)):
            break
        step, ours, right, is_slice = inner
        got, expected, part = Returned(tree_of(ours)), Returned(tree_of(right)), part + step
        if is_slice:  # which is as small as it gets
            break
    if isinstance(right, np.ndarray) and right.ndim and type(ours) is list:  # the container is not what is wrong
        expected = Returned(tree_of(right.tolist()))
    return ShownValues(reply_text(got), reply_text(expected), part)


def _differing_part(got: Any, expected: Any, rel: float, abs_: float) -> tuple[str, Any, Any, bool] | None:
    """Returns the subscript where two values first differ, what it picks from each, and whether it is a slice."""

    def differ(one: Any, other: Any) -> bool:
        one, other = (np.asarray(each) if isinstance(each, np.generic) else each for each in (one, other))
        return difference(normal(one), normal(other), rel, abs_) is not None

    if type(got) is dict and type(expected) is dict:
        keys = (key for key in expected if key in got and differ(got[key], expected[key]))
        return next(((f"[{key!r}]", got[key], expected[key], False) for key in keys), None)
    is_text, are_tables = type(got) is type(expected) is str, is_table(got) and is_table(expected)
    if not (is_text or are_tables or _is_sequence(got) and _is_sequence(expected)):
        return None
    shared = min(len(got), len(expected))
    if are_tables:
        at = bisect_left(range(shared), True, key=lambda row: differ(got.iloc[: row + 1], expected.iloc[: row + 1]))
        return f".iloc[{at}:{at + 1}]", got.iloc[at : at + 1], expected.iloc[at : at + 1], True
    at = next((index for index in range(shared) if differ(got[index], expected[index])), shared)
    if at < shared and not is_text:
        return f"[{at}]", got[at], expected[at], False
    start, end = (max(0, at - _BEFORE), at + _AFTER) if is_text else (at, at + 1)
    return f"[{start}:{end}]", got[start:end], expected[start:end], True


def _is_sequence(value: Any) -> bool:
    return isinstance(value, _SEQUENCES) and getattr(value, "ndim", 1) > 0
