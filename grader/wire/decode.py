"""Builds values from trees. This runs none of the sender's code, and refuses what would cost much."""

import collections
import datetime
import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from types import FunctionType
from typing import Any

import msgspec
import numpy as np

from grader.wire.calls import Reply, parse_replies, trees_in
from grader.wire.plots import plot_from
from grader.wire.run import run_from
from grader.wire.sparse import sparse_from
from grader.wire.tree import (
    ARRAY_KINDS,
    CASE_TREE,
    MAX_DEPTH,
    MAX_INT_BYTES,
    PACKED,
    Handle,
    Lent,
    Record,
    Tree,
    builtin_named,
)

LARGE_ARRAY_BYTES = 2**18
# What reading forged MessagePack can raise.
UNDECODABLE = (msgspec.DecodeError, OverflowError, RecursionError, TypeError, ValueError)


class Malformed(Exception):
    """These bytes or this tree could not have come from an honest sender."""


class Decoder:
    """Builds values from trees.

    `resolve` says what stands for an object that stayed behind. `module` finds a support module by name, and is given
    only for trusted trees: without it, objects from those modules are built as inert records.
    """

    def __init__(self, resolve: Callable[[Handle | Lent], Any], module: Callable[[str], Any] | None = None) -> None:
        self.resolve, self.module = resolve, module

    def decode(self, tree: Tree) -> Any:
        """Returns the value of a tree, or raises Malformed."""
        try:
            return self.build(tree, 0)
        except MemoryError:
            raise
        except Exception as error:  # NumPy and pandas refuse wrong parts in many ways
            raise Malformed(str(error)) from error

    def build(self, tree: Any, depth: int) -> Any:
        if type(tree) is not list:
            if type(tree) not in _SCALARS:
                raise Malformed("not a tree")
            return tree
        if depth > MAX_DEPTH + 2:
            raise Malformed("nested too deeply")
        tag, *rest = tree
        if tag == "array":
            return _array_view(*rest).copy()
        if tag == "objects":
            shape = _shape(rest.pop(), len(rest))
            return np.fromiter((self.build(item, depth + 1) for item in rest), object, len(rest)).reshape(shape)
        items = rest if set(map(type, rest)) <= _SCALARS else [self.build(item, depth + 1) for item in rest]
        if tag == "handle":
            return self.resolve(Handle(int(items[0]), _text(items[1])))
        if tag == "lent":
            return self.resolve(Lent(int(items[0]), _text(items[1]), *items[2:]))
        if tag == "public":
            return self.from_support(_text(items[0]), _text(items[1]), items[2])
        if tag == "builtin" and self.module:
            return builtin_named(items[0])
        if tag == "function" and self.module:
            return _function(items[0], {name: self.module(name) for name in items[1:]})
        if tag == "rng" and self.module:
            rng = np.random.default_rng(items[0])
            rng.bit_generator.state = items[1]
            return rng
        return _MAKERS[tag](items)

    def from_support(self, module: str, name: str, fields: dict[str, Any] | None) -> Any:
        """Builds a class, function or instance from a support module, without running its `__init__`."""
        if self.module is None:
            return Record(module, name, None if fields is None else {_text(key): fields[key] for key in fields})
        found = self.module(module)
        for part in name.split("."):
            found = getattr(found, part)
        if fields is None:
            return found
        if issubclass(found, tuple):
            return found(**fields)
        instance = object.__new__(found)
        for key, value in fields.items():
            object.__setattr__(instance, key, value)
        return instance


def _function(source: str, modules: dict[str, Any]) -> Any:
    """Builds a function that the course's own strategy drew. No tree that a student sent gets here."""
    scope = {"np": np, "math": math, "Fraction": Fraction, "Decimal": Decimal, "datetime": datetime} | modules
    if source.startswith("def "):
        exec(source, scope)
    function = scope[source[4:].partition("(")[0]] if source.startswith("def ") else eval(source, scope)
    if isinstance(function, FunctionType):
        vars(function)[CASE_TREE] = ["function", source, *modules]
    return function


def _text(value: Any) -> str:
    if type(value) is not str:
        raise Malformed("not text")
    return value


def _shape(sides: Iterable[int], sent: int) -> tuple[int, ...]:
    shape = tuple(sides)
    if len(shape) > 32 or any(type(side) is not int or side < 0 for side in shape):
        raise Malformed("not a shape")
    # Shapes such as (10**9, 0) take no bytes to send and all memory to list.
    if math.prod(itertools.takewhile(bool, shape)) * len(shape) > 4 * sent + 4096:
        raise Malformed("too many rows")
    return shape


