"""Values to trees of plain data; `builder` goes the other way.

A tree is None, a bool, a 64-bit int, a float, a str, bytes, or a list that starts with a tag. MessagePack carries
exactly that without loss.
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
from collections.abc import Callable, Collection, Iterator, MappingView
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
    return next((path for path in (name, f"math.{name}") if builtin_at(path) is function), "")


def builtin_at(path: str) -> Any:
    first, *rest = path.split(".")
    return functools.reduce(
        lambda owner, name: getattr(owner, name, None), rest, {"math": math, **vars(builtins)}.get(first)
    )
