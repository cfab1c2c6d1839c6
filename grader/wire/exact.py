"""Lists the types that cross by value for a test suite, which must see each exactly as it was made.

A *fixed* value is rebuilt from its parts. A *shared* one can change, so it is kept in step on both sides.
"""

import collections
import dataclasses
import datetime
import operator
import pathlib
import re
import types
import uuid
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from grader.wire.decode import Decoder, Opaque
from grader.wire.tree import ARRAY_KINDS, Tree


class Fixed(NamedTuple):
    """How to take a value apart, and how to make it from those parts."""

    parts: Callable[[Any], Iterable[Any]]
    make: Callable[..., Any]


class Shared(NamedTuple):
    """How to take a value apart, and how to give it new parts. Without `empty`, `fill(None, parts)` makes one."""

    parts: Callable[[Any], Iterable[Any]]
    fill: Callable[[Any, list[Any]], Any]
    empty: Callable[[], Any] | None = None


def type_name(kind: type) -> str:
    """Returns a type's name, with its library's top-level module, since libraries move their types about."""
    return f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}"


def _by_fields(kind: Any, *names: str) -> Fixed:
    return Fixed(lambda value: [getattr(value, name) for name in names], kind)


def _zone(key: str) -> Any:
    import zoneinfo

    return zoneinfo.ZoneInfo(key)


def _array_parts(array: Any) -> list[Any]:
    if array.dtype.kind in ARRAY_KINDS:
        return [array.dtype.str, array.shape, array.tobytes()]
    return ["O", array.shape, *array.ravel().tolist()]


def _array(dtype: str, shape: tuple[int, ...], *data: Any) -> Any:
    if dtype == "O":
        return np.fromiter(data, object, len(data)).reshape(shape)
    return Decoder(Opaque).decode(Tree(["array", dtype, list(shape), data[0]]))


def _fill_array(array: Any, parts: list[Any]) -> Any:
    new = _array(*parts)
    if array is None or (array.shape, array.dtype) != (new.shape, new.dtype):
        return new
    if array.flags.writeable:
        array[...] = new
    return array


def _pairs(mapping: Any) -> list[Any]:
    return [part for pair in mapping.items() for part in pair]


def _as_dict(parts: Any) -> dict[Any, Any]:
    return dict(zip(parts[::2], parts[1::2], strict=True))


def _refill(add: Callable[[Any, list[Any]], object]) -> Callable[[Any, list[Any]], Any]:
    def fill(container: Any, parts: list[Any]) -> Any:
        container.clear()
        add(container, parts)
        return container

    return fill


def _fill_deque(deque: Any, parts: list[Any]) -> Any:
    deque.__init__(parts[1:], parts[0])
    return deque


def _add_defaults(mapping: Any, parts: list[Any]) -> None:
    mapping.default_factory = parts[0]
    mapping.update(_as_dict(parts[1:]))


def _fields(instance: Any) -> list[Any]:
    slots = [name for base in type(instance).__mro__ for name in getattr(base, "__slots__", ())]
    names = (name for name in (*slots, *getattr(instance, "__dict__", ())) if not name.startswith("__"))
    return [part for name in names if hasattr(instance, name) for part in (name, getattr(instance, name))]


def _fill_fields(instance: Any, parts: list[Any]) -> Any:
    getattr(instance, "__dict__", {}).clear()
    for name, value in _as_dict(parts).items():
        if name.startswith("__") or callable(getattr(type(instance), name, None)):  # a field may not hide a method
            raise ValueError("not a field")
        object.__setattr__(instance, name, value)
    return instance


def _fill_generator(generator: Any, parts: list[Any]) -> Any:
    generator = generator or np.random.default_rng(0)
    state = {"state": {"state": parts[0], "inc": parts[1]}, "has_uint32": parts[2], "uinteger": parts[3]}
    generator.bit_generator.state = generator.bit_generator.state | state
    return generator


def _generator_parts(generator: Any) -> list[Any]:
    state = generator.bit_generator.state
    return [state["state"]["state"], state["state"]["inc"], state["has_uint32"], state["uinteger"]]


def instances_of(kind: Any) -> Shared:
    """Returns how the objects of a class that both sides have are shared: by their attributes."""
    return Shared(_fields, _fill_fields, lambda: object.__new__(kind))


