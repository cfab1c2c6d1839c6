"""The one comparator, for hidden checks, worked examples and numbers: type, then shape, then value."""

import datetime
import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grader.inside.codec import Record, in_microseconds

NUMBERS = (int, float, complex)
_KINDS = {
    type(None): "None",
    bool: "a number",
    int: "a number",
    float: "a number",
    complex: "a number",
    str: "a string",
    bytes: "bytes",
    list: "a sequence",
    set: "a set",
    dict: "a dict",
    datetime.timedelta: "a duration",
    datetime.date: "a date",
    datetime.datetime: "a date and time",
}
_PANDAS = {"DataFrame": "a data frame", "Series": "a series"}


def normal(value: Any, whole: bool = False) -> Any:
    """Forgets containers and numeric types. With `whole`, 3.0 and True become ints too, so that they can index."""
    kind = type(value)
    if kind is float:
        return int(value) if whole and value.is_integer() and abs(value) < 2**53 else value
    if kind is list or kind is tuple:
        return [normal(item, whole) for item in value]
    if kind is np.ndarray:
        listed = in_microseconds(value).tolist()
        return listed if value.dtype.kind in ("iuU" if whole else "iuUfb") else normal(listed, whole)
    if kind is bool:
        return int(value) if whole else value
    if kind is Fraction:
        return value.numerator if value.denominator == 1 else _float(value)
    if kind is Decimal:
        exact = value.is_finite() and value.adjusted() < 1000 and value == value.to_integral_value()
        return int(value) if exact else _float(value)
    if kind is complex:
        return value if value.imag else normal(value.real, whole)
    if kind is dict:
        return {key: normal(item, whole) for key, item in value.items()}
    if kind is Record and value.fields is not None:
        return Record(value.module, value.name, normal(value.fields, whole))
    return set(value) if kind is frozenset else value


def _float(value: Any) -> float:
    try:
        return float(value)
    except (OverflowError, ValueError):
        return math.nan


def kind_of(value: Any) -> str:
    if type(value) is Record:
        return f"a {value.name}" if value.fields is not None else value.name
    name = type(value).__name__
    return _KINDS.get(type(value)) or _PANDAS.get(name) or f"an object of type {getattr(value, '_type_name', name)}"


def difference(got: Any, expected: Any, rel: float, abs_: float, where: str = "") -> str | None:
    """How two normal values differ, or None if they agree. An expected int must be met exactly."""
    if type(got) in NUMBERS and type(expected) in NUMBERS:
        if got == expected or (type(expected) in (float, complex) and _near(got, expected, rel, abs_)):
            return None
        return f"Wrong value{_at(where)}{': it is NaN' if got != got else ''}."
    have, want = kind_of(got), kind_of(expected)
    if have == "a series" and want == "a sequence":
        return difference(_cells(got), expected, rel, abs_, where)
    if have != want:
        if got is None and not where:
            return f"Wrong type: expected {want}, got None. Is a `return` missing?"
        shapes = {have, want} == {"a number", "a sequence"} and where
        return f"Wrong {'shape' if shapes else 'type'}{_at(where)}: expected {want}, got {have}."
    if type(expected) is list:
        if len(got) != len(expected):
            return f"Wrong shape{_at(where)}: expected length {len(expected)}, got {len(got)}."
        pairs: Any = ((f"[{index}]", *pair) for index, pair in enumerate(zip(got, expected, strict=True)))
    elif type(expected) is dict:
        if got.keys() != expected.keys():
            return f"Wrong keys{_at(where)}: {_membership(got, expected)}."
        pairs = ((f"[{key!r}]", got[key], item) for key, item in expected.items())
    elif type(expected) is Record and expected.fields is not None:
        pairs = [("", got.fields, expected.fields)]
    elif want in _PANDAS.values():
        return _table_difference(got, expected, rel, abs_, where)
    elif want.startswith("an object"):
        return f"Cannot compare {want}{_at(where)}."
    elif got == expected:
        return None
    else:
        return f"Wrong value{_at(where)}{f': {_membership(got, expected)}' if type(got) is set else ''}."
    return next(filter(None, (difference(a, b, rel, abs_, where + step) for step, a, b in pairs)), None)


def _near(got: Any, expected: Any, rel: float, abs_: float) -> bool:
    try:
        return bool(abs(got - expected) <= max(rel * abs(expected), abs_) < math.inf)
    except OverflowError:
        return False


def _at(where: str) -> str:
    return f" at {where[:80]}" if where else ""


def _membership(got: Any, expected: Any) -> str:
    missing, extra = sum(key not in got for key in expected), sum(key not in expected for key in got)
    return f"{missing} missing and {extra} unexpected"


def _cells(column: Any) -> list[Any]:
    """In a table NaN marks a missing entry, so it agrees with another missing one."""
    return [None if gap else normal(cell) for cell, gap in zip(column.tolist(), column.isna(), strict=True)]


def _table_difference(got: Any, expected: Any, rel: float, abs_: float, where: str) -> str | None:
    if got.ndim == 2 and list(got.columns) != list(expected.columns):
        return f"Wrong columns{_at(where)}: expected {list(expected.columns)}."
    if len(got) != len(expected):
        return f"Wrong shape{_at(where)}: expected {len(expected)} rows, got {len(got)}."
    if difference(_cells(got.index.to_flat_index()), _cells(expected.index.to_flat_index()), rel, abs_):
        return f"Wrong row labels{_at(where)}."
    if got.ndim == 1:
        return difference(_cells(got), _cells(expected), rel, abs_, f"{where}.iloc")
    columns = zip(got.items(), expected.items(), strict=True)
    found = (_table_difference(a, b, rel, abs_, f"{where}[{name!r}]") for (name, a), (_, b) in columns)
    return next(filter(None, found), None)
