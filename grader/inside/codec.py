"""Values to trees of plain data, and back.

A tree is None, a bool, a 64-bit int, a float, a str, bytes, or a list that starts with a tag. MessagePack carries
exactly that without loss. Building a value from a tree runs none of the sender's code.
"""

import array
import builtins
import collections
import datetime
import enum
import functools
import itertools
import math
import numbers
import sys
import types
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, MappingView
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

Tree = Any
MAX_DEPTH = 100
MAX_INT_BYTES = 2**15  # arithmetic on longer integers is quadratic
ARRAY_KINDS = "biufcUSMm"
_LISTED: Any = (range, collections.deque, array.array, MappingView, types.GeneratorType)
_ITERATORS = ("builtins", "itertools")
_AS_THEY_ARE = {type(None), bool, float}
_CASTS: dict[type, type] = {np.float64: float, np.int64: int, np.bool_: bool}
_NARROWED: dict[type, type] = {np.longdouble: float, np.clongdouble: complex}  # their width differs by machine
_USUAL_DTYPES = {dtype: dtype.str for dtype in map(np.dtype, ("float64", "int64", "bool"))}


class TooLarge(Exception):
    """A value is past the size limit, nested too deeply, or contains itself."""


class Malformed(Exception):
    """No value flattens to this tree."""


@dataclass(frozen=True)
class Handle:
    """An object that stays where it was made."""

    number: int
    type_name: str


@dataclass(eq=True)
class Record:
    """What the judge sees of a class, function or instance from a public support file."""

    module: str
    name: str
    fields: dict[str, Any] | None

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("fields") or {}
        if name not in fields:
            raise AttributeError(name)
        return fields[name]


