"""Connects the tests to a student's code: it sends their requests, guards what comes back, and serves callbacks."""

import sys
import threading
from collections.abc import Callable
from typing import Any

from grader.checks.exceptions import ACCIDENTS
from grader.guest.calls import Interrupted
from grader.suites.allowance import Refused
from grader.suites.findings import SuiteCode
from grader.suites.inspecting import derive
from grader.suites.messages import Sent, Start
from grader.suites.modules import ModuleMirror
from grader.suites.objects import ObjectCrossing
from grader.suites.transcript import Transcript, words_for
from grader.suites.using import use
from grader.suites.workplace import Workplace
from grader.wire.crossing import RAISE, RETURN, Message, decode_message, encode_message
from grader.wire.decode import Malformed
from grader.wire.mirrors import COMPARING, MirrorClass


class StudentLine(ObjectCrossing):
    """The tests' end of the line. `exchange` sends a message to the student's process, and returns the next from it."""

    def __init__(self, start: Start, workplace: Workplace, exchange: Callable[[Sent], bytes]) -> None:
        super().__init__(start, workplace)
        self.exchange = exchange
        self.transcript = Transcript(self.folder)
        self.lock = threading.RLock()  # a test may call from several threads
        self.depth, self.is_unscored = 0, False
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
            self.lending.begin()

    def ask(self, source: str, action: str, *operands: Any) -> Any:
        """Asks something of the student's process.

        `source` names what any objects in the outcome come from, for the deed "objects from SOURCE".
        """
        if self.is_unscored and self.start.skips_unscored:
            raise Refused
        with self.lock:
            callbacks, self.allowance.callbacks_running = self.allowance.callbacks_running, 0
            try:
                for request in self.workplace.requests():
                    match request:
                        case "patch", module, path, _:
                            self.transcript.replaced[".".join([module, *path]).removeprefix("builtins.")] = None
                    self.converse("", *request)
                return self.converse(source, action, *operands)
            finally:
                self.allowance.callbacks_running = callbacks

    def converse(self, source: str, action: str, *operands: Any) -> Any:
        """Sends one request, serves callbacks until it has an outcome, and returns or raises that."""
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
        sent = Sent(encode_message(message), is_mid_call, self.transcript.code(), self.is_unscored)
        return decode_message(self.exchange(sent))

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
            refusal = self.allowance.refusal
            if self.messages > self.most_messages or (refusal and refusal.code is SuiteCode.TOO_MANY_CALLS):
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

    def on_mirror(self, action: str, mirror: Any, *operands: Any) -> Any:
        if type(mirror) is MirrorClass and id(mirror) not in self.mirror_numbers:
            derive(self, mirror)
        return use(self, action, mirror, operands)

    def new_module(self) -> ModuleMirror:
        return ModuleMirror(self)
