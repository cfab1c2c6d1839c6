"""What `import` means in student code: their own files under any likely name, and permitted libraries only."""

import builtins
import importlib
import posixpath
import re
import sys
from collections.abc import Callable, Collection, MutableSequence, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from .protocol import IMPORTING

# What a first use of a library would import, where that is more than its top level.
_PRELOADS = {"scipy": "scipy.stats", "matplotlib": "matplotlib.pyplot"}
_COMPANIONS = {"matplotlib": ("mpl_toolkits", "pylab")}
_import, _import_module = builtins.__import__, importlib.import_module


def import_names(library: str) -> tuple[str, ...]:
    return (library, *_COMPANIONS.get(library, ()))


def preload(libraries: Collection[str]) -> None:
    for library in libraries:
        with suppress(ImportError):  # the judge sees for itself that it is missing
            _import_module(_PRELOADS.get(library, library))


def refusal(name: str, libraries: Collection[str]) -> str:
    permitted = ", ".join(("the standard library", *libraries))
    return f"{name!r} is not one of your files, and this course permits only {permitted}"


def likely_name(path: str) -> str:
    """`Copy of Finite-Class (1).py` and `finite_class-2.py` both stand for `finiteclass`."""
    stem = posixpath.basename(path).partition(".")[0].lower()
    return re.sub(r"^copy of |\(\d+\)|[- ](?:\d+|copy|[\da-f-]{36})$|[\W_]", "", stem)


class Importer:
    def __init__(
        self,
        libraries: Collection[str],
        paths: Callable[[], list[str]],
        best_module: Callable[[list[str]], ModuleType],
        position: MutableSequence[int],
    ) -> None:
        self.libraries, self.paths, self.best_module, self.position = libraries, paths, best_module, position
        self.permitted = {name for library in libraries for name in import_names(library)}
        importlib.import_module = self.import_module

    def __call__(
        self, name: str, scope: Any = None, _: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        if fromlist == [] and scope:  # how an extension module imports its own dependency; statements never do
            return _import(name)
        importer = (scope or {}).get("__source__", "")
        top = name.partition(".")[0]
        is_library = top in self.permitted or top in sys.stdlib_module_names
        if is_library and not level and not self.files(top, importer, exact=True):
            self.position[IMPORTING] = 1
            try:
                return _import(name, None, None, fromlist or ())
            finally:
                self.position[IMPORTING] = 0
        if not (level or self.exists(name, importer) or any(self.files(item, importer) for item in fromlist or ())):
            raise ModuleNotFoundError(refusal(top, self.libraries))
        module = self.own(name, importer)
        return module if fromlist or name == top else self.own(top, importer)

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        scope = sys._getframe(1).f_globals
        return self(name, scope, None, ("*",)) if "__source__" in scope else _import_module(name, package)

    def files(self, name: str, importer: str, exact: bool = False) -> list[str]:
        """The files that `name` may mean, the likeliest first."""
        tail = "/" + name.replace(".", "/")
        others = [path for path in self.paths() if path != importer]
        forms = (f"{tail}.py", f"{tail}/__init__.py")
        beside = [(posixpath.dirname(importer) + form).lstrip("/") for form in forms]
        if exact:
            return [path for path in beside if path in others]
        found = sorted((path for path in others if f"/{path}".endswith(forms)), key=lambda path: path not in beside)
        return found + [path for path in others if path not in found and likely_name(path) == likely_name(tail)]

    def exists(self, name: str, importer: str) -> bool:
        folder = "/" + name.replace(".", "/") + "/"
        return bool(self.files(name, importer)) or any(folder in f"/{path}" for path in self.paths())

    def own(self, name: str, importer: str = "") -> ModuleType:
        """A file of the submission, or else a stand-in for the folders above one."""
        files = self.files(name, importer) if name else []
        module = self.best_module(files) if files else ModuleType(name)

        def member(item: str) -> ModuleType:
            if item.startswith("__") or (files and not self.exists(f"{name}.{item}", importer)):
                raise AttributeError(f"module {name!r} has no attribute {item!r}")
            return self.own(f"{name}.{item}".lstrip("."), importer)

        if not files or files[0].endswith("__init__.py"):
            vars(module).setdefault("__getattr__", member)
        return module
