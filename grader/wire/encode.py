"""Writes values as trees. `decode` goes the other way."""

import array
import collections
import datetime
import enum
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

from grader.wire.plots import Plot, plot_fields
from grader.wire.run import Run
from grader.wire.sparse import is_sparse, sparse_items
from grader.wire.tree import ARRAY_KINDS, MAX_DEPTH, MAX_INT_BYTES, PACKED, Handle, Lent, Record, Tree, builtin_named

ITEM_BYTES = 9  # the most that MessagePack takes for a number
LEAST_PACKED = 500  # numbers in a list; each takes four times the memory if it is not packed
_LISTED: Any = (range, collections.deque, array.array, MappingView, types.GeneratorType)
_ITERATORS = ("builtins", "itertools")
_AS_THEY_ARE = {type(None), bool, float}
_CASTS: dict[type, type] = {np.float64: float, np.int64: int, np.bool_: bool}
_NARROWED: dict[type, type] = {np.longdouble: float, np.clongdouble: complex}  # their width differs by machine
_USUAL_DTYPES = {dtype: dtype.str for dtype in map(np.dtype, ("float64", "int64", "bool"))}


class PastBudget(Exception):
    """A value is past the size limit, nested too deeply, or contains itself."""


@dataclass(frozen=True)
class Encoded:
    """A part of a value that is already a tree."""

    tree: Tree


