"""Sets aside the differences between two values that a question says to ignore, such as the order of rows."""

from collections.abc import Collection
from typing import Any

from grader.checks.compare import is_table, kind_of, normal, plots_in
from grader.checks.pairing import matching_order
from grader.checks.plots import reworded
from grader.checks.suite import ABS, REL
from grader.checks.tables import cells, column_names, has_row_numbers, labelled_rows


def aligned(got: Any, expected: Any, ignore: Collection[str], rel: float = REL, abs_: float = ABS) -> tuple[Any, Any]:
    """Returns two normal values without the differences named in `ignore`, ready for `difference`.

    It is `expected` that is reordered, so a finding's positions are those of the student's own value.
    """
    if not ignore:
        return got, expected
    if is_table(expected):
        return _aligned_tables(got, expected, ignore, rel, abs_)
    if right := plots_in(expected):
        yours = plots_in(got) or []
        if "wording" in ignore and len(yours) == len(right):
            return yours, list(map(reworded, yours, right))
        return got, expected
    if type(expected) is dict and type(got) is dict and got.keys() == expected.keys():
        pairs = {key: aligned(got[key], item, ignore, rel, abs_) for key, item in expected.items()}
        return {key: pair[0] for key, pair in pairs.items()}, {key: pair[1] for key, pair in pairs.items()}
    if type(expected) is not list:
        return got, expected
    is_unordered = "order" in ignore and not _holds_separate_results(expected)
    if is_unordered and type(got) is set:
        got = normal(sorted(got, key=_set_order))
    elif is_unordered and is_table(got) and got.ndim == 1:
        got = cells(got)
    if type(got) is not list or len(got) != len(expected):
        return got, expected
    if is_unordered:
        return got, [expected[index] for index in matching_order(got, expected, rel, abs_)]
    items = [aligned(a, b, ignore, rel, abs_) for a, b in zip(got, expected, strict=True)]
    return [pair[0] for pair in items], [pair[1] for pair in items]


def _aligned_tables(got: Any, expected: Any, ignore: Collection[str], rel: float, abs_: float) -> tuple[Any, Any]:
    is_unlabelled = "row labels" in ignore or ("row numbers" in ignore and has_row_numbers(expected))
    is_unordered = "row order" in ignore or "order" in ignore
    if is_unlabelled and expected.ndim == 1 and type(got) in (list, set):
        return aligned(got, cells(expected), ["order"] if is_unordered else [], rel, abs_)
    if kind_of(got) != kind_of(expected):
        return got, expected
    if got.ndim == 2:
        yours, right = column_names(got), column_names(expected)
        if sorted(yours) != sorted(right):
            return got, expected  # with their labels, where a missing column may be
        if "column order" in ignore:
            moved = dict(zip(_ranks(yours), _ranks(right), strict=True))
            expected = expected.iloc[:, [moved[index] for index in range(len(yours))]]
    if is_unordered and len(got) == len(expected):
        rows = ([row[is_unlabelled:] for row in labelled_rows(table)] for table in (got, expected))
        expected = expected.iloc[matching_order(next(rows), next(rows), rel, abs_)]
    return (got.reset_index(drop=True), expected.reset_index(drop=True)) if is_unlabelled else (got, expected)


def _ranks(names: list[str]) -> list[int]:
    return sorted(range(len(names)), key=names.__getitem__)


def _set_order(member: Any) -> str:
    """Orders a set's members in the same way on every run."""
    return member if type(member) is str else str(hash(member)) if type(member) is int else kind_of(normal(member))


def _holds_separate_results(items: list[Any]) -> bool:
    """Says whether a list stands for a tuple such as `(count, names)`, whose parts keep their places."""
    has_container = any(type(item) in (list, dict) for item in items)
    return any(map(is_table, items)) or (has_container and len(set(map(kind_of, items))) > 1)
