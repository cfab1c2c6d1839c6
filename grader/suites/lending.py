"""Does what a student's code asks of the things that a test has handed it, as far as `Access` allows."""

import copy
import logging
import sys
import warnings
from collections.abc import Callable
from typing import Any
from unittest import mock

from grader.suites.access import Access, closed, holds_tests
from grader.suites.allowance import Allowance
from grader.wire.mirrors import SPECIAL_METHODS, call_special

_ABSENT = object()


class _View:
    """Stands for an object's `__dict__`: a dict of the attributes that may be read, which is kept in step with it."""

    def __init__(self, target: Any, access: Access) -> None:
        self.target, self.access = target, access
        self.shown: dict[Any, Any] = {}  # which the student's code shares
        self.known: dict[Any, Any] = {}  # as that was when the two were last in step

    def update(self) -> None:
        """Makes the allowed changes in the object, and then shows what it holds."""
        real, shown, known = vars(self.target), self.shown, self.known
        for name in known | shown:
            value = shown.get(name, _ABSENT)
            is_changed = type(name) is str and value is not known.get(name, _ABSENT)
            if is_changed and self.access.may_write(self.target, name, value):
                if value is _ABSENT:
                    real.pop(name, None)
                else:
                    real[name] = value
        self.known = {name: value for name, value in real.items() if self.access.shows(self.target, name, value)}
        shown.clear()
        shown.update(self.known)


class Lending:
    """Serves a student's requests. `is_authored` says whether a module is one of the course's tests or helpers."""

    def __init__(self, allowance: Allowance, is_authored: Callable[[str], bool]) -> None:
        self.access, self.is_authored = Access(allowance, is_authored), is_authored
        self.views: dict[int, _View] = {}  # by the object's identity
        self.memos: dict[int, dict[int, Any]] = {}  # of the student's calls of `deepcopy`, by number

    def begin(self) -> None:
        """Starts on a test."""
        self.views.clear()
        self.memos.clear()

    def update_views(self) -> None:
        for view in self.views.values():
            view.update()

    def serve(self, action: str, target: Any, *operands: Any) -> Any:
        access = self.access
        match action, operands:
            case "call", (tuple(args), tuple(keywords)) if self.may_call(target):
                return target(*args, **dict(keywords))
            case "getattr", ("__dict__",) if access.is_data(target) and hasattr(target, "__dict__"):
                return self.views.setdefault(id(target), _View(target, access)).shown
            case "getattr", (str(name),):
                return access.read(target, name)
            case "setattr", (str(name), value) if access.may_write(target, name, value):
                return setattr(target, name, value)
            case "delattr", (str(name),) if access.may_write(target, name):
                return delattr(target, name)
            case "setattr" | "delattr", (str(name), *_):
                raise closed(name)
            case "dir", ():
                return [name for name in dir(target) if access.is_open(target, name)]
            case "spec", () if issubclass(type(target), mock.NonCallableMock):
                return vars(target)["_spec_class"]
            case "stdin", (int() | None,) if target in ("read", "readline"):
                return getattr(sys.stdin, target)(-1 if operands[0] is None else operands[0])
            case "warn", () if issubclass(type(target), Warning):
                return warnings.warn(target, stacklevel=1)
            case "log", (int(level), str(text), bool(has_own_level)) if type(target) is str:
                logger = logging.getLogger(None if target == "root" else target)
                if has_own_level or logger.isEnabledFor(level):
                    logger.handle(logger.makeRecord(target, level, "", 0, text, (), None))
                return None
            case ("copy", ()) | ("deepcopy", (int(),)):
                return self.copy_of(target, *operands) if access.is_data(target) else target
            case _ if action in SPECIAL_METHODS - {"__call__"} and self.may_call(target):
                return call_special(action, target, *operands)
        raise TypeError("this object is the test's, and cannot be used in that way")

    def copy_of(self, target: Any, memo_number: int | None = None) -> Any:
        if memo_number is None:
            copies = {id(target): copy.copy(target)}
            made = copies[id(target)]
        else:
            copies = self.memos.setdefault(memo_number, {})
            made = copy.deepcopy(target, copies)
        self.access.note_copies(copies)
        return made

    def may_call(self, target: Any) -> bool:
        """Says whether a student's code may call something.

        A library's class, such as that of an open file, could make an object that the test never handed over.
        """
        if holds_tests(target if isinstance(target, type) else type(target)):  # a call would run the test again
            return False
        return not isinstance(target, type) or self.is_authored(target.__module__)
