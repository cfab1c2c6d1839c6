"""Serves a test suite's requests in the student's process, and sends the tests those of the student's code."""

import sys
from _thread import RLock
from collections.abc import Callable, MutableSequence, Sequence
from types import ModuleType
from typing import Any

from grader.guest.calls import AskJudge, Interrupted, Surroundings
from grader.guest.statements import Statement
from grader.guest.suite_actions import Actions
from grader.guest.synced_folder import SyncedFolder
from grader.wire.crossing import RAISE, RETURN, Message, decode_message, encode_message


class SuiteCaller(Actions):
    """The student's end of the connection to a suite. `exercise` returns the module that answers an exercise."""

    def __init__(
        self, exercise: Callable[[str], ModuleType], surroundings: Surroundings, statements: Sequence[Statement] = ()
    ) -> None:
        super().__init__(exercise, surroundings, statements)
        self.byte_budget = 0
        self.seed = 0  # of the generators, at the start of each test
        self.ask_judge: AskJudge | None = None
        self.lock = RLock()  # student code may call back from several threads

    def ready(self, data: bytes) -> list[Any]:
        return [decode_message(data)]

    def perform(
        self, calls: Any, byte_budget: int, position: MutableSequence[int], ask_judge: AskJudge | None
    ) -> bytes:
        """Serves one request, and returns its outcome."""
        self.byte_budget, self.ask_judge, self.printed.room = byte_budget, ask_judge, byte_budget // 8
        if calls[0].starts_test:
            self.forget_shared()
            self.memos.clear()
            self.surroundings.reseed(self.seed)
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
        message.printed = self.printed.take()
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
