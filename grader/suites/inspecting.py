"""Lets a test read the source of a student's code, and derive a class of its own from a student's."""

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from grader.suites.findings import SuiteCode
from grader.wire.mirrors import MirrorClass, is_special

if TYPE_CHECKING:
    from grader.suites.student import StudentLine

_PYTHONS_OWN = ("__module__", "__dict__", "__weakref__", "__abstractmethods__", "_abc_impl", "__static_attributes__")


def share_source(line: "StudentLine") -> None:
    """Makes `inspect.getsource` and `inspect.getsourcelines` ask the student's process about its own code."""
    own = inspect.getsourcelines

    def getsourcelines(target: Any) -> tuple[list[str], int]:
        if id(target) not in line.mirror_numbers:
            return own(target)
        return str(line.ask("inert", "source", target)).splitlines(keepends=True), 1

    vars(inspect)["getsourcelines"] = getsourcelines


def derive(line: "StudentLine", kind: Any) -> None:
    """Makes a test's subclass in the student's process too, where its methods call back. `kind` becomes its mirror."""
    bases = tuple(base for base in kind.__bases__ if type(base) is MirrorClass)
    for base in bases:
        if id(base) not in line.mirror_numbers:
            derive(line, base)
        for name in line.ask("inert", "dir", base):  # `super()` looks only in a class's own dictionary
            if name not in vars(base) and (name == "__init__" or not is_special(name)):
                type.__setattr__(base, name, _inherited(line, base, name))
    members = tuple((name, *_described(value)) for name, value in vars(kind).items() if name not in _PYTHONS_OWN)
    made = line.ask("a class", "derive", kind.__name__, bases, members)
    if type(made) is not MirrorClass:
        line.allowance.refuse(SuiteCode.UNREADABLE.found())
    number = line.mirror_numbers[id(made)][0]
    line.mirrors["class", number] = line.remember(number, kind)


def _described(member: Any) -> tuple[Any, ...]:
    if isinstance(member, property):
        return "property", member.fget, member.fset
    return (type(member).__name__, member.__func__) if isinstance(member, classmethod | staticmethod) else ("", member)


def _inherited(line: "StudentLine", base: type, name: str) -> Callable[..., Any]:
    return lambda *args, **keywords: line.on_mirror("getattr", base, name)(*args, **keywords)
