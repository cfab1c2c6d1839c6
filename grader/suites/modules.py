"""Makes `import x` in a test give the student's exercise, and a test's free names the student's variables."""

import builtins
import opcode
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from grader.suites.allowance import Allowance
from grader.suites.findings import SuiteCode
from grader.wire.mirrors import is_special

if TYPE_CHECKING:
    from grader.suites.student import StudentLine

_IMPORTING = ("IMPORT_FROM", "IMPORT_STAR", "CALL_INTRINSIC_1")  # the last is `import *` from Python 3.12 on
_NAMING = ("IMPORT_FROM", "LOAD_ATTR", "LOAD_METHOD", "LOAD_GLOBAL", "LOAD_NAME")
_LACKS = frozenset({"AttributeError", "ImportError", "NameError"})
_PATCHING = ("_pytest", "pkgutil", "unittest.mock", "mock")


class Missing:
    """Stands for a name that a test file imports and the student lacks, so that only the tests that use it fail."""

    def __init__(self, line: "StudentLine", name: str) -> None:
        self.line, self.name = line, name

    def refuse(self, /, *_: object, **__: object) -> NoReturn:
        self.line.allowance.refuse(SuiteCode.NAME_MISSING.found(name=self.name))

    __call__ = __iter__ = __bool__ = __getitem__ = refuse


class ModuleMirror(ModuleType):
    """Stands for one of the student's modules."""

    def __init__(self, line: "StudentLine") -> None:
        super().__init__("student")
        vars(self).update(__line__=line, __libraries__={})
        del vars(self)["__doc__"]

    __doc__ = property(lambda self: self.__line__.on_mirror("getattr", self, "__doc__"))

    def __getattr__(self, name: str) -> Any:
        line: StudentLine = self.__line__
        if name == "__all__":  # not the student's to say, or `import *` could replace the test's own names
            return [*self.__libraries__, *(n for n in line.start.suite.names if n[0] != "_" and _exports(self, n))]
        if is_special(name):
            raise AttributeError(name)
        frame = sys._getframe(1)
        is_imported = _operation(frame) in _IMPORTING and frame.f_code.co_name == "<module>"
        # A patch must find the student's own, to put it back. A test gets the library's, which cannot be forged.
        if name in self.__libraries__ and not str(frame.f_globals.get("__name__")).startswith(_PATCHING):
            return self.__libraries__[name]
        try:
            return line.on_mirror("getattr", self, name)
        except AttributeError:
            if is_imported and not line.test and name in line.start.suite.names:
                return Missing(line, name)
            _refuse_if_needed(line, name, frame)
            raise

    def __setattr__(self, name: str, value: Any) -> None:
        if is_special(name):
            super().__setattr__(name, value)
        else:
            self.__line__.on_mirror("setattr", self, name, value)

    def __delattr__(self, name: str) -> None:
        self.__line__.on_mirror("delattr", self, name)

    def __dir__(self) -> list[str]:
        return list(self.__line__.ask("inert", "dir", self))


def _operation(frame: FrameType) -> str:
    return opcode.opname[frame.f_code.co_code[frame.f_lasti]]


def takes_for_granted(frame: FrameType) -> bool:
    """Says whether some code is using a name outright, with no sign that it is ready for the name to be missing."""
    return _operation(frame) in _NAMING and _LACKS.isdisjoint(frame.f_code.co_names)


def _exports(module: ModuleMirror, name: str) -> bool:
    """Says whether `import *` binds a name. It binds those that it does for the reference, if only as `Missing`."""
    allowance: Allowance = module.__line__.allowance
    deed = f"{module.__name__} exports {name}"
    if hasattr(module, name):
        allowance.used.add(deed)
        return True
    return allowance.reference_did(deed)


def _refuse_if_needed(line: "StudentLine", name: str, frame: FrameType) -> None:
    """Fails a test that uses a name which the student lacks, so that the error cannot pass for an expected one.

    A test may still look for the name, with `hasattr` or by catching that very error.
    """
    is_needed = line.test and takes_for_granted(frame) and name in line.start.suite.names
    if is_needed and not line.allowance.permits(f"{line.test} lacks {name}"):
        line.allowance.refuse(SuiteCode.NAME_MISSING.found(name=name))


class ExerciseFinder:
    """An import finder for the exercises, and for their packages that have no `__init__.py`."""

    def __init__(self, line: "StudentLine") -> None:
        self.line, self.suite = line, line.start.suite

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.suite.exercises:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        if any(each.startswith(f"{name}.") for each in self.suite.exercises):
            return PathFinder.find_spec(name, path or [self.line.start.public])
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = self.line.ask("an import", "import", spec.name)
        if type(module) is not ModuleMirror:
            self.line.allowance.refuse(SuiteCode.UNREADABLE.found())
        for statement in self.suite.imports.get(spec.name, ()):
            with suppress(ImportError):
                exec(statement, {}, module.__libraries__)
        module.__name__ = spec.name
        return module

    def exec_module(self, module: ModuleType) -> None:
        pass


class _Builtins(dict[str, Any]):
    """Where Python looks for a name that the test file has not defined."""

    def __init__(self, student: ModuleMirror) -> None:
        super().__init__(__import__=builtins.__import__, __build_class__=builtins.__build_class__)
        self.student = student

    def __missing__(self, name: str) -> Any:
        if name in self.student.__line__.start.suite.names or not hasattr(builtins, name):
            with suppress(AttributeError):
                return getattr(self.student, name)
        if not hasattr(builtins, name):
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals is globals():  # in `Variables`
                frame = frame.f_back
            _refuse_if_needed(self.student.__line__, name, frame)
        return vars(builtins)[name]


class Variables(dict[str, Any]):
    """The variables of a test that was written as a notebook's cell. Those that it lacks are the student's."""

    def __init__(self, student: ModuleMirror, **own: Any) -> None:
        super().__init__(own, __builtins__=_Builtins(student))
        self.student, self.shared = student, student.__line__.start.suite.globals

    def __missing__(self, name: str) -> Any:
        return self["__builtins__"][name]

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(name) or hasattr(self.student, name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __setitem__(self, name: str, value: Any) -> None:
        """Only what the solution's functions read goes to the student, since any other may be an expected value."""
        if name in self.shared or name in ("input", "open"):
            setattr(self.student, name, value)
        if name not in self.shared:
            super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        if super().__contains__(name):
            super().__delitem__(name)
            if name not in ("input", "open"):
                return
        try:
            delattr(self.student, name)
        except AttributeError:
            raise KeyError(name) from None