class Flattener:
    """`keep` turns whatever is not plain into a handle. `room` is the number of bytes left, roughly."""

    def __init__(self, keep: Callable[[Any], Handle], public: Collection[str], room: float, argument: bool) -> None:
        self.keep, self.public, self.room, self.argument = keep, public, room, argument

    def tree(self, value: Any, depth: int = 0) -> Tree:
        """This runs on every reply, so the commonest types come first."""
        kind = type(value)
        if kind in _CASTS:
            return _CASTS[kind](value)
        if kind in _AS_THEY_ARE or (kind is int and -(2**63) <= value < 2**63):
            return value
        if depth > MAX_DEPTH:
            raise TooLarge
        if kind is tuple or kind is list:
            return self.tagged(kind.__name__, value, depth)
        if kind is np.ndarray:
            return self.array(value, depth)
        if isinstance(value, np.generic):
            return self.tree(_NARROWED[kind](value) if kind in _NARROWED else in_microseconds(value).item())
        return self.uncommon(value, depth)

    def spend(self, size: int) -> None:
        if size > self.room:
            raise TooLarge
        self.room -= size

    def tagged(self, tag: str, items: Collection[Any], depth: int) -> Tree:
        self.spend(9 * len(items) + 12)
        tree = [tag]
        for item in items:
            kind = type(item)
            tree.append(item if kind is float or (kind is int and 0 <= item < 2**30) else self.tree(item, depth + 1))
        return tree

    def array(self, value: Any, depth: int) -> Tree:
        spelling = _USUAL_DTYPES.get(value.dtype)
        if spelling is None and value.dtype.kind not in ARRAY_KINDS:
            self.spend(value.size)
            return [*self.tagged("objects", value.ravel().tolist(), depth), value.shape]
        self.spend(value.nbytes + 32)
        if spelling is None:
            value = value.astype(_NARROWED.get(value.dtype.type, value.dtype), copy=False)
        return ["array", spelling or value.dtype.str, value.shape, value.tobytes()]

    def uncommon(self, value: Any, depth: int) -> Tree:
        pandas = sys.modules.get("pandas")
        if type(value) is Handle:
            return ["handle", value.number, value.type_name]
        if isinstance(value, Record):
            return ["public", value.module, value.name, self.tree(value.fields, depth + 1)]
        # The type of a named tuple matters to the function that gets it, but not in an answer.
        if (self.argument or not isinstance(value, tuple)) and (public := self.from_support(value, depth)):
            return public
        if isinstance(value, str):
            data = str.encode(value, errors="surrogatepass")
            self.spend(len(data))
            return data.decode() if data.isascii() else ["text", data]
        if isinstance(value, bytes | bytearray):
            self.spend(len(value))
            return bytes(value)
        if isinstance(value, numbers.Number):
            return self.number(value)
        if isinstance(value, np.ndarray):
            return self.array(np.asarray(value), depth)
        for base in (tuple, list, set, frozenset):
            if isinstance(value, base):
                return self.tagged(base.__name__, value, depth)
        if isinstance(value, dict | types.MappingProxyType | collections.ChainMap | collections.UserDict):
            return self.tagged("dict", [part for pair in value.items() for part in pair], depth)
        if isinstance(value, _LISTED) or (isinstance(value, Iterator) and type(value).__module__ in _ITERATORS):
            return self.tagged("list", list(itertools.islice(value, int(min(self.room, 2**40)) // 9 + 1)), depth)
        if pandas and (tree := self.from_pandas(pandas, value, depth)) is not NotImplemented:
            return tree
        if isinstance(value, datetime.timedelta):
            return ["timedelta", value.days, value.seconds, value.microseconds]
        if isinstance(value, datetime.date):
            return ["datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat()]
        if self.argument and type(value).__name__ == "Generator" and isinstance(value, np.random.Generator):
            bits: Any = value.bit_generator
            return self.tagged("rng", (bits.seed_seq.entropy, bits.state), depth)
        if self.argument and callable(value) and (name := _builtin_name(value)):
            return ["builtin", name]
        return self.uncommon(self.keep(value), depth)

    def number(self, value: Any) -> Tree:
        if isinstance(value, numbers.Integral):
            whole = int(value)
            size = whole.bit_length() // 8 + 1
            if size > MAX_INT_BYTES:
                raise TooLarge
            self.spend(size)
            return whole if size <= 8 else ["int", whole.to_bytes(size, "big", signed=True)]
        if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator).bit_length() < 2**12:
            return ["fraction", self.tree(value.numerator), self.tree(value.denominator)]
        if isinstance(value, Decimal):
            self.spend(len(str(value)))
            return ["decimal", str(value)]
        if isinstance(value, numbers.Real) or not isinstance(value, numbers.Complex):
            return float(value)
        return ["complex", float(value.real), float(value.imag)]

    def from_support(self, value: Any, depth: int) -> Tree:
        if isinstance(value, type | types.FunctionType):
            named = value.__module__ in self.public and "<" not in value.__qualname__
            return ["public", value.__module__, value.__qualname__, None] if named else None
        kind = type(value)
        if kind.__module__ not in self.public:
            return None
        if isinstance(value, enum.Enum):
            return ["public", kind.__module__, f"{kind.__qualname__}.{value.name}", None]
        slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
        names = [*getattr(value, "_fields", ()), *slots, *getattr(value, "__dict__", ())]
        fields = {name: getattr(value, name) for name in names if not name.startswith("__")}
        return ["public", kind.__module__, kind.__qualname__, self.tree(fields, depth + 1)]

    def from_pandas(self, pandas: Any, value: Any, depth: int) -> Tree:
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return self.tree(value.tolist(), depth)
        if isinstance(value, pandas.Period | pandas.Interval):
            return str(value)
        if isinstance(value, pandas.Series):
            return self.tagged("series", (value.name, value.index, list(value.index.names), value.to_numpy()), depth)
        if isinstance(value, pandas.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            return self.tagged("frame", (value.columns, value.index, list(value.index.names), columns), depth)
        return NotImplemented


def in_microseconds(value: Any) -> Any:
    """NumPy lists times in any finer unit as bare integers."""
    fine = value.dtype.kind in "Mm" and np.datetime_data(value.dtype)[0] in ("ns", "ps", "fs", "as")
    return value.astype(f"{value.dtype.kind}8[us]") if fine else value


def _builtin_name(function: Any) -> str:
    """Such as `abs`, `str.lower` or `math.sin`."""
    name = getattr(function, "__qualname__", "").replace("<", "")
    return next((path for path in (name, f"math.{name}") if _builtin(path) is function), "")


def _builtin(path: str) -> Any:
    first, *rest = path.split(".")
    return functools.reduce(
        lambda owner, name: getattr(owner, name, None), rest, {"math": math, **vars(builtins)}.get(first)
    )


class Builder:
    """`module` finds public support modules; without it their objects are built as inert records."""

    def __init__(self, handle: Callable[[Handle], Any], module: Callable[[str], Any] | None = None) -> None:
        self.handle, self.module = handle, module

    def __call__(self, tree: Tree) -> Any:
        try:
            return self.build(tree, 0)
        except MemoryError:
            raise
        except Exception as error:  # NumPy and pandas refuse wrong parts in many ways
            raise Malformed(str(error)) from error

    def build(self, tree: Tree, depth: int) -> Any:
        if type(tree) is not list:
            if type(tree) not in _SCALARS:
                raise Malformed("not a tree")
            return tree
        if depth > MAX_DEPTH + 2:
            raise Malformed("nested too deeply")
        tag, *rest = tree
        if tag == "array":
            return _array(*rest)
        if tag == "objects":
            shape = _shape(rest.pop(), len(rest))
            return np.fromiter((self.build(item, depth + 1) for item in rest), object, len(rest)).reshape(shape)
        items: list[Any] = [item if type(item) is float else self.build(item, depth + 1) for item in rest]
        if tag == "handle":
            return self.handle(Handle(int(items[0]), _text(items[1])))
        if tag == "public":
            return self.public(_text(items[0]), _text(items[1]), items[2])
        if tag == "builtin" and self.module:
            return _builtin(items[0])
        if tag == "rng" and self.module:
            rng = np.random.default_rng(items[0])
            rng.bit_generator.state = items[1]
            return rng
        return _MAKERS[tag](items)

    def public(self, module: str, name: str, fields: dict[str, Any] | None) -> Any:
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


def _array(dtype_text: str, sides: list[int], data: bytes) -> Any:
    dtype, shape = np.dtype(_text(dtype_text)[:12].partition(",")[0]), _shape(sides, len(data))
    if dtype.kind not in ARRAY_KINDS:
        raise Malformed("not an array")
    if dtype.kind == "U":
        data.decode("utf-32-be" if dtype.byteorder == ">" else "utf-32-le", "surrogatepass")
    return np.frombuffer(data, dtype).reshape(shape).copy()


def _spread(keys: list[Any]) -> list[Any]:
    """Filling a set or dict with keys of one hash takes quadratic time."""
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
    frame.columns = list(names)
    return frame


_SCALARS = {type(None), bool, int, float, str, bytes}
_MAKERS: Mapping[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": lambda items: set(_spread(items)),
    "frozenset": lambda items: frozenset(_spread(items)),
    "dict": lambda items: dict(zip(_spread(items[::2]), items[1::2], strict=True)),
    "text": lambda items: items[0].decode(errors="surrogatepass"),
    "int": _integer,
    "fraction": _fraction,
    "decimal": lambda items: Decimal(_text(items[0])),
    "complex": lambda items: complex(*items),
    "date": lambda items: datetime.date.fromisoformat(items[0]),
    "datetime": lambda items: datetime.datetime.fromisoformat(items[0]),
    "timedelta": lambda items: datetime.timedelta(*items),
    "series": _series,
    "frame": _frame,
}
