"""Compares sparse matrices with each other and with nested lists, without ever filling in a large one."""

from typing import Any

from grader.checks.compare import difference, kind_of, location, normal
from grader.checks.findings import CheckCode
from grader.model.findings import Finding


def sparse_difference(got: Any, expected: Any, rel: float, abs_: float, where: str) -> Finding | None:
    """Says how two matrices differ, of which one at least is sparse, or returns None if they agree."""
    yours, right = _shape(got), _shape(expected)
    if yours != right:
        return CheckCode.WRONG_NESTING.found(at=location(where), expected=right, got=yours)
    if list in (type(got), type(expected)):
        dense = (each if type(each) is list else normal(each.toarray()) for each in (got, expected))
        return difference(next(dense), next(dense), rel, abs_, where)
    entries, wanted = _entries(got), _entries(expected)
    zero = expected.dtype.type(0).item()
    found = (
        difference(entries.get(at, 0), wanted.get(at, zero), rel, abs_, f"{where}[{at[0]}, {at[1]}]")
        for at in sorted(entries.keys() | wanted.keys())
    )
    return next(filter(None, found), None)


def _shape(matrix: Any) -> str:
    if type(matrix) is not list:
        return "{} rows of {}".format(*matrix.shape) if hasattr(type(matrix), "tocoo") else kind_of(matrix)
    widths = {len(row) if type(row) is list else None for row in matrix}
    return f"{len(matrix)} rows of {widths.pop()}" if len(widths) == 1 and None not in widths else kind_of(matrix)


def _entries(matrix: Any) -> dict[tuple[int, int], Any]:
    entries = matrix.tocoo()
    return dict(zip(zip(entries.row.tolist(), entries.col.tolist(), strict=True), entries.data.tolist(), strict=True))