class Encoder:
    """Writes values as trees, until its budget of bytes is spent.

    `refer` is given each object that is not plain data, and says what stands for it. `support` names the public
    support modules, whose classes both sides have. Arguments keep a few types that results need not: named tuples,
    random generators and built-in functions.
    """

    def __init__(
        self,
        refer: Callable[[object], Handle | Lent | Encoded],
        support: Collection[str],
        byte_budget: float = math.inf,
        *,
        for_arguments: bool = False,
    ) -> None:
        self.refer, self.support, self.byte_budget, self.for_arguments = refer, support, byte_budget, for_arguments

    def encode(self, value: object) -> Tree:
        """Returns the tree of a value, or raises PastBudget."""
        return Tree(self.tree(value, 0))

    def tree(self, value: Any, depth: int) -> Any:
        """Encodes any value. This runs on every reply, so the commonest types come first."""
        kind = type(value)
        if kind in _CASTS:
            return _CASTS[kind](value)
        if kind in _AS_THEY_ARE or (kind is int and -(2**63) <= value < 2**63):
            return value
        if depth > MAX_DEPTH:
            raise PastBudget
        if kind is tuple or kind is list:
            return (len(value) >= LEAST_PACKED and self.packed(value)) or self.tagged(kind.__name__, value, depth)
        if kind is np.ndarray:
            return self.array(value, depth)
        if isinstance(value, np.generic):
            return self.tree(_NARROWED[kind](value) if kind in _NARROWED else in_microseconds(value).item(), depth)
        return self.uncommon(value, depth)

    def spend(self, size: int) -> None:
        if size > self.byte_budget:
            raise PastBudget
        self.byte_budget -= size

    def tagged(self, tag: str, items: Collection[Any], depth: int) -> Any:
        """Encodes a container as its tag and its items."""
        self.spend(ITEM_BYTES * len(items) + 12)
        if len(items) > 16 and set(map(type, items)) <= _AS_THEY_ARE:
            return [tag, *items]
        tree = [tag]
        for item in items:
            kind = type(item)
            tree.append(item if kind is float or (kind is int and 0 <= item < 2**30) else self.tree(item, depth + 1))
        return tree

    def packed(self, items: list[Any] | tuple[Any, ...]) -> Any:
        """Encodes a sequence that is all finite floats or all 64-bit ints, and returns None for any other."""
        if ITEM_BYTES * len(items) > self.byte_budget or (kinds := set(map(type, items))) not in ({float}, {int}):
            return None
        if kinds == {int}:
            bits = max(max(items), ~min(items)).bit_length()
            spelling = next((f"<i{size}" for size in (1, 2, 4, 8) if bits < 8 * size), "")
        else:
            spelling = "<f8" if math.isfinite(sum(items)) else ""
        if not spelling:
            return None
        self.spend(ITEM_BYTES * len(items) + 12)
        return [PACKED, type(items).__name__, spelling, np.array(items, spelling).tobytes()]

    def array(self, value: Any, depth: int) -> Any:
        spelling = _USUAL_DTYPES.get(value.dtype)
        if spelling is None and value.dtype.kind not in ARRAY_KINDS:
            self.spend(value.size)
            return [*self.tagged("objects", value.ravel().tolist(), depth), value.shape]
        self.spend(value.nbytes + 32)
        if spelling is None:
            value = value.astype(_NARROWED.get(value.dtype.type, value.dtype), copy=False)
        return ["array", spelling or value.dtype.str, value.shape, value.tobytes()]

    def uncommon(self, value: Any, depth: int) -> Any:
        """Encodes all but numbers, lists, tuples and arrays of exactly the usual types."""
        pandas = sys.modules.get("pandas")
        if type(value) is Encoded:
            return value.tree
        if type(value) is Handle:
            return ["handle", value.number, value.type_name]
        if type(value) is Lent:
            return ["lent", value.number, value.type_name, *([value.name, value.doc] if value.name else [])]
        if type(value) is Plot:
            return ["plot", self.tree(plot_fields(value), depth + 1)]
        if type(value) is Run:
            events = [part for event in value.events for part in event]
            return self.tagged("run", (events, value.status, value.files, value.value, value.plots), depth)
        if isinstance(value, Record):
            return ["public", value.module, value.name, self.tree(value.fields, depth + 1)]
        # The type of a named tuple matters to the function that gets it, but not in an answer.
        if (self.for_arguments or not isinstance(value, tuple)) and (public := self.from_support(value, depth)):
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
        if isinstance(value, set | frozenset) and not set(map(type, value)) <= {int, float}:
            # Their own order differs from one process to the next, and a lock must not.
            tag, *members = self.tagged("set" if isinstance(value, set) else "frozenset", value, depth)
            return [tag, *sorted(members, key=repr)]
        for base in (tuple, list, set, frozenset):
            if isinstance(value, base):
                return self.tagged(base.__name__, value, depth)
        if isinstance(value, dict | types.MappingProxyType | collections.ChainMap | collections.UserDict):
            return self.tagged("dict", [part for pair in value.items() for part in pair], depth)
        if isinstance(value, _LISTED) or (isinstance(value, Iterator) and type(value).__module__ in _ITERATORS):
            too_many = int(min(self.byte_budget, 2**40)) // ITEM_BYTES + 1
            return self.tagged("list", list(itertools.islice(value, too_many)), depth)
        if pandas and (tree := self.from_pandas(pandas, value, depth)) is not NotImplemented:
            return tree
        if is_sparse(value):
            return self.tagged("sparse", sparse_items(value), depth)
        if isinstance(value, datetime.timedelta):
            return ["timedelta", value.days, value.seconds, value.microseconds]
        if isinstance(value, datetime.date):
            return ["datetime" if isinstance(value, datetime.datetime) else "date", value.isoformat()]
        if self.for_arguments and type(value).__name__ == "Generator" and isinstance(value, np.random.Generator):
            bits: Any = value.bit_generator
            return self.tagged("rng", (bits.seed_seq.entropy, bits.state), depth)
        if self.for_arguments and callable(value) and (name := _builtin_name(value)):
            return ["builtin", name]
        return self.uncommon(self.refer(value), depth)

    def number(self, value: Any) -> Any:
        if isinstance(value, numbers.Integral):
            whole = int(value)
            size = whole.bit_length() // 8 + 1
            if size > MAX_INT_BYTES:
                raise PastBudget
            self.spend(size)
            return whole if size <= 8 else ["int", whole.to_bytes(size, "big", signed=True)]
        if isinstance(value, Fraction) and max(abs(value.numerator), value.denominator).bit_length() < 2**12:
            return ["fraction", self.tree(value.numerator, 0), self.tree(value.denominator, 0)]
        if isinstance(value, Decimal):
            self.spend(len(str(value)))
            return ["decimal", str(value)]
        if isinstance(value, numbers.Real) or not isinstance(value, numbers.Complex):
            return float(value)
        return ["complex", float(value.real), float(value.imag)]

    def from_support(self, value: Any, depth: int) -> Any:
        """Encodes a class, function or instance from a support module, and returns None for anything else."""
        if isinstance(value, type | types.FunctionType):
            named = value.__module__ in self.support and "<" not in value.__qualname__
            return ["public", value.__module__, value.__qualname__, None] if named else None
        kind = type(value)
        if kind.__module__ not in self.support:
            return None
        if isinstance(value, enum.Enum):
            return ["public", kind.__module__, f"{kind.__qualname__}.{value.name}", None]
        slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
        names = [*getattr(value, "_fields", ()), *slots, *getattr(value, "__dict__", ())]
        fields = {name: getattr(value, name) for name in names if not name.startswith("__")}
        return ["public", kind.__module__, kind.__qualname__, self.tree(fields, depth + 1)]

    def from_pandas(self, pandas: Any, value: Any, depth: int) -> Any:
        """Encodes a value of one of pandas' types, and returns NotImplemented for anything else."""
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
    """Rounds NumPy's times to microseconds, since it lists those in any finer unit as bare integers."""
    fine = value.dtype.kind in "Mm" and np.datetime_data(value.dtype)[0] in ("ns", "ps", "fs", "as")
    return value.astype(f"{value.dtype.kind}8[us]") if fine else value


def _builtin_name(function: Any) -> str:
    """Returns a name such as `abs`, `str.lower` or `math.sin`, or "" if the function is not built in."""
    name = getattr(function, "__qualname__", "").replace("<", "")
    return next((path for path in (name, f"math.{name}") if builtin_named(path) is function), "")
