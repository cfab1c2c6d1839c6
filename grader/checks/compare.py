"""Compares a result with what was expected: by type, then by shape, then by value.

Hidden checks, worked examples and numbers all use this one comparator. It takes *normal* values, which are those
that `normal` returns.
"""

import dataclasses
import datetime
import math
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from grader.checks.findings import CheckCode
from grader.model.findings import Finding
from grader.wire.decode import Opaque, inert_value, rows_of
from grader.wire.encode import in_microseconds
from grader.wire.plots import Plot, plot_fields
from grader.wire.run import Run
from grader.wire.tree import Record, Tree

NUMBERS = (bool, int, float, complex)
_KINDS: dict[type, str] = {
    type(None): "None",
    bool: "a number",
    int: "a number",
    float: "a number",
    complex: "a number",
    str: "a string",
    bytes: "bytes",
    Plot: "a plot",
    list: "a sequence",
    set: "a set",
    dict: "a dict",
    datetime.timedelta: "a duration",
    datetime.date: "a date",
    datetime.datetime: "a date and time",
}
_PANDAS = {"DataFrame": "a data frame", "Series": "a series"}
_SPARSE = dict.fromkeys(("csr_matrix", "csr_array"), "a sparse matrix")  # as the decoder builds them


def normal(value: Any, whole: bool = False) -> Any:
    """Returns a value with every sequence as a list, and every number as an int, a float or a complex.

    With `whole`, 3.0 and True become ints too, so that a check can index with them.
    """
    kind = type(value)
    if kind is float:
        return int(value) if whole and value.is_integer() and abs(value) < 2**53 else value
    if kind is list or kind is tuple:
        if len(value) > 16 and set(map(type, value)) <= ({int, str} if whole else {int, str, float, bool}):
            return list(value)
        return [normal(item, whole) for item in value]
    if kind is np.ndarray:
        value = value.astype(int) if whole and value.dtype.kind == "b" else value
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
    if kind is Run:
        return dataclasses.replace(value, value=normal(value.value, whole))
    if kind is Record and value.fields is not None:
        return Record(value.module, value.name, normal(value.fields, whole))
    return set(value) if kind is frozenset else value


def comparable(tree: Tree) -> Any:
    """Returns a tree's normal value. A large array's rows stay arrays, which `difference` and `leaves` list in turn."""
    return list(rows_of(tree)) or normal(inert_value(tree))


def _float(value: Any) -> float:
    try:
        return float(value)
    except (OverflowError, ValueError):
        return math.nan


def kind_of(value: Any) -> str:
    """Names the type of a normal value, in words such as "a sequence"."""
    if type(value) is Record:
        return f"a {value.name}" if value.fields is not None else value.name
    name = type(value).__name__
    return (
        _KINDS.get(type(value))
        or (_PANDAS | _SPARSE).get(name)
        or f"an object of type {getattr(value, '_type_name', name)}"
    )


