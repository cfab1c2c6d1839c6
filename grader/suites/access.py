"""Decides which attributes of a test's object a student's code may read and write.

What a test hands over as data is open. Anything else is open only if the reference uses it too.
"""

import argparse
import array
import collections
import csv
import dataclasses
import enum
import inspect
import io
import queue
import random
import re
import tempfile
import types
import unittest
from collections.abc import Callable, Mapping, MutableMapping, MutableSequence, MutableSet
from typing import Any
from unittest import mock

import numpy as np

from grader.suites.allowance import Allowance
from grader.wire.mirrors import is_mirror

_FILES = (io.IOBase, tempfile._TemporaryFileWrapper)
# The public members of these lead nowhere else. Those of `str` do: `format` follows any attribute.
_OPEN_TO_ALL = (
    *(*_FILES, csv.DictReader, csv.DictWriter, random.Random, np.random.RandomState, np.random.Generator),
    *(list, dict, set, collections.deque, collections.UserList, collections.UserDict, collections.ChainMap),
    *(array.array, queue.Queue, queue.SimpleQueue, re.Match, argparse.Namespace, types.SimpleNamespace),
)
_MIXINS = frozenset(base for kind in (MutableMapping, MutableSequence, MutableSet) for base in kind.__mro__[:-1])
_DESCRIBING = ("__dataclass_fields__", "__dataclass_params__", "__match_args__", "__slots__")
_DESCRIPTIONS = ("Field", "_DataclassParams")  # in `dataclasses`
_NAMED_TUPLES_OWN = ("_fields", "_field_defaults", "_asdict", "_replace", "_make")
_MOCKS_OWN = frozenset(dir(mock.MagicMock())) | frozenset(dir(mock.AsyncMock))
_SCALARS = (type(None), bool, int, float, str, bytes)
_ABSENT = object()


class Access:
    """Guards the tests' objects. `is_authored` says whether a module is one of the course's tests or helpers."""

    def __init__(self, allowance: Allowance, is_authored: Callable[[str], bool]) -> None:
        self.allowance, self.is_authored = allowance, is_authored
        self.added: dict[int, tuple[Any, set[str]]] = {}  # each object, with the names that the student's code gave it

    def is_data(self, target: Any) -> bool:
        """Says whether something is an object of the tests' own classes or of a harmless one, and holds no tests."""
        kind = type(target)
        if issubclass(kind, type | mock.NonCallableMock) or is_mirror(target) or holds_tests(kind):
            return False
        return self.is_authored(kind.__module__) or issubclass(kind, _OPEN_TO_ALL)

    def read(self, target: Any, name: str) -> Any:
        """Returns an attribute, or raises AttributeError."""
        if self.is_open(target, name):
            value = getattr(target, name)
            # `__getattr__` may be passing on the method of something that is closed.
            is_passed_on = callable(value) and self.is_data(target) and _stored(target, name) is _ABSENT
            if not (_is_judges(value) or is_passed_on) or self.permits("reads", target, name):
                return value
        elif not name.startswith("__") and self.permits("reads", target, name):
            return getattr(target, name)
        raise closed(name)

    def shows(self, target: Any, name: str, value: Any) -> bool:
        """Says whether `vars` may list an attribute that has this value."""
        is_open = self.is_open(target, name) and not _is_judges(value)
        return is_open or (not name.startswith("__") and self.permits("reads", target, name))

    def is_open(self, target: Any, name: str) -> bool:
        """Says whether an attribute may be read even if the reference does not read it."""
        kind = target if issubclass(type(target), type) else type(target)
        if name in ("__name__", "__qualname__") or name in self.added.get(id(target), (0, ()))[1]:
            return True
        if issubclass(type(target), mock.NonCallableMock):
            return name not in _MOCKS_OWN and not name.startswith(("_", "assert"))
        if kind is types.GeneratorType:
            return name in ("send", "throw", "close")
        if kind.__module__ == "dataclasses" and kind.__name__ in _DESCRIPTIONS:
            return name in kind.__slots__
        if issubclass(kind, tuple) and hasattr(kind, "_fields") and name in (*kind._fields, *_NAMED_TUPLES_OWN):
            return True
        if issubclass(kind, enum.Enum) and name in ("name", "value", *kind.__members__):
            return True
        if not (self.is_data(target) or (kind is target and self.is_authored(kind.__module__))) or holds_tests(kind):
            return False
        if name.startswith("_"):
            return name in _DESCRIBING or (dataclasses.is_dataclass(kind) and name in kind.__dataclass_fields__)
        home = next((base for base in kind.__mro__ if name in vars(base)), None)
        if home is None:
            return kind is not target
        is_harmless = kind is not target and (issubclass(kind, _OPEN_TO_ALL) or home in _MIXINS)
        return is_harmless or self.is_authored(home.__module__)

    def may_write(self, target: Any, name: str, value: Any = None) -> bool:
        """Says whether an attribute may be set or deleted. Tests rely on methods, mocks and files' names staying."""
        if name.startswith("__") or issubclass(type(target), type):
            return False
        if issubclass(type(target), mock.NonCallableMock):
            is_plain = self.is_open(target, name) and type(value) in _SCALARS
            return is_plain or (name not in _MOCKS_OWN and self.permits("writes", target, name))
        if self.is_data(target):
            old = _stored(target, name)
            if old is _ABSENT and not hasattr(type(target), "__getattr__"):
                self.added.setdefault(id(target), (target, set()))[1].add(name)
            if name in self.added.get(id(target), (0, ()))[1]:
                return True
            is_trusted = callable(old) or issubclass(type(old), mock.NonCallableMock | classmethod)
            is_trusted |= name == "name" and issubclass(type(target), _FILES)
            if not is_trusted and self.shows(target, name, old):
                return True
        return self.permits("writes", target, name)

    def note_copies(self, copies: Mapping[int, Any]) -> None:
        """Gives copies, which are listed by their originals' identities, the names that were added to those."""
        for number in self.added.keys() & copies.keys():
            self.added[id(copies[number])] = copies[number], set(self.added[number][1])

    def permits(self, verb: str, target: Any, name: str) -> bool:
        kind = target if issubclass(type(target), type) else type(target)
        return self.allowance.permits(f"{verb} {kind.__name__}.{name}")


def closed(name: str) -> AttributeError:
    return AttributeError(f"this object is the test's, and its attribute {name!r} cannot be used")


def _stored(target: Any, name: str) -> Any:
    return inspect.getattr_static(target, name, _ABSENT)


def holds_tests(kind: type) -> bool:
    """Says whether a class is one of tests, whose objects may hold expected values."""
    if issubclass(kind, unittest.TestCase):
        return True
    names = (name for base in kind.__mro__[:-1] for name in vars(base))
    return kind.__name__.startswith("Test") and any(name.startswith("test") for name in names)


def _is_judges(value: Any) -> bool:
    """Says whether a value, or the object whose method it is, is part of what runs the tests."""
    kind = type(value.__self__ if type(value) is types.MethodType else value)
    if is_mirror(kind):
        return False
    is_machinery = issubclass(kind, types.ModuleType | types.FrameType | types.CodeType | types.TracebackType)
    return is_machinery or holds_tests(kind) or str(kind.__module__).startswith(("_pytest.", "grader."))
