"""Builds mirrors: classes and objects that stand for those of the other process, and pass on what is done to them.

A mirror's class has the same name, ancestry and special methods as the real one, so `isinstance` and `except` work.
"""

import sys
from abc import ABCMeta
from builtins import sorted  # a test may patch it
from collections.abc import Callable
from typing import Any, Protocol

_ARITHMETIC = "add sub mul truediv floordiv mod divmod pow matmul and or xor lshift rshift"
_READING = "len iter next reversed getitem bool hash str repr format int float index complex"
# The special methods that are given something to set the object against.
COMPARING = frozenset(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "contains"))
COMBINING = frozenset(f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i"))
# Those that only ask what it holds.
READING = frozenset(f"__{name}__" for name in _READING.split())
_OTHERS = "call enter exit setitem delitem neg pos abs invert round floor ceil trunc fspath"
SPECIAL_METHODS = COMPARING | COMBINING | READING | {f"__{name}__" for name in _OTHERS.split()}
BY_VALUE = (int, float, str, bytes, tuple, frozenset)  # an object of a subclass brings its plain value along
_TUPLE_METHODS = frozenset({"count", "index"})  # which a named tuple may have as fields
_CLASS_NAMES: tuple[str, ...] = ("__doc__", "__annotations__", "__slots__", "__members__", "__match_args__")
_CLASS_NAMES += ("__dataclass_fields__", "__dataclass_params__")
_OWN_NAMES = ("__name__", "__qualname__", "__dict__", "__wrapped__", "__signature__")


class Owner(Protocol):
    """The side that has made a mirror."""

    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        """Does to the real thing what was done to its mirror."""

    def seeming_class(self, mirror: Any) -> type:
        """Returns what the mirror gives as its `__class__`."""

    def is_authored(self, path: str) -> bool:
        """Says whether a file is one of the course's tests or helpers."""

    def memo_number(self, memo: dict[Any, Any]) -> int:
        """Returns the number of a call of `deepcopy`."""


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_mirror(value: object) -> bool:
    return type(value) is MirrorClass or type(type(value)) is MirrorClass


def _owner(kind: Any) -> Owner:
    owner: Owner = kind.__owner__
    return owner


def _is_made(kind: type) -> bool:
    """Says whether `ABCMeta` has finished making a class, which it looks into as it does so."""
    return "_abc_impl" in type.__getattribute__(kind, "__dict__")


class MirrorClass(ABCMeta):
    """The type of a class's mirror."""

    def __call__(cls, /, *args: Any, **keywords: Any) -> Any:
        return _owner(cls).on_mirror("call", cls, args, tuple(keywords.items()))

    def __getattribute__(cls, name: str) -> Any:
        if (name in _CLASS_NAMES or not (is_special(name) or name in ("_abc_impl", "mro"))) and _is_made(cls):
            return _owner(cls).on_mirror("getattr", cls, name)
        # A test looks here to see what a class overrides. `abc`, `inspect` and `mock` need the mirror's own.
        if name == "__dict__" and _owner(cls).is_authored(sys._getframe(1).f_code.co_filename):
            return _owner(cls).on_mirror("getattr", cls, name)
        return super().__getattribute__(name)

    def __setattr__(cls, name: str, value: Any) -> None:
        if name == "__abstractmethods__" or not _is_made(cls):
            super().__setattr__(name, value)
        else:
            _owner(cls).on_mirror("setattr", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        _owner(cls).on_mirror("delattr", cls, name)

    def __dir__(cls) -> list[str]:
        return list(_owner(cls).on_mirror("dir", cls))

    def __bool__(cls) -> bool:
        return True


def _passing_on(name: str) -> Callable[..., Any]:
    def method(self: Any, /, *args: Any, **keywords: Any) -> Any:
        owner = _owner(self if type(self) is MirrorClass else type(self))
        if name == "__call__":
            return owner.on_mirror("call", self, args, tuple(keywords.items()))
        return owner.on_mirror(name, self, *args)

    return method


for _name in ("__iter__", "__len__", "__getitem__", "__contains__"):  # as an enumeration has
    setattr(MirrorClass, _name, _passing_on(_name))


def mirror_class(owner: Owner, name: str, module: str, bases: list[type], specials: list[str]) -> type:
    """Makes the mirror of a class. `bases` are mirrors, or classes that this side has too."""
    held = next((kind for kind in (*BY_VALUE, BaseException) if any(issubclass(b, kind) for b in bases)), object)

    fields = {*specials, *(name for base in bases for name in getattr(base, "__fields__", ()))} & _TUPLE_METHODS

    def attribute(self: Any, name: str) -> Any:
        if name == "__class__":
            return owner.seeming_class(self)
        if name not in _OWN_NAMES + _CLASS_NAMES and (is_special(name) or (hasattr(held, name) and name not in fields)):
            return object.__getattribute__(self, name)
        return owner.on_mirror("getattr", self, name)

    def assign(self: Any, name: str, value: Any) -> None:
        if name == "__dict__":
            attributes, given = vars(self), dict(value)
            attributes.clear()
            attributes.update(given)
        elif is_special(name):  # such as an exception's `__traceback__`
            object.__setattr__(self, name, value)
        else:
            owner.on_mirror("setattr", self, name, value)

    passed_on = SPECIAL_METHODS.intersection(specials) | {"__repr__", "__str__"}
    if held in BY_VALUE:  # its plain value answers for it
        passed_on -= COMPARING | {"__hash__"}
    members: dict[str, Any] = {each: _passing_on(each) for each in passed_on}
    members |= {"__owner__": owner, "__module__": module, "__getattribute__": attribute, "__setattr__": assign}
    members["__fields__"] = fields
    if (module, name) == ("builtins", "function"):  # `inspect` reads the flags of all that passes for one
        members["__code__"] = _passing_on("").__code__
    members["__delattr__"] = lambda self, name: owner.on_mirror("delattr", self, name)
    members["__copy__"] = lambda self: owner.on_mirror("copy", self)
    members["__deepcopy__"] = lambda self, memo: owner.on_mirror("deepcopy", self, owner.memo_number(memo))
    members["__dir__"] = lambda self: owner.on_mirror("dir", self)
    kind = MirrorClass(name, tuple(bases), members)
    kind.__abstractmethods__ = frozenset()
    return kind


def call_special(name: str, target: Any, *operands: Any) -> Any:
    """Calls an object's special method as Python does, by looking for it in the object's class."""
    kind = type(target)
    method = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    if method is None:
        raise TypeError(f"{getattr(target, '__name__', kind.__name__)!r} does not support {name}")
    bound = method.__get__(target, kind) if hasattr(type(method), "__get__") else method
    return bound(*operands, None) if name == "__exit__" else bound(*operands)  # a traceback never crosses


def special_methods(kind: type) -> list[str]:
    """Lists the special methods that a class itself defines, and that its mirror should pass on."""
    own = vars(kind)
    return sorted(name for name in (SPECIAL_METHODS | _TUPLE_METHODS).intersection(own) if own[name] is not None)