def difference(got: Any, expected: Any, rel: float, abs_: float, where: str = "") -> Finding | None:
    """Says how two normal values differ, or returns None if they agree. An expected int must be met exactly."""
    if type(got) in NUMBERS and type(expected) in NUMBERS:
        if got == expected or (type(expected) in (float, complex) and _near(got, expected, rel, abs_)):
            return None
        return (CheckCode.NOT_A_NUMBER if got != got else CheckCode.WRONG_VALUE).found(at=location(where))
    if np.ndarray in (type(got), type(expected)):
        return difference(normal(got), normal(expected), rel, abs_, where)
    if is_table(got) and got.ndim == 1 and type(expected) is list:
        from grader.checks.tables import cells

        return difference(cells(got), expected, rel, abs_, where)
    if (right := plots_in(expected)) and (yours := plots_in(got)) is not None:
        from grader.checks.plots import plots_difference

        return plots_difference(yours, right, rel, abs_)
    if got is not None and (_is_sparse(got) or _is_sparse(expected)):
        from grader.checks.sparse import sparse_difference

        return sparse_difference(normal(got), normal(expected), rel, abs_, where)
    if kind_of(got) != kind_of(expected):
        return _type_difference(got, expected, where)
    pairs: Any
    if type(expected) is list:
        if len(got) != len(expected):
            return CheckCode.WRONG_LENGTH.found(at=location(where), expected=len(expected), got=len(got))
        pairs = ((f"[{index}]", *pair) for index, pair in enumerate(zip(got, expected, strict=True)))
    elif type(expected) is dict:
        if got.keys() != expected.keys():
            return _membership(CheckCode.WRONG_KEYS, got, expected, where)
        pairs = ((f"[{key!r}]", got[key], item) for key, item in expected.items())
    elif type(expected) is Record and expected.fields is not None:
        pairs = [("", got.fields, expected.fields)]
    elif is_table(expected):
        from grader.checks.tables import table_difference

        return table_difference(got, expected, rel, abs_, where)
    elif type(expected) is not Record and type(expected) not in _KINDS:
        return CheckCode.NOT_COMPARABLE.found(at=location(where), expected=kind_of(expected))
    elif got == expected:
        return None
    elif type(expected) is set:
        return _membership(CheckCode.WRONG_MEMBERS, got, expected, where)
    else:
        return CheckCode.WRONG_VALUE.found(at=location(where))
    return next(filter(None, (difference(a, b, rel, abs_, where + step) for step, a, b in pairs)), None)


def leaves(value: Any) -> Iterator[Any]:
    """Yields the numbers, strings and Nones inside a normal value."""
    if type(value) in (list, set):
        if set(map(type, value)) <= {int, float, bool, str}:
            yield from value
        else:
            for item in value:
                yield from leaves(item)
    elif type(value) is np.ndarray:
        yield from leaves(normal(value))
    elif type(value) is dict:
        yield from leaves([*value, *value.values()])
    elif _is_sparse(value):
        yield from value.data.tolist()
    elif type(value) is Plot:
        yield from leaves(normal(list(plot_fields(value).values())))
    elif type(value) is Run:
        yield from leaves([value.lines, value.status, value.files, value.value, value.plots])
    elif type(value) is Record:
        yield from leaves(value.fields)
    elif is_table(value):
        yield from leaves(value.to_numpy().tolist())
    elif not isinstance(value, Opaque):
        yield value


def plots_in(value: Any) -> list[Plot] | None:
    """Returns the plots of a value that is one plot or a list of them, and None for any other value."""
    if type(value) is list and all(type(item) is Plot for item in value):
        return value
    return [value] if type(value) is Plot else None


def is_table(value: Any) -> bool:
    """Says whether a value is a data frame or a series, without importing pandas."""
    return type(value).__name__ in _PANDAS


def _is_sparse(value: Any) -> bool:
    return type(value).__name__ in _SPARSE


def _type_difference(got: Any, expected: Any, where: str) -> Finding:
    wanted = "True or False" if type(expected) is bool else kind_of(expected)
    if got is None and not where:
        return CheckCode.NO_RETURN.found(expected=wanted)
    types = {type(got), type(expected)}
    is_nesting = where and list in types and not types.isdisjoint(NUMBERS)
    code = CheckCode.WRONG_NESTING if is_nesting else CheckCode.WRONG_TYPE
    return code.found(at=location(where), expected=wanted, got=kind_of(got))


def _near(got: Any, expected: Any, rel: float, abs_: float) -> bool:
    try:
        return bool(abs(got - expected) <= max(rel * abs(expected), abs_) < math.inf)
    except OverflowError:
        return False


def location(where: str) -> str:
    """Words a place in a result, such as `[0]`, for a finding's `{at}`."""
    return f" at position `{where[:80]}`" if where else ""


def _membership(code: CheckCode, got: Any, expected: Any, where: str) -> Finding:
    missing, extra = sum(key not in got for key in expected), sum(key not in expected for key in got)
    return code.found(at=location(where), missing=missing, extra=extra)