_FIELD_KINDS = {name: name for name in ("_FIELD", "_FIELD_CLASSVAR", "_FIELD_INITVAR")}  # any other is a KeyError
_TIME = ("hour", "minute", "second", "microsecond", "tzinfo")
_PATH = Fixed(lambda path: [str(path)], pathlib.Path)
_fill_mapping = _refill(lambda mapping, parts: mapping.update(_as_dict(parts)))
FIXED: dict[str, Fixed] = {
    "builtins.tuple": Fixed(iter, lambda *items: items),
    "builtins.frozenset": Fixed(iter, lambda *items: frozenset(items)),
    "builtins.int": Fixed(lambda number: [hex(number)], lambda digits: int(digits, 16)),
    "builtins.complex": _by_fields(complex, "real", "imag"),
    "builtins.range": _by_fields(range, "start", "stop", "step"),
    "builtins.slice": _by_fields(slice, "start", "stop", "step"),
    "builtins.ellipsis": Fixed(lambda _: (), lambda: ...),
    "builtins.NotImplementedType": Fixed(lambda _: (), lambda: NotImplemented),
    "builtins.dict_keys": Fixed(iter, lambda *keys: dict.fromkeys(keys).keys()),
    "builtins.dict_values": Fixed(iter, lambda *values: dict(enumerate(values)).values()),
    "builtins.dict_items": Fixed(iter, lambda *items: dict(items).items()),
    "builtins.mappingproxy": Fixed(_pairs, lambda *parts: types.MappingProxyType(_as_dict(parts))),
    "fractions.Fraction": _by_fields(lambda *parts: Fraction(*map(operator.index, parts)), "numerator", "denominator"),
    "decimal.Decimal": Fixed(lambda number: [str(number)], Decimal),
    "datetime.date": _by_fields(datetime.date, "year", "month", "day"),
    "datetime.time": _by_fields(datetime.time, *_TIME),
    "datetime.datetime": _by_fields(datetime.datetime, "year", "month", "day", *_TIME),
    "datetime.timedelta": _by_fields(datetime.timedelta, "days", "seconds", "microseconds"),
    "datetime.timezone": Fixed(lambda zone: [zone.utcoffset(None)], datetime.timezone),
    "zoneinfo.ZoneInfo": _by_fields(_zone, "key"),
    "pathlib.PosixPath": _PATH,
    "pathlib.WindowsPath": _PATH,
    "_pytest.LocalPath": _PATH,
    "dataclasses._FIELD_BASE": _by_fields(lambda name: vars(dataclasses)[_FIELD_KINDS[name]], "name"),
    "dataclasses._MISSING_TYPE": Fixed(lambda _: (), lambda: dataclasses.MISSING),
    "re.Pattern": _by_fields(re.compile, "pattern", "flags"),
    "uuid.UUID": _by_fields(uuid.UUID, "hex"),
    "numpy.generic": Fixed(lambda number: _array_parts(np.asarray(number)), lambda *parts: _array(*parts)[()]),
    "numpy.dtype": _by_fields(lambda text: np.dtype(str(text)), "str"),
}
SHARED: dict[str, Shared] = {
    "builtins.list": Shared(iter, _refill(list.extend), list),
    "builtins.set": Shared(iter, _refill(set.update), set),
    "builtins.dict": Shared(_pairs, _fill_mapping, dict),
    "builtins.bytearray": Shared(lambda data: [bytes(data)], _refill(lambda to, parts: to.extend(*parts)), bytearray),
    "collections.OrderedDict": Shared(_pairs, _fill_mapping, collections.OrderedDict),
    "collections.Counter": Shared(_pairs, _fill_mapping, collections.Counter),
    "collections.defaultdict": Shared(
        lambda mapping: [mapping.default_factory, *_pairs(mapping)], _refill(_add_defaults), collections.defaultdict
    ),
    "collections.deque": Shared(lambda deque: [deque.maxlen, *deque], _fill_deque, collections.deque),
    "types.SimpleNamespace": Shared(_fields, _fill_fields, types.SimpleNamespace),
    "numpy.ndarray": Shared(_array_parts, _fill_array),
    "numpy.Generator": Shared(_generator_parts, _fill_generator),
}
# The classes that either side may name. Calling one of them does no harm.
PLAIN_TYPES: dict[str, type] = {
    type_name(kind): kind
    for kind in (
        *(object, type(None), bool, int, float, complex, str, bytes, bytearray, range, slice),
        *(tuple, list, dict, set, frozenset, Fraction, Decimal, datetime.date, datetime.datetime, datetime.timedelta),
        *(collections.OrderedDict, collections.Counter, collections.defaultdict, collections.deque),
        *(np.float64, np.float32, np.int64, np.int32, np.bool_),
    )
}


def form_of(value: Any) -> str:
    """Returns the name under which a value's type is listed here, if it is."""
    name = type_name(type(value))
    if name.startswith("numpy."):
        if name == "numpy.Generator" and type(value.bit_generator).__name__ != "PCG64":
            return ""
        return (
            "numpy.generic" if isinstance(value, np.generic) else "numpy.dtype" if isinstance(value, np.dtype) else name
        )
    return name
