"""Compares data frames and series.

A finding names columns and rows, and never holds an expected cell.
"""

import datetime
import math
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from grader.checks.compare import difference, kind_of, location, normal
from grader.checks.findings import CheckCode
from grader.checks.pairing import same_items
from grader.model.findings import Finding
from grader.wire.literals import safe_repr

_NAMES_SHOWN = 3


def table_difference(got: Any, expected: Any, rel: float, abs_: float, where: str) -> Finding | None:
    """Says how two data frames, or two series, differ, or returns None if they agree."""
    at = location(where)
    if got.ndim == 2 and (finding := _column_difference(got, expected, at)):
        return finding
    if len(got) != len(expected):
        return CheckCode.WRONG_ROW_COUNT.found(at=at, expected=len(expected), got=len(got))
    yours, right = labelled_rows(got), labelled_rows(expected)
    wrong = (index for index, pair in enumerate(zip(yours, right, strict=True)) if difference(*pair, rel, abs_))
    if (row := next(wrong, None)) is None:
        return None
    bare = [each[1:] for each in yours], [each[1:] for each in right]
    if _is_reordered(yours, right, row, rel, abs_):
        return CheckCode.WRONG_ROW_ORDER.found(at=at, row=row)
    if not difference(*bare, rel, abs_):
        return CheckCode.WRONG_ROW_LABELS.found(at=at, row=row)
    if has_row_numbers(expected) and _is_reordered(*bare, row, rel, abs_):
        return CheckCode.WRONG_ROW_ORDER.found(at=at, row=row)
    if not has_row_numbers(expected) and difference(yours[row][0], right[row][0], rel, abs_):
        return CheckCode.WRONG_ROW_LABELS.found(at=at, row=row)
    return _first_wrong_cell(got, *bare, rel, abs_, at)


def cells(column: Any) -> list[Any]:
    """Lists the cells of a series or an index as normal values. Every kind of missing cell is None."""
    return list(map(_cell, column.tolist()))


def _cell(cell: Any) -> Any:
    """Writes a cell in one way, whichever type its column has."""
    if type(cell) in (int, str):
        return cell
    if type(cell).__name__ in ("NaTType", "NAType"):
        return None
    if isinstance(cell, tuple):
        return list(map(_cell, cell))
    if isinstance(cell, datetime.datetime):
        return datetime.datetime.combine(cell.date(), cell.timetz())
    if isinstance(cell, datetime.timedelta):
        return datetime.timedelta(cell.days, cell.seconds, cell.microseconds)
    cell = normal(cell.item() if isinstance(cell, np.generic) else cell)
    return None if type(cell) is float and math.isnan(cell) else cell


def _is_reordered(yours: list[Any], right: list[Any], row: int, rel: float, abs_: float) -> bool:
    """Says whether rows differ only in order. Looking for the first wrong `row` alone settles most cases quickly."""
    return any(not difference(yours[row], each, rel, abs_) for each in right) and same_items(yours, right, rel, abs_)


def labelled_rows(table: Any) -> list[list[Any]]:
    """Lists each row as its label and then its cells."""
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    return [list(map(_timed, row)) for row in zip(cells(table.index), *map(cells, columns), strict=True)]


def _timed(cell: Any) -> Any:
    """Turns a date into its midnight, since pandas shows the two alike."""
    return datetime.datetime.combine(cell, datetime.time()) if type(cell) is datetime.date else cell


def column_names(frame: Any) -> list[str]:
    """Lists the columns' names as Python writes them, so that 2020 and "2020" can be told apart."""
    return list(map(_name, cells(frame.columns)))


def _name(label: Any) -> str:
    label = normal(label, whole=True)
    return safe_repr(tuple(label) if type(label) is list else label)


def _listed(names: Collection[str]) -> str:
    shown = ", ".join(name[:60] for name in list(names)[:_NAMES_SHOWN])
    return shown + (f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else "")


def _column_difference(got: Any, expected: Any, at: str) -> Finding | None:
    yours, right = column_names(got), column_names(expected)
    missing, extra = Counter(right) - Counter(yours), Counter(yours) - Counter(right)
    if in_labels := [name for name in map(_name, got.index.names) if name in missing]:
        return CheckCode.COLUMN_IN_LABELS.found(at=at, names=_listed(in_labels))
    if not_labels := [name for name in map(_name, expected.index.names) if name in extra]:
        return CheckCode.LABELS_IN_COLUMN.found(at=at, names=_listed(not_labels))
    if missing and extra:
        return CheckCode.WRONG_COLUMNS.found(at=at, missing=_listed(missing), extra=_listed(extra))
    if missing:
        return CheckCode.MISSING_COLUMNS.found(at=at, names=_listed(missing))
    if extra:
        return CheckCode.EXTRA_COLUMNS.found(at=at, names=_listed(extra))
    return CheckCode.WRONG_COLUMN_ORDER.found(at=at) if yours != right else None


def _first_wrong_cell(got: Any, yours: list[Any], right: list[Any], rel: float, abs_: float, at: str) -> Finding:
    row, column, cell, wanted = next(
        (row, column, cell, wanted)
        for row, pair in enumerate(zip(yours, right, strict=True))
        for column, (cell, wanted) in enumerate(zip(*pair, strict=True))
        if difference(cell, wanted, rel, abs_)
    )
    place = f"column {column_names(got)[column][:60]}, row {row}" if got.ndim == 2 else f"row {row}"
    if cell is None:
        return CheckCode.MISSING_CELL.found(at=at, place=place)
    if wanted is not None and kind_of(cell) != kind_of(wanted):
        return CheckCode.WRONG_CELL_TYPE.found(at=at, place=place, expected=kind_of(wanted), got=kind_of(cell))
    return CheckCode.WRONG_CELL.found(at=at, place=place)


def has_row_numbers(table: Any) -> bool:
    """Says whether the row labels are only positions, perhaps left over from before a filter or a sort."""
    is_whole = table.index.dtype.kind in "iu" or not len(table)
    # `value_counts` labels its rows with the values counted, and names the labels only if those values had a name.
    is_tally = table.ndim == 1 and str(table.name) in ("count", "proportion")
    return list(table.index.names) == [None] and is_whole and not is_tally
