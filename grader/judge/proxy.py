"""What a check sees of an answer: `student`, and the objects that it returns."""

import builtins
import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np

from grader.course.api import Check
from grader.inside.builder import Builder
from grader.inside.calls import ARITHMETIC, COMPARISONS
from grader.inside.codec import Flattener, Handle, Tree
from grader.judge.compare import normal
from grader.judge.expectations import Opaque

Case = dict[str, Tree]
# Where the reference gave plain data, an object that answered these would be judging itself, and would be sent
# whatever it is set against.
OPERATORS = frozenset({*ARITHMETIC, *COMPARISONS, "abs", "neg", "bool", "contains", "getattr", "call"})


class Suspended(BaseException):
    """This case needs a reply that has not come yet."""


class Oversize(Exception):
    pass


@dataclass(eq=False, slots=True)
class Trial:
    """One check on one case."""

    check: Check
    case: Case
    calls: list[Tree] = field(default_factory=list)
    replies: list[Tree] = field(default_factory=list)
    error: BaseException | None = None
    returned: Any = None
    operators: Collection[str] | None = None  # those of OPERATORS that the reference's objects met; None: any
    retyped: bool = False  # a reply that was not a list was passed back as one


def is_raised(reply: Tree) -> bool:
    return type(reply) is list and reply[0] == "raised"


def is_handle(reply: Tree) -> bool:
    return type(reply) is list and reply[0] == "handle"


def is_value(reply: Tree) -> bool:
    return type(reply) is not list or reply[0] not in ("raised", "oversize")


def argument_tree(value: Any, support: dict[str, ModuleType]) -> Tree:
    def keep(item: Any) -> Handle:
        if not isinstance(item, Proxy):
            advice = "define it at the top level of a public support file"
            raise TypeError(f"{item!r} cannot be sent to a student: {advice}")
        return item._handle

    return Flattener(keep, support, math.inf, argument=True).tree(value)


class Replay:
    """Gives a check one trial's replies again, and suspends it at the first new call."""

    def __init__(self, trial: Trial, support: dict[str, ModuleType]) -> None:
        self.trial, self.support, self.made = trial, support, 0
        self.made_lists: list[Any] = []

    def perform(self, operation: str, *args: Any) -> Any:
        trial, index = self.trial, self.made
        if operation in OPERATORS and trial.operators is not None and operation not in trial.operators:
            raise AssertionError("Wrong type: expected plain data, got an object.")
        self.made += 1
        if index >= len(trial.replies):
            if index == len(trial.calls) == len(trial.replies):
                trial.calls.append([operation, *(argument_tree(arg, self.support) for arg in args)])
            raise Suspended
        reply = trial.replies[index]
        if not is_value(reply):
            raise self.exception(reply) if is_raised(reply) else Oversize
        value = normal(Builder(lambda handle: Proxy(self, handle))(reply), whole=True)
        if type(value) is list and reply[0] != "list":
            self.made_lists.append(value)
        return value

    def call(self, target: "Proxy | None", args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        given = [*args, *keywords.values()]
        self.trial.retyped |= any(arg is made for arg in given for made in self.made_lists)
        watched = [arg for arg in given if self.trial.check.in_place and self.can_change(arg)]
        held = {id(arg): self.perform("hold", arg) for arg in watched}
        args, keywords = tuple(held.get(id(a), a) for a in args), {k: held.get(id(v), v) for k, v in keywords.items()}
        if target is not None:
            result = self.perform("call", target, args, keywords)
        else:
            result = self.perform("keywords", args, keywords) if keywords else self.perform("", *args)
        for arg in watched:
            _overwrite(arg, self.perform("read", held[id(arg)]))
        return result

    def can_change(self, value: Any) -> bool:
        is_public = type(value).__module__ in self.support and hasattr(value, "__dict__")
        return is_public or isinstance(value, list | dict | set | np.ndarray)

    def exception(self, reply: Tree) -> BaseException:
        """The student's exception as its nearest class that the check can name."""
        scopes = [getattr(self.trial.check.function, "__globals__", {}), *map(vars, (*self.support.values(), builtins))]
        known = (scope.get(name) for name in reply[1] for scope in scopes)
        base = next((kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)), Exception)
        error = base.__new__(base)
        error.args = (reply[2],)
        vars(error)["reply"] = reply
        return error


def _overwrite(argument: Any, now: Any) -> None:
    if isinstance(argument, list | np.ndarray):
        argument[:] = now
    else:
        contents = argument if isinstance(argument, dict | set) else vars(argument)
        contents.clear()
        contents.update(now if contents is argument else now.fields)


class Student:
    """The answer itself: call it, or read a class's attribute."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._replay.call(None, args, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._replay.perform("member", name)


class Proxy(Opaque):
    """An object of the student's."""

    _replay: Replay
    _handle: Handle

    def __init__(self, replay: Replay, handle: Handle) -> None:
        vars(self).update(_replay=replay, _handle=handle, _type_name=handle.type_name[:60])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._replay.perform("getattr", self, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._replay.call(self, args, keywords)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._replay.perform("list", self)))

    def __bool__(self) -> bool:
        return bool(self._replay.perform("bool", self))


def _forward(name: str, reflected: bool = False) -> Callable[..., Any]:
    return lambda proxy, *args: proxy._replay.perform(name, *((*args, proxy) if reflected else (proxy, *args)))


def _compare(name: str) -> Callable[..., Any]:
    """Objects are only compared with each other: one that equals everything must not match an expected value."""

    def compare(proxy: Proxy, other: Any) -> Any:
        return proxy._replay.perform(name, proxy, other) if isinstance(other, Proxy) else NotImplemented

    return compare


for _name in "len str repr hash next neg abs setattr delattr getitem setitem delitem contains".split():  # noqa: SIM905
    setattr(Proxy, f"__{_name}__", _forward(_name))
for _name in ARITHMETIC:
    setattr(Proxy, f"__{_name}__", _forward(_name))
    setattr(Proxy, f"__r{_name}__", _forward(_name, reflected=True))
for _name in COMPARISONS:
    setattr(Proxy, f"__{_name}__", _compare(_name))
