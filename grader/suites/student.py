"""The tests' end of the line to a student's code: it asks, guards what comes back, and serves callbacks."""

import dataclasses
import functools
import inspect
import sys
import threading
import types
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath
from typing import Any

from grader.checks.exceptions import ACCIDENTS
from grader.guest.calls import Interrupted
from grader.suites.allowance import Allowance, Refused
from grader.suites.findings import SuiteCode
from grader.suites.inspecting import derive
from grader.suites.lending import Lending
from grader.suites.messages import Sent, Start
from grader.suites.modules import ModuleMirror
from grader.suites.transcript import Transcript
from grader.suites.using import use
from grader.suites.workplace import Workplace
from grader.wire.crossing import RAISE, RETURN, Message, decode_message, encode_message
from grader.wire.decode import Malformed
from grader.wire.mirrors import COMBINING, COMPARING, MirrorClass, is_mirror
from grader.wire.peer import OWN_MODULE, Peer, loaded_class

_NEVER_LENT = (types.FrameType, types.CodeType, types.TracebackType)
_SEEMING = {kind.__name__: kind for kind in (types.FunctionType, types.GeneratorType)}


class StudentLine(Peer):
    """`exchange` sends a message to the student's process, and returns the next one from it."""

    def __init__(self, start: Start, workplace: Workplace, exchange: Callable[[Sent], bytes]) -> None:
        super().__init__(workplace.folder, -1, start.suite.support)
        self.start, self.workplace, self.exchange = start, workplace, exchange
        self.allowance: Allowance = workplace.allowance
        self.lending = Lending(self.allowance, self.is_authored_module)
        self.transcript = Transcript(self.folder)
        self.lock = threading.RLock()  # a test may call from several threads
        self.source = ""  # what the objects that are arriving come from, such as "area()" or ".balance"
        self.sources: dict[int, str] = {}  # of each mirror, by identity
        self.inert: set[int] = set()  # the mirrors of objects that came where the reference gave plain data
        self.depth = 0
        self.begin("", 0)

    def begin(self, test: str, usual_messages: int | None) -> None:
        """Starts on a test. If it takes far more messages than it does with the reference, it will never end."""
        self.test, self.is_new_test, self.messages = test, bool(test), 0
        self.most_messages = sys.maxsize if usual_messages is None or not test else 20 * usual_messages + 20_000
        self.raised: tuple[BaseException, str] | None = None  # by the latest request, with the student's lines
        self.missing_name = ""
        self.allowance.refusal = None
        self.transcript.begin()
        if test:
            self.forget_shared()

    def is_authored(self, path: str) -> bool:
        return path.startswith((self.folder, self.start.public, str(PurePath(self.start.secret or self.folder).parent)))

    def is_authored_module(self, name: str) -> bool:
        return self.is_authored(getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or "")

    # Requests, in both directions.

    def ask(self, source: str, action: str, *operands: Any) -> Any:
        """Asks something of the student's process. `source` names what any objects in the outcome come from."""
        with self.lock:
            callbacks, self.allowance.callbacks_running = self.allowance.callbacks_running, 0
            try:
                for request in self.workplace.requests():
                    self.converse("", *request)
                return self.converse(source, action, *operands)
            finally:
                self.allowance.callbacks_running = callbacks

    def converse(self, source: str, action: str, *operands: Any) -> Any:
        if not self.depth:
            self.watch_less()
        self.raised, message = None, self.pack(action, operands)
        self.depth += 1
        try:
            response = self.send(message, is_mid_call=self.depth > 1)
            while response.action not in (RETURN, RAISE):
                response = self.send(self.serve(response), is_mid_call=True)
        finally:
            self.depth -= 1
        match response.action, self.take(response, source):
            case _ if self.allowance.refusal:
                raise Refused
            case "return", [value]:
                return value
            case "raise", [error, str(where)] if issubclass(type(error), BaseException):
                self.raised = error, where[:2000]
                self.refuse_accident(error, action)
                raise error
        self.allowance.refuse(SuiteCode.UNREADABLE.found())

    def refuse_accident(self, error: BaseException, action: str) -> None:
        """Keeps an unwritten function, or endless recursion, from passing for the exception that a test expects."""
        accidents = ACCIDENTS if action == "__next__" else ACCIDENTS | {"StopIteration"}  # which would end a `map`
        for name in accidents.intersection(kind.__name__ for kind in type(error).__mro__):
            if not self.allowance.permits(f"{self.test} raises {name}"):
                self.allowance.refuse(SuiteCode.RAISED.found(exception=words_for(error)))

    def send(self, message: Message, is_mid_call: bool) -> Message:
        self.messages += 1
        if self.messages > self.most_messages and not is_mid_call:
            self.allowance.refuse(SuiteCode.TOO_MANY_CALLS.found())
        message.files, message.starts_test, self.is_new_test = self.workplace.changes(), self.is_new_test, False
        return decode_message(self.exchange(Sent(encode_message(message), is_mid_call, self.transcript.code())))

    def take(self, message: Message, source: str) -> list[Any]:
        """Returns a message's operands, having done here what the student's code did to files and streams."""
        self.workplace.apply(message.files)
        for is_error, text in message.printed:
            (sys.stderr if is_error else sys.stdout).write(text)
        self.source = source
        try:
            return self.unpack(message)
        except Malformed:
            self.allowance.refuse(SuiteCode.UNREADABLE.found())

    def serve(self, request: Message) -> Message:
        """Serves a callback, and returns its outcome. A failed assertion in it fails the test, and is not shown."""
        try:
            if self.messages > self.most_messages:
                self.allowance.refuse(SuiteCode.TOO_MANY_CALLS.found())
            subjects = self.take_subjects(request)
            target, *operands = *subjects, *self.take(request, f"a callback's {request.action[:20]}")
            if id(target) not in self.lent_numbers and request.action not in ("stdin", "warn", "log"):
                raise TypeError("the test has not handed this over")
            self.allowance.callbacks_running += 1
            try:
                value = self.lending.serve(request.action, target, *operands)
            finally:
                self.allowance.callbacks_running -= 1
            return self.pack(RETURN, [value])
        except BaseException as error:
            if isinstance(error, Exception | SystemExit | KeyboardInterrupt) and not isinstance(error, AssertionError):
                return self.pack(RAISE, [error])
            failure = SuiteCode.TOO_MANY_CALLS if isinstance(error, Interrupted) else SuiteCode.TEST_FAILED_AFTER
            self.allowance.refusal = self.allowance.refusal or failure.found()
            return self.pack(RAISE, [AssertionError()])

    def take_subjects(self, request: Message) -> list[Any]:
        """Removes and returns the test's own objects that a callback is about, since they are not given to the test."""
        subjects = []
        for _ in range(2 if request.action in COMPARING - {"__contains__"} else 1):
            match request.operands:
                case [["yours", int(number)], *rest] if 0 <= number < len(self.lent):
                    subjects.append(self.lent[number])
                    request.operands = rest
        return subjects

    # How objects cross.

    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        if type(mirror) is MirrorClass and id(mirror) not in self.mirror_numbers:
            derive(self, mirror)
        return use(self, action, mirror, operands)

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
            _SEEMING.get(kind.__name__, kind) if kind.__module__ == "builtins" else getattr(kind, "__left_out__", kind)
        )

    def write(self, value: Any, depth: int) -> Any:
        if type(value) is str and len(value) < 500:
            self.workplace.notice_text(value)
        return super().write(value, depth)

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
                return self.arrived(number, ModuleMirror, lambda: ModuleMirror(self))
            case "support", [str(module), str(name)] if depth == 1:  # the class itself, and not as another's base
                self.refuse_loose(self.support_class(module, name), f"{self.source} is {module}.{name}")
            case "yours", [int(number)]:
                value = super().read_object(tag, parts, depth)
                # Something like `mock.ANY` would equal whatever was expected.
                is_plain = not any(map(_has_own_equality, type(value).__mro__[:-1])) or callable(value)
                if is_plain or self.allowance.permits(f"objects from {self.source}"):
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
            self.inert.update([] if is_live else [id(mirror)])
        return self.mirrors[key]


def _has_own_equality(kind: type) -> bool:
    """Says whether a class defines `==`, other than as a dataclass does by itself."""
    code = getattr(vars(kind).get("__eq__"), "__code__", None)
    is_generated = "__dataclass_fields__" in vars(kind) and code and code.co_filename == "<string>"
    return "__eq__" in vars(kind) and not is_generated


def words_for(error: BaseException) -> str:
    """Words an exception without asking the student's process."""
    text = ", ".join(arg for arg in error.args if type(arg) is str) if is_mirror(error) else _plain_text(error)
    return f"{type(error).__name__[:60]}: {text[:300]}".removesuffix(": ")


def _plain_text(error: BaseException) -> str:
    return str(error) if all(type(arg) in (str, int, float) for arg in error.args) else ""
