"""What `import` means in student code: their own files under any likely name, and permitted libraries only."""

import builtins
import importlib
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any, cast

from grader.guest.exercises import exercise_module
from grader.guest.program import Program
from grader.guest.shell import Screen
from grader.guest.statements import Import, Statement, stub_statements

SOURCE = "__source__"  # the variable that marks a module as the student's, and holds its path
# What a first use of a library would import, where that is more than its top level.
_PRELOADS = {
    "matplotlib": "matplotlib.pyplot",
    "scipy": "scipy.stats",
    "sklearn": "sklearn.linear_model",
    "statsmodels": "statsmodels.api",
}
_import, _import_module, _reload = builtins.__import__, importlib.import_module, importlib.reload


def preload(libraries: Iterable[str]) -> None:
    """Imports the parts of these libraries that most code uses."""
    for library in libraries:
        with suppress(ImportError):  # the judge sees for itself that it is missing
            _import_module(_PRELOADS.get(library, library))


def preload_as_in_handout(libraries: Collection[str], stubs: Iterable[str]) -> None:
    """Imports the parts of these libraries that the handout imports.

    A student's own imports cannot choose them, since the process that preloads is not confined.
    """
    imports = (each for text in stubs for statement in stub_statements(text) for each in statement.imports)
    import_ahead([each for each in imports if each.top in libraries and not each.is_relative])


def is_preloaded(library: str) -> bool:
    return _PRELOADS.get(library, library) in sys.modules


def library_imports(program: Program, statements: list[Statement]) -> list[Import]:
    """Returns these statements' imports from the standard library and the course's libraries."""
    return [each for one in statements for each in one.imports if program.means_library(each, one.path)]


def heavy_libraries(program: Program, statements: list[Statement], imports: list[Import]) -> list[str]:
    """Returns the course's libraries that these statements need, beyond NumPy's core."""
    found = {program.permitted[each.top] for each in imports if each.top in program.permitted}
    if "numpy" in found and program.mentions(".random") and any(".random" in each.text for each in statements):
        found.add("numpy.random")
    return sorted(found - {"numpy"})


def import_ahead(imports: list[Import]) -> None:
    """Imports libraries before any student code runs, which is how that time is known not to be the student's."""
    for each in imports:
        if each.member or each.module not in sys.modules:
            with suppress(Exception, SystemExit):  # it fails again in its place, where that is noted
                _import(each.module, None, None, [each.member] if each.member else [])


def restore_importing() -> None:
    """Undoes what making an `Importer` did."""
    builtins.__import__, importlib.import_module, importlib.reload = _import, _import_module, _reload


class Importer:
    """Takes over `import` for student code. Libraries go on importing as they always do."""

    def __init__(
        self,
        program: Program,
        load_best: Callable[[list[str], list[str]], ModuleType],
        run_again: Callable[[ModuleType], None],
    ) -> None:
        self.program, self.load_best, self.run_again = program, load_best, run_again
        self.has_loaded = False  # every file of answers has run, so that an exercise's best file is known for good
        builtins.__import__ = self.import_statement
        importlib.import_module, importlib.reload = self.import_module, self.reload

    def import_statement(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        # An extension module imports its own dependencies with an empty list; a statement never does.
        if not globals or SOURCE not in globals or fromlist == []:
            return _import(name, globals, locals, fromlist or (), level)
        program, importer, wanted = self.program, globals[SOURCE], Import(name, "", "", level > 0)
        if program.means_library(wanted, importer):
            return _import(name, None, None, fromlist or ())
        if not level and program.is_library(wanted.top):
            if name != wanted.top and not program.files_beside(name, importer):
                return _import(name, None, None, fromlist or ())
            if name == wanted.top:
                return _merged(self.own(name, importer), name)
        names_a_file = any(program.files_for(member, importer) for member in fromlist or ())
        if not (level or names_a_file or program.has_module(name, importer)):
            if wanted.top == "IPython":  # every notebook has it, whatever the course permits
                return cast(ModuleType, Screen())
            raise program.refusal(wanted.top)
        module = self.own(name or program.package_of(importer, level), importer)
        return module if fromlist or name == wanted.top else self.own(wanted.top, importer)

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        scope = sys._getframe(1).f_globals
        return self.import_statement(name, scope, None, ("*",)) if SOURCE in scope else _import_module(name, package)

    def reload(self, module: ModuleType) -> ModuleType:
        if SOURCE not in getattr(module, "__dict__", ()):
            return _reload(module)
        self.run_again(module)
        return module

    def own(self, name: str, importer: str = "") -> ModuleType:
        """Returns a file of the submission as a module, or else a stand-in for a folder above one."""
        files = self.program.files_for(name, importer) if name else []
        questions = self.program.questions_imported(name, importer) if files else []
        if questions and self.program.is_support(importer):
            return exercise_module(name, lambda: self.load_best(files, questions), lambda: self.has_loaded, questions)
        module = self.load_best(files, questions) if files else ModuleType(name)

        def member(item: str) -> ModuleType:
            asker = sys._getframe(1).f_globals.get(SOURCE, importer)  # a package's module serves every importer
            if item.startswith("__") or (files and not self.program.has_module(f"{name}.{item}", asker)):
                raise AttributeError(f"module {name!r} has no attribute {item!r}")
            return self.own(f"{name}.{item}".lstrip("."), asker)

        if not files or files[0].endswith("__init__.py"):
            vars(module).setdefault("__getattr__", member)
        return module


def _merged(own: ModuleType, name: str) -> ModuleType:
    """Returns the module for a file that is named like a library: it has the contents of both.

    Where both have a name, the student's counts, as in Python. But Python never lets a file hide `time` or `os`, and
    whether one hides `math` depends on the build, so compiled and start-up modules keep their own names.
    """
    try:
        library = _import_module(name)
    except ImportError:
        return own
    contents = {key: value for key, value in vars(library).items() if not key.startswith("__")}
    is_compiled = not getattr(library, "__file__", "").endswith(".py")
    if is_compiled or name in ("abc", "codecs", "io", "os", "site", "stat"):
        merged = ModuleType(name)
        vars(merged).update({key: value for key, value in vars(own).items() if not key.startswith("__")} | contents)
        return merged
    for key, value in contents.items():  # a name that the file only imported, as in `import random`, is no rival
        if key not in vars(own) or vars(own)[key] is library:
            vars(own)[key] = value
    return own
