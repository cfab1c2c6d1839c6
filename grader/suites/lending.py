"""Decides what a student's code may do with the things that a test hands it, and does that."""

import copy
import dataclasses
import enum
import inspect
import io
import logging
import random
import sys
import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

import numpy as np

from grader.suites.allowance import Allowance
from grader.wire.mirrors import SPECIAL_METHODS, call_special, is_mirror

_OPEN_TO_ALL = (io.IOBase, random.Random, np.random.RandomState)  # their public methods lead nowhere else
_MOCKS_OWN = frozenset(dir(mock.MagicMock())) | frozenset(dir(mock.AsyncMock))
_LABELS = ("__name__", "__qualname__")


class Lending:
    """Serves a student's requests. `is_authored` says whether a module is one of the course's tests or helpers."""

    def __init__(self, allowance: Allowance, is_authored: Callable[[str], bool]) -> None:
        self.allowance, self.is_authored = allowance, is_authored
        self.copies: dict[int, Any] = {}  # that the student's code has made of the test's objects, by identity

    def serve(self, action: str, target: Any, *operands: Any) -> Any:
        match action, operands:
            case "call", (tuple(args), tuple(keywords)) if self.may_call(target):
                return target(*args, **dict(keywords))
            case "getattr", ("__dict__",) if self.is_tests_own(target):
                return {name: value for name, value in target.__dict__.items() if self.may_read(target, name)}
            case "getattr", (str(name),) if self.may_read(target, name):
                return getattr(target, name)
            case "setattr", (str(name), value) if self.may_write(target, name):
                return setattr(target, name, value)
            case "getattr" | "setattr" | "delattr", (str(name), *_):
                raise AttributeError(f"this object is the test's, and its attribute {name!r} cannot be used")
            case "stdin", (int() | None,) if target in ("read", "readline"):
                return getattr(sys.stdin, target)(-1 if operands[0] is None else operands[0])
            case "warn", () if issubclass(type(target), Warning):
                return warnings.warn(target, stacklevel=1)
            case "log", (int(level), str(text), bool(has_own_level)) if type(target) is str:
                logger = logging.getLogger(None if target == "root" else target)
                if has_own_level or logger.isEnabledFor(level):
                    logger.handle(logger.makeRecord(target, level, "", 0, text, (), None))
                return None
            case "copy" | "deepcopy", ():
                return self.copy_of(target, action == "deepcopy") if self.is_tests_own(target) else target
            case _ if action in SPECIAL_METHODS - {"__call__"} and not isinstance(target, type):
                return call_special(action, target, *operands)
        raise TypeError("this object is the test's, and cannot be used in that way")

    def is_tests_own(self, target: Any) -> bool:
        """Says whether something is an object of a class that the tests define."""
        is_special = isinstance(target, type | mock.NonCallableMock) or is_mirror(target)
        return not is_special and self.is_authored(type(target).__module__)

    def copy_of(self, target: Any, is_deep: bool) -> Any:
        memo: dict[int, Any] = {}
        made = copy.deepcopy(target, memo) if is_deep else copy.copy(target)
        new = (each for each in (made, *memo.values()) if each is not target and self.is_tests_own(each))
        self.copies.update((id(each), each) for each in new)
        return made

    def may_call(self, target: Any) -> bool:
        """A library's class, such as that of an open file, could make an object that the test never handed over."""
        return not isinstance(target, type) or self.is_authored(target.__module__)

    def may_read(self, target: Any, name: str) -> bool:
        if name in _LABELS:
            return True
        if name.startswith("__"):
            return False
        if isinstance(target, mock.NonCallableMock):
            return name not in _MOCKS_OWN and not name.startswith(("_", "assert"))
        kind = target if isinstance(target, type) else type(target)
        home = next((base for base in kind.__mro__ if name in vars(base)), None)
        is_method = home is not None and inspect.isroutine(vars(home)[name])
        if not name.startswith("_") and (
            (is_method and home and (self.is_authored(home.__module__) or isinstance(target, _OPEN_TO_ALL)))
            or name in getattr(kind, "_fields", ())
            or (issubclass(kind, enum.Enum) and name in ("name", "value", *kind.__members__))
            or (
                dataclasses.is_dataclass(kind)
                and name in kind.__dataclass_fields__
                and self.is_authored(kind.__module__)
            )
        ):
            return True
        return self.allowance.permits(f"reads {kind.__name__}.{name}")

    def may_write(self, target: Any, name: str) -> bool:
        if name.startswith("__") or isinstance(target, type) or name in _MOCKS_OWN:
            return False
        if id(target) in self.copies and self.may_read(target, name):
            return True
        return self.allowance.permits(f"writes {type(target).__name__}.{name}")
