"""Defines what a test suite's process and a student's have in common: each asks things of the other's objects."""

import abc
import enum
import functools
import itertools
import sys
from abc import abstractmethod
from collections.abc import Collection
from types import FunctionType, GeneratorType, ModuleType
from typing import Any

from grader.wire.crossing import Crossing
from grader.wire.decode import Malformed
from grader.wire.exact import PLAIN_TYPES, Shared, instances_of, type_name
from grader.wire.mirrors import BY_VALUE, MirrorClass, is_mirror, mirror_class, special_methods

_PLAIN_VALUE: dict[type, Any] = {
    int: int.__index__,
    float: float.__float__,
    str: str.__str__,
    bytes: lambda data: bytes(memoryview(data)),
    tuple: lambda items: tuple(tuple.__iter__(items)),
    frozenset: lambda items: frozenset(frozenset.__iter__(items)),
}
OWN_MODULE = "__student__"  # said to be the module of a student's classes, whatever their file is called
# These classes give `builtins` as their module, but have no name there.
UNNAMED_CLASSES = {kind.__name__: kind for kind in (FunctionType, GeneratorType)}
_CAN_BE_A_BASE = 1 << 10  # among a type's flags
_SUPPORT = "support:"  # begins the form of an object whose class is in a support module


class Peer(Crossing):
    """Lends its own objects by number, and keeps mirrors of the other side's. `support` names the support modules."""

    def __init__(self, folder: str, sign: int, support: Collection[str]) -> None:
        super().__init__(folder, sign)
        self.support = support
        self.memo_numbers = itertools.count()
        self.lent: list[Any] = []
        self.lent_numbers: dict[int, int] = {}  # by identity
        self.mirrors: dict[object, Any] = {}  # by the other side's number
        self.mirror_numbers: dict[int, tuple[int, Any]] = {}  # by identity; holding the mirror keeps that unique

    @abstractmethod
    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        """Does to the real thing what was done to its mirror."""

    @abstractmethod
    def support_module(self, name: str) -> ModuleType:
        """Returns this side's copy of a support module."""

    @abstractmethod
    def library_class(self, module: str, name: str) -> type | None:
        """Returns this side's own class of that name, if it may take the place of the other side's."""

    @abstractmethod
    def seeming_class(self, mirror: Any) -> type:
        """Returns what a mirror gives as its `__class__`, which `isinstance` also looks at."""

    def is_authored(self, path: str) -> bool:
        """Says whether a file is one of the course's tests or helpers, which only their side has."""
        return False

    def memo_number(self, memo: dict[Any, Any]) -> int:
        """Numbers a call of `deepcopy`, so that the other side copies once what several of its objects share."""
        number: int = memo.setdefault("mirrors", next(self.memo_numbers))
        return number

    def is_from_support(self, kind: Any) -> bool:
        return type(kind) is not MirrorClass and kind.__module__ in self.support and "<" not in kind.__qualname__

    def support_class(self, module: str, name: str) -> Any:
        kind = functools.reduce(getattr, name.split("."), self.support_module(module)) if module in self.support else 0
        if not isinstance(kind, type) or kind.__module__ != module:
            raise Malformed("not a class of a support module")
        return kind

    def form_of(self, value: Any) -> str:
        kind: Any = type(value)
        if is_mirror(value):
            return ""
        is_plain = kind.__new__ is object.__new__
        if is_plain and self.is_from_support(kind):
            return f"{_SUPPORT}{kind.__module__}:{kind.__qualname__}"
        return super().form_of(value)

    def sharing(self, form: str) -> Shared | None:
        if form.startswith(_SUPPORT):
            return instances_of(self.support_class(*form.split(":")[1:]))
        return super().sharing(form)

    def lend(self, value: Any) -> int:
        if id(value) not in self.lent_numbers:
            self.lent_numbers[id(value)] = len(self.lent)
            self.lent.append(value)
        return self.lent_numbers[id(value)]

    def write_object(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if id(value) in self.mirror_numbers:
            return ["yours", self.mirror_numbers[id(value)][0]]
        if issubclass(kind, type):
            return self.write_class(value, depth)
        if issubclass(kind, enum.Enum) and self.is_from_support(kind):
            return ["member", self.write_class(kind, depth), self.write(value.value, depth)]
        held = next((take(value) for base, take in _PLAIN_VALUE.items() if issubclass(kind, base)), None)
        if issubclass(kind, BaseException):
            has_file = isinstance(value, OSError) and value.filename is not None
            held = (value.__cause__, *value.args, *([value.filename] if has_file else []))
        return ["object", self.lend(value), self.write_class(kind, depth), self.write(held, depth)]

    def write_class(self, kind: type, depth: int) -> Any:
        if id(kind) in self.mirror_numbers:
            return ["yours", self.mirror_numbers[id(kind)][0]]
        if PLAIN_TYPES.get(type_name(kind)) is kind:
            return ["plain", type_name(kind)]
        if self.is_from_support(kind):
            return ["support", kind.__module__, kind.__qualname__]
        bases = [self.write_class(base, depth) for base in kind.__bases__ if base is not object]
        return ["class", self.lend(kind), self.module_of(kind), kind.__name__, bases, special_methods(kind)]

    def module_of(self, kind: type) -> str:
        return str(kind.__module__)

    def read_object(self, tag: str, parts: list[Any], depth: int) -> Any:
        match tag, parts:
            case "yours", [int(number)] if number >= 0:
                return self.lent[number]
            case "plain", [str(name)]:
                return PLAIN_TYPES[name]
            case "support", [str(module), str(name)]:
                return self.support_class(module, name)
            case "member", [["support", str(module), str(name)], value]:
                members = self.support_class(module, name).__members__.values()
                return type(next(iter(members)))(self.read(value, depth))
            case "class", [int(number), str(module), str(name), list(bases), list(specials)]:
                key = "class", number
                if key not in self.mirrors:
                    self.mirrors[key] = self.library_class(module, name) or self.remember(
                        number, self.new_class(module, name, [self.read(base, depth) for base in bases], specials)
                    )
                return self.mirrors[key]
            case "object", [int(number), ["class" | "support" | "plain", *_] as kind, held]:
                return self.mirror_of(number, self.read(kind, depth), self.read(held, depth))
        raise Malformed("not a tree")

    def new_class(self, module: str, name: str, bases: list[Any], specials: list[str]) -> type:
        """Makes a class's mirror. It inherits only from classes that keep no changing state of their own."""
        if not all(issubclass(type(base), type) for base in bases):
            raise Malformed("not a class")
        kept = [
            base
            for base in bases
            if type(base) is MirrorClass or base in BY_VALUE or issubclass(base, BaseException) or _is_stateless(base)
        ]
        left_out = [base for base in bases if base not in kept]
        kept += [plain for plain in BY_VALUE if any(issubclass(base, plain) for base in left_out)]
        local = (each for base in bases if type(base) is not MirrorClass for each in base.__mro__[:-1])
        inherited = (each for each in local if each not in BY_VALUE and not issubclass(each, BaseException))
        kind = mirror_class(self, name, module, kept, [*specials, *(n for e in inherited for n in special_methods(e))])
        if left_out:
            type.__setattr__(kind, "__left_out__", left_out[0])
        return kind

    def remember(self, number: int, mirror: Any) -> Any:
        self.mirror_numbers[id(mirror)] = number, mirror
        return mirror

    def mirror_of(self, number: int, kind: Any, held: Any) -> Any:
        if number not in self.mirrors:
            self.mirrors[number] = self.remember(number, self.new_object(kind, held))
        return self.mirrors[number]

    def new_object(self, kind: Any, held: Any) -> Any:
        if issubclass(kind, BaseException):
            return _exception(kind, *held)
        if issubclass(kind, tuple) and self.is_from_support(kind):
            return tuple.__new__(kind, held)
        if type(kind) is not MirrorClass:  # such as a bare `object()`
            kind = self.new_class(kind.__module__, kind.__name__, [kind][: kind is not object], [])
        base: Any = next((base for base in BY_VALUE if issubclass(kind, base)), None)
        if base and type(held) is not base:
            raise Malformed("not its plain value")
        return base.__new__(kind, held) if base else object.__new__(kind)


def _is_stateless(kind: Any) -> bool:
    """Says whether a class can be a mirror's base, since its objects hold nothing but their attributes."""
    is_final = not kind.__flags__ & _CAN_BE_A_BASE
    return type(kind) in (type, abc.ABCMeta) and kind.__new__ is object.__new__ and kind is not object and not is_final


def _exception(kind: Any, cause: Any, *args: Any) -> Any:
    """Makes an exception. Only a built-in class's own `__init__` is run."""
    builtin: Any = next(base for base in kind.__mro__ if type(base) is type and base.__module__ == "builtins")
    error: Any = builtin.__new__(kind, *args)
    try:
        builtin.__init__(error, *args)
    except TypeError:
        object.__setattr__(error, "args", args)
    if issubclass(type(cause), BaseException):
        error.__cause__ = cause
    return error


def loaded_class(module: str, name: str) -> type | None:
    """Returns a class of a module that is already imported."""
    kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return kind if issubclass(type(kind), type) else None
