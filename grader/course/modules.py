"""Imports an assignment's Python files, which import each other by their plain names.

Two assignments may have files of the same name, so only one's modules are importable at a time. Any number can be
loaded: whatever runs a course's code calls `activate` first.
"""

import importlib
import importlib.util
import sys
import traceback
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType

from grader.course.cells import above_solution
from grader.course.layout import PUBLIC_CHECKS
from grader.course.working_folder import WorkingFolder
from grader.model.errors import UsageError
from grader.model.late import Late, settle


class CourseError(Exception):
    """A slip in a reference file. Whoever catches it adds the file and the line."""


@dataclass(frozen=True)
class Place:
    """A line of one of the course's files."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class _FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compiles the file afresh, since cached bytecode misses an edit that keeps a file's size and second."""
        return compile(above_solution(self.get_data(self.path)), self.path, "exec", dont_inherit=True)


class _Exercise(_FromSource):
    """Loads an exercise, from which a support module that it imports may import a name that is defined further down."""

    def __init__(self, name: str, path: str, support: Collection[str]) -> None:
        super().__init__(name, path)
        self.support = support

    def exec_module(self, module: ModuleType) -> None:
        scope = vars(module)

        def late(name: str) -> Late:
            if name.startswith("__") or sys._getframe(1).f_globals.get("__name__") not in self.support:
                raise AttributeError(name)
            return Late(scope.__getitem__, name)

        scope["__getattr__"] = late
        super().exec_module(module)
        del scope["__getattr__"]


class CourseModules:
    """One assignment's modules.

    `files` gives each one's path, `public` is the folder of the support files, and `exercises` names the modules that
    stand for a student's.
    """

    active: "CourseModules | None" = None

    def __init__(self, files: Mapping[str, Path], public: Path, exercises: Collection[str] = ()) -> None:
        self.files, self.public, self.exercises = files, public, exercises
        # The packages that have no `__init__.py`.
        self.folders = {name[:at] for name in files for at, sign in enumerate(name) if sign == "."} - files.keys()
        self.in_folder = WorkingFolder(public).entered
        self.loaded: dict[str, ModuleType] = {}
        self.support: dict[str, ModuleType] = {}
        beside = {name for name, path in files.items() if path.is_relative_to(public) and path.name != PUBLIC_CHECKS}
        self.support_names = frozenset(beside.difference(exercises))

    def load(self, exercises_too: bool = True) -> None:
        """Imports every file. Raises UsageError, with the file and the line, if one fails."""
        self.activate()
        first = [name for name in self.files if name in self.exercises and exercises_too]
        for name in (*first, *(name for name in self.files if name not in self.exercises)):
            try:
                with self.in_folder():
                    importlib.import_module(name)
            except (Exception, SystemExit) as error:
                raise UsageError(self.explain(error, self.files[name])) from None
        self.loaded = {name: sys.modules[name] for name in (*self.files, *self.folders) if name in sys.modules}
        self.support = {name: module for name, module in self.loaded.items() if name in self.support_names}
        settle(self.support.values())

    def activate(self) -> None:
        """Makes these modules the ones that `import` and `public_file` find."""
        if CourseModules.active is self:
            return
        deactivate()
        for name, path in (*self.files.items(), *((name, self.public / name) for name in self.folders)):
            if name in sys.modules or name in sys.stdlib_module_names:
                raise UsageError(f"{path}: `{name}` is the name of a library. Rename the file.")
        sys.modules.update(self.loaded)
        sys.meta_path.insert(0, self)
        CourseModules.active = self

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.files:
            return ModuleSpec(name, None, is_package=True) if name in self.folders else None
        path = str(self.files[name])
        loader = _Exercise(name, path, self.support_names) if name in self.exercises else _FromSource(name, path)
        return importlib.util.spec_from_file_location(name, path, loader=loader)

    def explain(self, error: BaseException, fallback: object) -> str:
        """Words an exception in the course's code, at the last line of the course that it passed through."""
        ours = {str(path) for path in self.files.values()}
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        text = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
            text = f"SyntaxError: {error.msg}"
        where = next((f"{file}, line {line}" for file, line in reversed(places) if file in ours), fallback)
        return f"{where}: {text}"


def deactivate() -> None:
    """Makes no course's modules importable."""
    if active := CourseModules.active:
        for name in (*active.files, *active.folders):
            sys.modules.pop(name, None)
        sys.meta_path.remove(active)
        CourseModules.active = None


def active_support() -> frozenset[str]:
    """Returns the names of the support modules of the assignment whose code is running."""
    return CourseModules.active.support_names if CourseModules.active else frozenset()


def public_file(name: str) -> Path:
    """Returns the path of a public data file, which students get beside their code.

    Args:
        name: The file's path within the assignment's folder under exercises/.

    Example:
        WORDS = public_file("words.txt").read_text().split()
    """
    return (CourseModules.active.public if CourseModules.active else Path()) / name


def calling_place() -> Place:
    """Returns the line of the course that called into the grader."""
    return _place_of(_course_frame())


def top_level_place() -> Place:
    """Returns the top-level line of the course that is running, which may have called the grader through helpers."""
    frame = _course_frame()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    return _place_of(frame)


def _course_frame() -> FrameType:
    frame = sys._getframe()
    while frame.f_globals.get("__name__", "").startswith("grader.") and frame.f_back:
        frame = frame.f_back
    return frame


def _place_of(frame: FrameType) -> Place:
    return Place(frame.f_code.co_filename, frame.f_lineno)
