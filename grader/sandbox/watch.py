"""Holding a child to its limits, from outside."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from grader.inside.protocol import CALL, IMPORTING, MAJOR, MINOR, STAGE, STATEMENT
from grader.model.errors import GraderFault
from grader.model.result import Status
from grader.model.settings import MB, Limits
from grader.sandbox.process import Process

TICK = 0.02
IMPORT_SECONDS = 60  # that one child may spend importing libraries, uncharged
BACKSTOP = 30  # a machine this many times slower than its CPU clock is the grader's problem
SCRATCH_ENTRY_BYTES = 4096  # what even an empty file or folder costs


class Stopped(Exception):
    """The child is gone, by its own fault. `what` completes a sentence about the code that was running."""

    def __init__(self, status: Status, what: str, position: tuple[int, int, int] | None) -> None:
        self.status, self.what, self.position = status, what, position


class OutOfTime(Stopped):
    """The whole submission's time is spent."""


def position_of(process: Process) -> tuple[int, int, int]:
    return process.position[STAGE], process.position[MAJOR], process.position[MINOR]


class Watch:
    """Time is CPU time, plus time asleep, so that neither a busy machine nor `sleep` changes a score."""

    def __init__(self, limits: Limits, own_seconds: dict[int, float]) -> None:
        self.limits, self.own_seconds = limits, own_seconds
        self.allowance = limits.submission_seconds + 2 * sum(own_seconds.values())
        self.total = 0.0
        self.hurry: float | None = None  # a shorter limit on questions, for work that only improves feedback

    def begin(self, process: Process, folder: str, scratch_bytes: int) -> None:
        self.process, self.folder, self.scratch_bytes = process, folder, scratch_bytes
        self.by_question: dict[int, float] = {}
        self.position: tuple[int, int, int] | None = None
        self.here = self.wall_here = self.importing = self.seconds = 0.0
        self.looked = time.monotonic()

    def excuse(self) -> None:
        """Time so far was the grader's own, spent starting the child."""
        self.seconds = self.process.usage().seconds

    def tick(self) -> None:
        now = time.monotonic()
        if now - self.looked < TICK:
            return
        usage, position, limits = self.process.usage(), position_of(self.process), self.limits
        wall, self.looked = min(now - self.looked, 1), now  # the grader itself may have been suspended
        spent = usage.seconds - self.seconds or usage.asleep * min(wall, 2 * TICK)
        self.seconds = usage.seconds
        if self.process.position[IMPORTING] and self.importing < IMPORT_SECONDS:
            self.importing += spent
            spent = 0
        self.total += spent
        same, self.position = position == self.position, position
        self.here, self.wall_here = (self.here + spent, self.wall_here + wall) if same else (0, 0)
        # Each restart runs the top level again, so slow demos must not be left to use up everything.
        limit = limits.statement_seconds / (1 if self.total < self.allowance / 3 or position[0] != STATEMENT else 10)
        if position[0] == CALL:
            own = self.hurry or self.own_seconds.get(position[1])
            limit, whole = own or limits.call_seconds, own or limits.question_seconds
            self.by_question[position[1]] = self.by_question.get(position[1], 0) + spent
            if self.by_question[position[1]] > whole:
                raise Stopped("timeout", f"took more than {whole:g} s over all its cases", position)
        if self.here > limit:
            raise Stopped("timeout", f"was stopped after {limit:g} s", position)
        self.check_total()
        if self.wall_here > BACKSTOP * limit + IMPORT_SECONDS:
            raise GraderFault("The machine is too busy to run this submission.")
        if usage.threads > limits.threads:
            raise Stopped("error", f"started more than {limits.threads} threads", position)
        self.check_scratch(self.process.unlinked_bytes())

    def check_total(self) -> None:
        if self.total > self.allowance:
            raise OutOfTime("timeout", f"was not reached in the submission's {self.allowance:g} s", None)

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        self.check_total()
        self.hurry, self.by_question = seconds, {}
        try:
            yield
        finally:
            self.hurry = None

    def check_scratch(self, unlinked: int = 0) -> None:
        room = self.limits.scratch_mb * MB + self.scratch_bytes - unlinked
        if folder_bytes(self.folder, room) > room:
            raise Stopped("error", f"wrote more than {self.limits.scratch_mb:g} MB of files", position_of(self.process))


def folder_bytes(top: str, enough: float) -> float:
    """Stops counting at `enough`. A folder that cannot be measured is taken to be too full."""
    size, waiting = 0, [top]
    while waiting and size <= enough:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    size += max(entry.stat(follow_symlinks=False).st_size, SCRATCH_ENTRY_BYTES)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return enough + 1
    return size
