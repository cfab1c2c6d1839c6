"""Decides how objects cross at the tests' end of the line: what may be lent, and what may be taken on trust."""

import dataclasses
import functools
import inspect
import sys
import types
from abc import abstractmethod
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import PurePath
from typing import Any

from grader.model.packages import TESTS
from grader.suites.allowance import Allowance
from grader.suites.lending import Lending
from grader.suites.messages import Start
from grader.suites.modules import ModuleMirror
from grader.suites.workplace import Workplace
from grader.wire.crossing import Message
from grader.wire.decode import Malformed
from grader.wire.mirrors import COMBINING, COMPARING, MirrorClass
from grader.wire.peer import OWN_MODULE, UNNAMED_CLASSES, Peer, loaded_class

_NEVER_LENT = (types.FrameType, types.CodeType, types.TracebackType)


class ObjectCrossing(Peer):
    """Writes the test's objects and reads the student's. `StudentLine` adds the requests that carry them."""

    def __init__(self, start: Start, workplace: Workplace) -> None:
        super().__init__(workplace.folder, -1, start.suite.support)
        self.start, self.workplace = start, workplace
        self.allowance: Allowance = workplace.allowance
        self.lending = Lending(self.allowance, self.is_authored_module)
        self.source = ""  # what the objects that are arriving come from, such as "area()" or ".balance"
        self.sources: dict[int, str] = {}  # of each mirror, by identity
        # An object is *inert* if it came where the reference gave plain data. It may be read, but is given no values.
        self.inert: set[int] = set()  # of their mirrors, by identity

    @abstractmethod
    def new_module(self) -> ModuleMirror:
        """Makes the mirror of one of the student's modules."""

    def is_authored(self, path: str) -> bool:
        return path.startswith((self.folder, self.start.public, str(PurePath(self.start.secret or self.folder).parent)))

    def is_authored_module(self, name: str) -> bool:
        return self.is_authored(getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or "")

    def support_module(self, name: str) -> types.ModuleType:
        return import_module(name)

    def library_class(self, module: str, name: str) -> type | None:
        if not self.start.is_library(module) or not (kind := loaded_class(module, name)):
            return None
        is_exception = issubclass(kind, Exception) or kind is SystemExit
        return kind if is_exception or self.allowance.permits(f"has {module}.{name}") else None

    def new_class(self, module: str, name: str, bases: list[Any], specials: list[str]) -> type:
        own = "__main__" if self.start.suite.variables else self.start.suite.exercise
        return super().new_class(own if module == OWN_MODULE else module, name, bases, specials)

    def seeming_class(self, mirror: Any) -> type:
        kind = type(mirror)
        return (
            UNNAMED_CLASSES.get(kind.__name__, kind)
            if kind.__module__ == "builtins"
            else getattr(kind, "__left_out__", kind)
        )

    def pack(self, action: str, operands: Iterable[Any]) -> Message:
        self.lending.update_views()
        return super().pack(action, operands)

    def unpack(self, message: Message) -> list[Any]:
        operands = super().unpack(message)
        self.lending.update_views()
        return operands

    def write(self, value: Any, depth: int) -> Any:
        if type(value) is str and len(value) < 500:
            self.workplace.notice_text(value)
        return super().write(value, depth)

    def read(self, tree: Any, depth: int) -> Any:
        value = super().read(tree, depth)
        if type(value) is str and TESTS in value and not self.workplace.may_name(value):
            raise Malformed("the path of a hidden file")
        return value

    def write_object(self, value: Any, depth: int) -> Any:
        if id(value) in self.mirror_numbers:
            return super().write_object(value, depth)
        if isinstance(value, _NEVER_LENT):
            raise TypeError(f"{value!r} cannot be sent to a student")
        if (index := next((i for i, each in enumerate((sys.stdout, sys.stderr), 1) if each is value), 0)) and (
            type(value).__module__.startswith("_pytest")
        ):
            return ["stream", index]
        if path := self.path_to(value):
            return ["named", *path]
        if type(value) in (types.FunctionType, types.MethodType, types.BuiltinFunctionType):
            return ["function", self.lend(value), value.__name__, value.__doc__]
        return super().write_object(value, depth)

    def path_to(self, value: Any) -> list[str]:
        """Returns the module and the names that lead to something which the student's process has too."""
        if isinstance(value, types.ModuleType):
            if not (self.start.is_library(value.__name__) or value.__name__ in self.support):
                raise TypeError(f"{value!r} cannot be sent to a student")
            return [value.__name__]
        if not (inspect.isroutine(value) or isinstance(value, type) or type(value).__module__ == "numpy"):
            return []
        module = getattr(value, "__module__", None) or type(value).__module__
        path = getattr(value, "__qualname__", getattr(value, "__name__", "")).split(".")
        found = functools.reduce(lambda owner, name: getattr(owner, name, None), path, sys.modules.get(module))
        return [module, *path] if found is value and (self.start.is_library(module) or module in self.support) else []

    def read_object(self, tag: str, parts: list[Any], depth: int) -> Any:
        match tag, parts:
            case "module", [int(number), str(name)]:
                is_common = self.start.is_library(name) or name in self.support
                if is_common and self.allowance.permits(f"{self.source} is {name}"):
                    return import_module(name)
                return self.arrived(number, ModuleMirror, self.new_module)
            case "support", [str(module), str(name)] if depth == 1:  # the class itself, and not as another's base
                self.refuse_loose(self.support_class(module, name), f"{self.source} is {module}.{name}")
            case "yours", [int(number)]:
                value = super().read_object(tag, parts, depth)
                # Something like `mock.ANY` would equal whatever was expected.
                is_plain = not any(map(_has_own_equality, type(value).__mro__[:-1])) or callable(value)
                # The test's own nodes may be linked to each other in any way.
                is_link = self.source.startswith("a callback's") and self.lending.access.is_data(value)
                if is_plain or is_link or self.allowance.permits(f"objects from {self.source}"):
                    return value
                raise Malformed("the test's own object")
        return super().read_object(tag, parts, depth)

    def shared_value(self, number: int) -> Any:
        value = super().shared_value(number)
        self.refuse_loose(type(value), f"objects from {self.source}")
        return value

    def refuse_loose(self, kind: type, deed: str) -> None:
        """Refuses a support module's class that may match loosely, unless the reference gave one here too."""
        if self.is_from_support(kind) and not dataclasses.is_dataclass(kind):
            is_judging = any((COMPARING | COMBINING) & vars(base).keys() for base in kind.__mro__[:-1])
            if is_judging and not self.allowance.permits(deed):
                raise Malformed("an object, where the reference gave plain data")

    def mirror_of(self, number: int, kind: Any, held: Any) -> Any:
        return self.arrived(number, kind, lambda: self.new_object(kind, held))

    def arrived(self, number: int, kind: Any, make: Callable[[], Any]) -> Any:
        """Returns an object's mirror, which is inert if the reference gave no object here."""
        is_live = issubclass(kind, BaseException) or self.allowance.permits(f"objects from {self.source}")
        is_function = type(kind) is MirrorClass and kind.__name__ in ("function", "method")  # one can go by two names
        key = number, is_live, is_function and self.source
        if key not in self.mirrors:
            mirror = self.mirrors[key] = self.remember(number, make())
            self.sources[id(mirror)] = self.source
            if not is_live:
                self.inert.add(id(mirror))
        return self.mirrors[key]


def _has_own_equality(kind: type) -> bool:
    """Says whether a class defines `==`, other than as a dataclass does by itself."""
    code = getattr(vars(kind).get("__eq__"), "__code__", None)
    is_generated = "__dataclass_fields__" in vars(kind) and code and code.co_filename == "<string>"
    return "__eq__" in vars(kind) and not is_generated
