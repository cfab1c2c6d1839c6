"""Does to a student's code what a test suite, in another process, asks for."""

import builtins
import copy
import functools
import importlib
import io
import os
import sys
import warnings
from _thread import RLock
from collections.abc import Callable, MutableSequence, Sequence
from contextlib import suppress
from types import ModuleType, new_class
from typing import Any

from grader.guest.calls import AskJudge, Interrupted, Surroundings
from grader.guest.imports import SOURCE
from grader.guest.statements import Statement
from grader.guest.suite_source import source_of
from grader.guest.synced_folder import SyncedFolder
from grader.wire.crossing import RAISE, RETURN, Message, decode_message, encode_message
from grader.wire.mirrors import SPECIAL_METHODS, call_special
from grader.wire.peer import OWN_MODULE, Peer, loaded_class

LARGE_BYTES = 2**24  # a larger array or table stays here
_ABSENT = object()


class _Output(io.TextIOBase):
    """Stands in for standard output or error. What is written goes with the next message."""

    encoding = "utf-8"

    def __init__(self, caller: "SuiteCaller", is_error: bool) -> None:
        self.caller, self.is_error = caller, is_error

    def write(self, text: str) -> int:
        caller = self.caller
        if (room := caller.byte_budget // 8 - caller.printed_size) > 0:
            caller.printed_size += len(text) + 4
            caller.printed.append((self.is_error, str.encode(text[:room], errors="replace").decode()))
        return len(text)

    def close(self) -> None:
        pass


class _Input(io.TextIOBase):
    """Stands in for standard input, and reads the test's."""

    def __init__(self, caller: "SuiteCaller") -> None:
        self.caller = caller

    def read(self, size: int | None = -1) -> str:
        return str(self.caller.ask("stdin", "read", size))

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return str(self.caller.ask("stdin", "readline", size))


class SuiteCaller(Peer):
    """The student's end of the line. `exercise` returns the module that answers an exercise."""

    def __init__(
        self, exercise: Callable[[str], ModuleType], surroundings: Surroundings, statements: Sequence[Statement] = ()
    ) -> None:
        super().__init__(os.path.realpath(os.getcwd()), 1, surroundings.support)
        self.exercise, self.surroundings, self.statements = exercise, surroundings, statements
        self.files: SyncedFolder | None = None
        self.printed: list[tuple[bool, str]] = []
        self.printed_size = self.byte_budget = 0
        self.streams = _Input(self), _Output(self, False), _Output(self, True)
        self.replaced: dict[tuple[int, str], tuple[Any, Any]] = {}  # what a patch took the place of, with its owner
        self.ask_judge: AskJudge | None = None
        self.lock = RLock()  # student code may call back from several threads

    def ready(self, data: bytes) -> list[Any]:
        return [decode_message(data)]

    def perform(
        self, calls: Any, byte_budget: int, position: MutableSequence[int], ask_judge: AskJudge | None
    ) -> bytes:
        """Serves one request, and returns its outcome."""
        self.byte_budget, self.ask_judge = byte_budget, ask_judge
        if calls[0].starts_test:
            self.forget_shared()
            self.surroundings.reseed(0)
        before = sys.stdin, sys.stdout, sys.stderr
        sys.stdin, sys.stdout, sys.stderr = self.streams
        try:
            self.watch_less()
            return self.serve(calls[0])
        finally:
            with self.lock:
                self.ask_judge = None
            sys.stdin, sys.stdout, sys.stderr = before

    def serve(self, request: Message) -> bytes:
        try:
            return self.message(RETURN, self.act(request.action, *self.take(request)))
        except (MemoryError, Interrupted, KeyboardInterrupt):
            raise
        except BaseException as error:
            where = self.surroundings.locate(error.__traceback__)
            try:
                return self.message(RAISE, error.with_traceback(None), where)
            except OverflowError as failure:
                return self.message(RAISE, failure, where)

    def take(self, message: Message) -> list[Any]:
        if message.files:
            (self.files or SyncedFolder(self.folder)).apply(message.files)
        return self.unpack(message)

    def message(self, action: str, *operands: Any) -> bytes:
        message = self.pack(action, operands)
        message.files = self.files.changes() if self.files else {}
        message.printed, self.printed, self.printed_size = self.printed, [], 0
        if len(data := encode_message(message)) > self.byte_budget:
            self.watched.clear()
            raise OverflowError("the result is too large for the grader")
        return data

    def ask(self, action: str, *operands: Any) -> Any:
        """Asks something of the test, and serves its requests meanwhile."""
        with self.lock:
            if self.ask_judge is None:
                raise RuntimeError("this belongs to a test, and works only while the test is calling your code")
            data = self.message(action, *operands)
            while (message := decode_message(self.ask_judge(data))).action not in (RETURN, RAISE):
                data = self.serve(message)
            value = self.take(message)[0]
        if message.action == RAISE:
            raise value
        return value

    def act(self, action: str, target: Any = None, *operands: Any) -> Any:
        if action == "call":
            return target(*operands[0], **dict(operands[1]))
        if action in SPECIAL_METHODS:
            return call_special(action, target, *operands)
        return getattr(self, f"do_{action}")(target, *operands)

    # What a test can ask, beside calls and special methods.

    def do_import(self, name: str) -> Any:
        return self.exercise(name)

    def do_getattr(self, target: Any, name: str) -> Any:
        return dict(vars(target)) if name == "__dict__" else getattr(target, name)

    def do_setattr(self, target: Any, name: str, value: Any) -> None:
        if isinstance(target, type):  # a patch takes a class's mirror to be empty, and so ends by deleting
            self.replaced.setdefault((id(target), name), (target, vars(target).get(name, _ABSENT)))
        setattr(target, name, value)

    def do_delattr(self, target: Any, name: str) -> None:
        _, original = self.replaced.pop((id(target), name), (None, _ABSENT))
        delattr(target, name) if original is _ABSENT else setattr(target, name, original)

    def do_patch(self, module: str, path: tuple[str, ...], *value: Any) -> None:
        """Replaces something of a library's. With no value, it puts the original back."""
        with suppress(ImportError, AttributeError):  # then student code cannot be using it
            home = self.support_module(module) if module in self.support else importlib.import_module(module)
            target, name = functools.reduce(getattr, path[:-1], home), path[-1]
            if value:
                self.replaced.setdefault((id(target), name), (target, vars(target).get(name, _ABSENT)))
            setattr(target, name, *value) if value else self.do_delattr(target, name)

    def undo_patches(self) -> None:
        for (_, name), (target, _) in list(self.replaced.items()):
            self.do_delattr(target, name)

    def do_surround(self, folder: str, variables: tuple[tuple[str, str | None], ...]) -> None:
        os.chdir(folder)
        for name, value in variables:
            os.environ.pop(name, None) if value is None else os.environ.update({name: value})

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
        body = {key: vars(builtins)[form](*parts) if form else parts[0] for key, form, *parts in members}
        return new_class(name, bases, exec_body=lambda scope: scope.update(body, __module__="__main__"))

    def do_copy(self, target: Any) -> Any:
        return copy.copy(target)

    def do_deepcopy(self, target: Any) -> Any:
        return copy.deepcopy(target)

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

    # How objects cross.

    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        return self.ask(action, mirror, *(operands[:2] if action == "__exit__" else operands))

    def support_module(self, name: str) -> ModuleType:
        return self.surroundings.import_support(name)

    def library_class(self, module: str, name: str) -> type | None:
        kind = loaded_class(module, name)
        return kind if kind and issubclass(kind, BaseException) else None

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
            home = self.support_module(module) if module in self.support else importlib.import_module(module)
            return functools.reduce(getattr, path, home)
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