def _array_view(dtype_text: str, sides: list[int], data: bytes) -> Any:
    dtype, shape = np.dtype(_text(dtype_text)[:12].partition(",")[0]), _shape(sides, len(data))
    if dtype.kind not in ARRAY_KINDS:
        raise Malformed("not an array")
    if dtype.kind == "U":
        data.decode("utf-32-be" if dtype.byteorder == ">" else "utf-32-le", "surrogatepass")
    return np.frombuffer(data, dtype).reshape(shape)


def _unpacked(items: list[Any]) -> Any:
    kind, spelling, data = items
    if spelling not in ("<f8", "<i1", "<i2", "<i4", "<i8"):
        raise Malformed("not packed numbers")
    return {"list": list, "tuple": tuple}[kind](np.frombuffer(data, spelling).tolist())


def _without_collisions(keys: list[Any]) -> list[Any]:
    """Refuses many keys of one hash, since filling a set or dict with them takes quadratic time."""
    if len(keys) > 64 and max(collections.Counter(map(str, map(hash, keys))).values()) > 64:
        raise Malformed("colliding keys")
    return keys


def _integer(items: list[Any]) -> int:
    if type(items[0]) is not bytes or len(items[0]) > MAX_INT_BYTES:
        raise Malformed("not an integer")
    return int.from_bytes(items[0], "big", signed=True)


def _fraction(items: list[Any]) -> Fraction:
    if max(map(int.bit_length, items)) > 2**12:
        raise Malformed("too long a fraction")
    return Fraction(items[0], items[1])


def _index(labels: list[Any], levels: list[Any]) -> Any:
    import pandas

    if len(levels) > 1:
        return pandas.MultiIndex.from_tuples(labels, names=levels)
    return pandas.Index(labels, name=levels[0], tupleize_cols=False)


def _series(items: list[Any]) -> Any:
    import pandas

    name, index, levels, values = items
    if not isinstance(index, list) or not isinstance(values, np.ndarray) or values.shape != (len(index),):
        raise Malformed("not a column")
    return pandas.Series(values, index=_index(index, levels), name=name)


def _frame(items: list[Any]) -> Any:
    import pandas

    names, index, levels, columns = items
    if not isinstance(index, list) or any(np.shape(column) != (len(index),) for column in columns):
        raise Malformed("not a table")
    frame = pandas.DataFrame(dict(enumerate(columns)), index=_index(index, levels))
    frame.columns = pandas.Index(list(names))  # tuples become levels again
    return frame


_SCALARS = {type(None), bool, int, float, str, bytes}
_MAKERS: Mapping[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    PACKED: _unpacked,
    "set": lambda items: set(_without_collisions(items)),
    "frozenset": lambda items: frozenset(_without_collisions(items)),
    "dict": lambda items: dict(zip(_without_collisions(items[::2]), items[1::2], strict=True)),
    "text": lambda items: items[0].decode(errors="surrogatepass"),
    "int": _integer,
    "fraction": _fraction,
    "decimal": lambda items: Decimal(_text(items[0])),
    "complex": lambda items: complex(*items),
    "date": lambda items: datetime.date.fromisoformat(items[0]),
    "datetime": lambda items: datetime.datetime.fromisoformat(items[0]),
    "timedelta": lambda items: datetime.timedelta(*items),
    "plot": plot_from,
    "sparse": sparse_from,
    "run": run_from,
    "series": _series,
    "frame": _frame,
}


class Opaque:
    """An object that stayed in another process, of which only the name of its type is known."""

    def __init__(self, reference: Handle | Lent) -> None:
        self._type_name = reference.type_name[:60]


# For trees that are only compared or shown.
inert_value = Decoder(Opaque).decode


def outline_of(tree: Any) -> Any:
    """Returns a value of a tree's type and size, without building the items of a list or a tuple."""
    is_nested = type(tree) is list and tree[0] in ("list", "tuple")
    return inert_value(Tree([tree[0], *[None] * (len(tree) - 1)]) if is_nested else tree)


def rows_of(tree: Any) -> Any:
    """Returns the rows of a large array's sound tree, without copying them. Any other tree gives none.

    As Python's lists, numbers take four times the memory, so such an array is best read a row at a time.
    """
    if type(tree) is list and tree[0] == "array" and len(tree[2]) > 1 and len(tree[3]) > LARGE_ARRAY_BYTES:
        return _array_view(*tree[1:])
    return ()


def decode_replies(data: bytes, count: int) -> list[Reply]:
    """Reads `count` replies that student code may have forged. Raises Malformed unless all their trees are sound."""
    try:
        replies = parse_replies(data)
    except UNDECODABLE as error:
        raise Malformed(str(error)) from None
    if len(replies) != count:
        raise Malformed("the wrong number of replies")
    for reply in replies:
        for tree in trees_in(reply):
            if not isinstance(tree, float):
                inert_value(tree)
    return replies
