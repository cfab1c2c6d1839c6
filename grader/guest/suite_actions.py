"""Does to a student's code what a test suite, in another process, asks for."""

import builtins
import copy
import importlib
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType, new_class
from typing import Any

from grader.guest.calls import Surroundings
from grader.guest.statements import Statement
from grader.guest.suite_objects import GuestCrossing
from grader.guest.suite_source import source_of
from grader.guest.synced_folder import SyncedFolder
from grader.wire.mirrors import SPECIAL_METHODS, call_special

_ABSENT = object()


class Actions(GuestCrossing):
    """Has a method for each request. `exercise` returns the module that answers an exercise."""

    def __init__(
        self, exercise: Callable[[str], ModuleType], surroundings: Surroundings, statements: Sequence[Statement]
    ) -> None:
        super().__init__(surroundings)
        self.exercise, self.statements = exercise, statements
        self.memos: dict[int, dict[int, Any]] = {}  # of the test's calls of `deepcopy`, by number
        self.files: SyncedFolder | None = None

    def act(self, action: str, target: Any = None, *operands: Any) -> Any:
        if action == "call":
            return target(*operands[0], **dict(operands[1]))
        if action in SPECIAL_METHODS:
            return call_special(action, target, *operands)
        return getattr(self, f"do_{action}")(target, *operands)

    def keep_original(self, target: Any, name: str) -> None:
        """Notes an attribute that is about to be patched. Deleting the patch puts it back."""
        self.replaced.setdefault((id(target), name), (target, vars(target).get(name, _ABSENT)))

    def undo_patches(self) -> None:
        for (_, name), (target, _) in list(self.replaced.items()):
            self.do_delattr(target, name)

    # What a test can ask, beside calls and special methods.

    def do_import(self, name: str) -> Any:
        return self.exercise(name)

    def do_getattr(self, target: Any, name: str) -> Any:
        return getattr(target, name)

    def do_setattr(self, target: Any, name: str, value: Any) -> None:
        if isinstance(target, type):  # a patch takes a class's mirror to be empty, and so ends by deleting
            self.keep_original(target, name)
        setattr(target, name, value)

    def do_delattr(self, target: Any, name: str) -> None:
        _, original = self.replaced.pop((id(target), name), (None, _ABSENT))
        if original is _ABSENT:
            delattr(target, name)
        else:
            setattr(target, name, original)

    def do_patch(self, module: str, path: tuple[str, ...], *value: Any) -> None:
        """Replaces something of a library's. With no value, it puts the original back."""
        with suppress(ImportError, AttributeError):  # then student code cannot be using it
            target, name = self.find_named(module, path[:-1]), path[-1]
            if value:
                self.keep_original(target, name)
                setattr(target, name, *value)
            else:
                self.do_delattr(target, name)

    def do_surround(self, folder: str, variables: tuple[tuple[str, str | None], ...]) -> None:
        """Takes on the test's working folder, and its changes to the environment."""
        os.chdir(folder)
        for name, value in variables:
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def do_seed(self, module: str, seed: Any) -> None:
        importlib.import_module(module).seed(seed)

    def do_sync_files(self, _: None) -> None:
        self.files = SyncedFolder(self.folder)

    def do_pass_warnings(self, _: None) -> None:
        warnings.simplefilter("always")
        warnings.showwarning = lambda message, *_, **__: self.ask("warn", message)

    def do_pass_logs(self, _: None) -> None:
        import logging

        def emit(record: logging.LogRecord) -> None:
            has_own_level = logging.getLogger(record.name).getEffectiveLevel() > 1
            self.ask("log", record.name, record.levelno, record.getMessage(), has_own_level)

        handler = logging.Handler()
        vars(handler)["emit"] = emit
        self.do_patch("logging", ("root", "handlers"), [handler])
        self.do_patch("logging", ("root", "level"), 1)
        logging.root.setLevel(1)  # which also clears what loggers remember of it

    def do_source(self, target: Any) -> str:
        return source_of(target, self.statements)

    def do_derive(self, name: str, bases: tuple[type, ...], members: tuple[Any, ...]) -> type:
        """Makes a class that a test has derived from the student's. `suites.inspecting.derive` lists its members."""
        body = {key: vars(builtins)[form](*parts) if form else parts[0] for key, form, *parts in members}
        return new_class(name, bases, exec_body=lambda scope: scope.update(body, __module__="__main__"))

    def do_copy(self, target: Any) -> Any:
        return copy.copy(target)

    def do_deepcopy(self, target: Any, memo_number: int) -> Any:
        return copy.deepcopy(target, self.memos.setdefault(memo_number, {}))

    def do_contents(self, target: Any, kind: type) -> Any:
        return kind(target)

    def do_dir(self, target: Any) -> Any:
        return dir(target)

    def do_await(self, target: Any) -> Any:
        import asyncio

        return asyncio.run(target)

    def do_parameters(self, target: Any) -> Any:
        import inspect

        parameters = inspect.signature(target).parameters.values()
        return tuple(
            (each.name, int(each.kind), *[each.default][: each.default is not each.empty]) for each in parameters
        )
