"""Pairs the items of two lists whose order does not matter, where numbers need only agree within a tolerance."""

import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from grader.checks.compare import difference, kind_of
from grader.wire.tree import Record


def pair_up(got: Sequence[Any], expected: Sequence[Any], rel: float, abs_: float) -> dict[int, int]:
    """Maps the positions of items in `got` to those of the expected items that they agree with, each used once."""
    parts = [list(_parts(item)) for item in (*got, *expected)]
    keys = _keys(parts, rel, abs_)
    numbers = [[part for part in each if type(part) is float] for each in parts]
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for index in sorted(range(len(got)), key=numbers.__getitem__):
        waiting[keys[index]].append(index)
    pairs = {}
    for wanted in sorted(range(len(expected)), key=lambda index: numbers[len(got) + index]):
        candidates, item = waiting[keys[len(got) + wanted]], expected[wanted]
        found = next((index for index in candidates if not difference(got[index], item, rel, abs_)), None)
        if found is None:
            candidates.clear()  # the lists differ, and searching on would take quadratic time
        else:
            candidates.remove(found)
            pairs[found] = wanted
    return pairs


def same_items(got: Sequence[Any], expected: Sequence[Any], rel: float, abs_: float) -> bool:
    """Says whether two lists hold the same items, each as often, in any order."""
    return len(got) == len(expected) == len(pair_up(got, expected, rel, abs_))


def matching_order(got: Sequence[Any], expected: Sequence[Any], rel: float, abs_: float) -> list[int]:
    """Returns the positions in `expected`, in the order that best matches `got`, which is as long.

    The first item without a partner gets the one most like it, so that feedback can name the part that differs.
    """
    pairs = pair_up(got, expected, rel, abs_)
    spare = sorted(set(range(len(expected))).difference(pairs.values()))
    alone = [index for index in range(len(got)) if index not in pairs]
    if alone and type(item := got[alone[0]]) is list:
        spare.sort(key=lambda index: -_cells_shared(item, expected[index], rel, abs_))
    pairs.update(zip(alone, spare, strict=True))
    return [pairs[index] for index in range(len(got))]


def _cells_shared(row: list[Any], other: Any, rel: float, abs_: float) -> int:
    return sum(not difference(a, b, rel, abs_) for a, b in zip(row, other, strict=False)) if type(other) is list else 0


def _parts(value: Any) -> Iterator[Any]:
    """Flattens a normal value to finite floats, which need only be near, and other parts, which must be equal."""
    if type(value) in (bool, int, float):
        yield float(value) if abs(value) < 1e300 else (value,)
    elif type(value) is complex:
        yield from _parts([value.real, value.imag])
    elif type(value) is list:
        for item in value:
            yield from _parts(item)
    elif type(value) is dict:
        yield from _parts([value[key] for key in sorted(value, key=_sort_key)])
    elif type(value) is Record:
        yield from _parts(value.fields)
    else:
        yield value if type(value) in (str, bytes) or hasattr(value, "isoformat") else kind_of(value)


def _sort_key(key: object) -> str:
    return key if type(key) is str else str(hash(key))


def _keys(parts: list[list[Any]], rel: float, abs_: float) -> list[Hashable]:
    """Gives items that may agree the same key. Rounding would not: two near numbers can round apart."""
    seen: dict[int, set[float]] = defaultdict(set)
    for each in parts:
        for place, part in enumerate(each):
            if type(part) is float:
                seen[place].add(part)
    runs: dict[tuple[int, float], int] = {}  # numbers with no wide gap between them are one run
    for place, values in seen.items():
        run = 0
        for before, value in pairwise([-math.inf, *sorted(values)]):
            run += not math.isclose(before, value, rel_tol=rel, abs_tol=abs_)
            runs[place, value] = run
    return [
        tuple(runs[place, part] if type(part) is float else part for place, part in enumerate(each)) for each in parts
    ]
