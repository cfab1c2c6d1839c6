"""Decides how objects cross between a student's code and a test suite, at the student's end."""

import builtins
import functools
import importlib
import os
import sys
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from grader.guest.calls import Surroundings
from grader.guest.imports import SOURCE
from grader.guest.suite_streams import Input, Output, Unsent
from grader.wire.mirrors import MirrorClass
from grader.wire.peer import OWN_MODULE, UNNAMED_CLASSES, Peer, loaded_class

LARGE_BYTES = 2**24  # a larger array or table stays here


class GuestCrossing(Peer):
    """Writes the student's objects and reads the test's. `SuiteCaller` adds the requests that carry them."""

    def __init__(self, surroundings: Surroundings) -> None:
        super().__init__(os.path.realpath(os.getcwd()), 1, surroundings.support)
        self.surroundings, self.printed = surroundings, Unsent()
        self.streams = Input(self.ask), Output(self.printed, False), Output(self.printed, True)
        self.replaced: dict[tuple[int, str], tuple[Any, Any]] = {}  # what a patch took the place of, with its owner
        self.seeming: dict[tuple[type, ...], type] = {}  # the results of `seeming_class`, by their bases

    @abstractmethod
    def ask(self, action: str, *operands: Any) -> Any:
        """Asks something of the test, and serves its requests meanwhile."""

    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        return self.ask(action, mirror, *(operands[:2] if action == "__exit__" else operands))

    def support_module(self, name: str) -> ModuleType:
        return self.surroundings.import_support(name)

    def find_named(self, module: str, path: Sequence[str]) -> Any:
        """Returns what some attributes lead to, starting from a library or a support module."""
        home = self.support_module(module) if module in self.support else importlib.import_module(module)
        return functools.reduce(getattr, path, home)

    def library_class(self, module: str, name: str) -> type | None:
        kind = loaded_class(module, name)
        return kind if kind and issubclass(kind, BaseException) else None

    def new_class(self, module: str, name: str, bases: list[Any], specials: list[str]) -> type:
        kind = super().new_class(module, name, bases, specials)
        twin = _library_twin(kind)
        protocols: tuple[Any, ...] = Sequence, Mapping
        for protocol in (each for each in protocols if twin and issubclass(twin, each)):
            protocol.register(kind)  # for `match`, which looks at the class itself
        return kind

    def seeming_class(self, mirror: Any) -> type:
        """Returns a class that also derives from the libraries' classes which the real object's does."""
        kind = type(mirror)
        if kind.__module__ == "unittest.mock":
            if (kind,) not in self.seeming:  # each mock has a class of its own
                self.seeming[kind,] = self.ask("spec", mirror) or kind
            return self.seeming[kind,]
        real = [each for each in map(_library_twin, kind.__mro__) if each]
        if not real or id(kind) not in self.mirror_numbers or real[0].__name__ == kind.__name__:
            return real[0] if real else kind
        bases = kind, *(each for each in real if not any(each in other.__mro__[1:] for other in real))
        if bases not in self.seeming:
            self.seeming[bases] = kind
            with suppress(TypeError):  # nothing can derive from it so, as with `Enum`
                made = MirrorClass(kind.__name__, bases, {"__module__": kind.__module__})
                self.seeming[bases] = self.remember(self.mirror_numbers[id(kind)][0], made)
        return self.seeming[bases]

    def module_of(self, kind: type) -> str:
        module = sys.modules.get(kind.__module__)
        return OWN_MODULE if hasattr(module, SOURCE) or kind.__module__ == "__main__" else str(kind.__module__)

    def form_of(self, value: Any) -> str:
        form = super().form_of(value)
        is_large = form in ("numpy.ndarray", "pandas.DataFrame", "pandas.Series") and value.size * 8 > LARGE_BYTES
        return "" if is_large else form

    def write_object(self, value: Any, depth: int) -> Any:
        if issubclass(type(value), ModuleType):
            is_own = (SOURCE in vars(value) or value.__name__ == "__main__") and value.__name__ not in self.support
            return ["module", self.lend(value), "" if is_own else value.__name__]
        return super().write_object(value, depth)

    def read_object(self, tag: str, parts: list[Any], depth: int) -> Any:
        if tag == "named":
            module, *path = parts
            if module == "builtins" and (id(builtins), path[0]) in self.replaced:
                return self.replaced[id(builtins), path[0]][1]
            return self.find_named(module, path)
        if tag == "stream":
            return self.streams[parts[0]]
        if tag == "function":
            if parts[0] not in self.mirrors:
                self.mirrors[parts[0]] = self.remember(parts[0], self.lent_function(*parts[1:]))
            return self.mirrors[parts[0]]
        return super().read_object(tag, parts, depth)

    def lent_function(self, name: str, doc: str | None) -> Callable[..., Any]:
        """Returns a real function that calls the test's, so that a decorator or a class can treat it as any other."""

        def function(*args: Any, **keywords: Any) -> Any:
            return self.ask("call", function, args, tuple(keywords.items()))

        function.__name__ = function.__qualname__ = name
        function.__doc__ = doc
        return function


def _library_twin(kind: type) -> type | None:
    """Returns the library's class that a class's mirror stands for or could not derive from, if it is imported here."""
    if type(kind) is not MirrorClass or issubclass(kind, BaseException):
        return None
    module, name = kind.__module__, kind.__name__
    if module == "builtins" and name in UNNAMED_CLASSES:
        return UNNAMED_CLASSES[name]
    is_library = module not in ("__main__", "typing") and not hasattr(sys.modules.get(module), SOURCE)
    return (loaded_class(module, name) if is_library else None) or vars(kind).get("__left_out__")
