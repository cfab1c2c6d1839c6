"""Lists the ways in which student code can lose its process."""

from typing import NamedTuple

from grader.model.findings import Audience, Code
from grader.model.result import Status


class StopCode(Code):
    """Why a child was stopped. Each completes a sentence about the code that was running."""

    TOO_SLOW = Audience.STUDENT, "was stopped after {seconds:g} s"
    QUESTION_TOO_SLOW = Audience.STUDENT, "took more than {seconds:g} s over all its cases"
    OUT_OF_TIME = Audience.STUDENT, "was not reached in the submission's {seconds:g} s"
    SLOW_TO_LOAD = Audience.STUDENT, "took more than {seconds:g} s to load"
    OUT_OF_MEMORY = Audience.STUDENT, "used more than {megabytes:g} MB of memory"
    OUT_OF_SCRATCH = Audience.STUDENT, "wrote more than {megabytes:g} MB of files"
    TOO_MANY_THREADS = Audience.STUDENT, "started more than {count} threads"
    SENT_TOO_MUCH = Audience.STUDENT, "sent more than {megabytes:g} MB"
    GARBLED = Audience.STUDENT, "interfered with the grader's channel"
    CRASHED = Audience.STUDENT, "crashed Python"
    EXITED = Audience.STUDENT, "ended Python (exit status {status})"


_TIMEOUTS = (StopCode.TOO_SLOW, StopCode.QUESTION_TOO_SLOW, StopCode.OUT_OF_TIME, StopCode.SLOW_TO_LOAD)


class Position(NamedTuple):
    """Where a child says that it is: at a statement, or at a call of one of the jobs that it was sent."""

    step: int
    call: int = 0


class Stopped(Exception):
    """The child is gone, through the fault of the code in it."""

    def __init__(self, code: StopCode, position: Position | None = None, **data: object) -> None:
        self.code, self.position, self.finding = code, position, code.found(**data)

    @property
    def status(self) -> Status:
        return "timeout" if self.code in _TIMEOUTS else "memory" if self.code is StopCode.OUT_OF_MEMORY else "error"
