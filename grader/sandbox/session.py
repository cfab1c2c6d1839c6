"""Runs one submission in a sandbox: loads it, sends it calls, and starts again when a child is lost."""

import logging
import math
import os
import posixpath
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol, TypeVar

import msgspec

from grader.guest import scratch
from grader.model.errors import GraderFault
from grader.model.rules import Breach
from grader.model.settings import MB
from grader.model.source import Source
from grader.sandbox import channel
from grader.sandbox.interface import Process, Sandbox
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.stops import StopCode, Stopped
from grader.wire.framing import OUT_OF_MEMORY, OUT_OF_SCRATCH, START_SECONDS
from grader.wire.messages import (
    Answered,
    Ask,
    Borrow,
    Borrowed,
    Chosen,
    Job,
    Load,
    Loaded,
    Prepare,
    Prepared,
    Request,
    StandIn,
    StatementReport,
)

T = TypeVar("T")
log = logging.getLogger(__name__)
MAX_STOPPED_STATEMENTS = 100
BORROWED_BYTES = 64 * MB  # of a stand-in's call, whose arguments the student chooses
LOADED_BYTES = 4 * MB  # the most that the response to `Load` can need
# Past this share of a submission's time, loading starts again with only what the answers surely need.
SLOW_LOAD_SHARE = 0.1
_BYTES_MARKERS = (0xC4, 0xC5, 0xC6)  # how MessagePack begins a stand-in's call, and no response


class Loan(Protocol):
    """Answers the calls of one child's stand-ins."""

    stand_ins: list[StandIn]
    is_excused: bool  # the cost of those calls is kept out of the limits of a call and a question

    @property
    def seconds(self) -> float:
        """Returns the time that answering has taken, outside this process."""

    @property
    def sources(self) -> list[Source]:
        """Returns the files that the stand-ins need, if the submission has none of those names."""

    def answer(self, borrow: Borrow) -> bytes: ...

    def close(self) -> None: ...


class GuestSession:
    """One submission's children, one after another. With `whole`, each runs every statement, needed or not."""

    def __init__(
        self,
        sandbox: Sandbox,
        sources: list[Source],
        files: Mapping[str, bytes],
        watcher: LimitWatcher,
        whole: bool = False,
    ) -> None:
        self.sandbox, self.sources, self.files, self.watcher, self.whole = sandbox, sources, files, watcher, whole
        self.process: Process | None = None
        self.loan: Loan | None = None
        self.copies: dict[str, list[int]] = {}  # see `Load.copies`
        self.cut_short: dict[int, float] = {}  # see `Load.cut_short`
        self.loaded: Loaded | None = None  # of the present child
        self.is_fresh = True  # no answer has been called in the present child
        self.libraries: list[str] = []
        self.runs_everything = True
        self.stopped: dict[int, Stopped] = {}  # the statements that ended a child, by number
        self.strict_from: int | None = None  # see `Prepare.strict_from`; -1 puts it before the first statement
        self.measures_statements = False  # the child checks the size of its folder after each statement
        self.may_take_shortcut = not whole
        self.breaches: dict[str, dict[str, list[Breach]]] = {}  # see `Prepared.breaches`
        self.suite = ""  # see `Prepare.suite`
        self.chosen: dict[str, Chosen] | None = None  # see `Prepared.chosen`

    def another(self, whole: bool, loan: Loan | None = None) -> "GuestSession":
        """Ends this session's child, and returns a session that leaves out the statements that were stopped.

        With a loan it runs them again, since one of the answers that are replaced may be what stopped them.
        """
        self.close()
        session = GuestSession(self.sandbox, self.sources, self.files, self.watcher, whole)
        session.stopped = {} if loan else dict(self.stopped)
        session.lend(loan)
        return session

    def lend(self, loan: Loan | None) -> None:
        """Ends the present child. Later ones have these stand-ins, or none."""
        self.close()
        self.loan, self.suite = loan, ""
        self.may_take_shortcut &= loan is None

    def run_for(self, suite: str) -> None:
        """Sees that the next calls go to a fresh child, loaded up to this test suite's place, or with "" to the end."""
        if suite != self.suite or not self.is_fresh:
            self.close()
        self.suite = suite

    def analyse(self) -> list[StatementReport]:
        """Returns the analysis of the source, from a new child in which no student code runs."""
        try:
            return self.prepare(analyse=True).analysis
        finally:
            self.close()

    def breaches_without(self, failed: list[int]) -> dict[str, dict[str, list[Breach]]]:
        """Returns the rules that are broken if these statements are left out, from a new child."""
        try:
            return self.prepare(failed=failed).breaches
        finally:
            self.close()

    def load(self) -> Loaded:
        """Starts a child and loads the submission, if that is not done. A statement that ends one is then skipped."""
        while self.loaded is None:
            prepared = self.prepare()
            self.breaches = prepared.breaches
            may_hurry = self.strict_from != -1 and not prepared.is_whole
            self.watcher.begin_loading(
                prepared.statement_count, self.watcher.allowance * SLOW_LOAD_SHARE if may_hurry else math.inf
            )
            try:
                request = Load(
                    self.watcher.scratch_budget if self.measures_statements else None,
                    self.loan.stand_ins if self.loan else [],
                    self.copies,
                    self.cut_short,
                )
                loaded = self.exchange(request, Loaded, LOADED_BYTES)
                # What the top level left behind is not held against the first question.
                left_behind = int(self.watcher.check_scratch())
                self.watcher.scratch_budget = left_behind + int(self.watcher.limits.scratch_mb * MB)
                self.loaded = None if prepared.took_shortcut and loaded.needs_analysis else loaded
            except Stopped as stop:
                self.close()
                if not prepared.took_shortcut:
                    self.avoid(stop)
            self.may_take_shortcut = prepared.took_shortcut and self.loaded is not None
        return self.loaded

    def avoid(self, stop: Stopped) -> None:
        """Changes how the next child loads, so that it gets past what stopped the last. Raises if nothing would."""
        log.info("Loading was stopped: it %s", stop.finding)
        self.chosen = None  # the suites' statements depend on `strict_from`
        if stop.code is StopCode.SLOW_TO_LOAD:
            self.strict_from = -1
        elif stop.code is StopCode.OUT_OF_SCRATCH and not self.measures_statements:
            self.measures_statements = True  # a look from outside may come one statement late
        elif stop.position and stop.position.step not in self.stopped and len(self.stopped) < MAX_STOPPED_STATEMENTS:
            self.stopped[stop.position.step] = stop
            self.strict_from = stop.position.step if self.strict_from is None else self.strict_from
        else:
            raise stop

    def prepare(self, analyse: bool = False, failed: Sequence[int] = ()) -> Prepared:
        """Starts a child that has parsed the source and has its libraries, but has run none of the student's code."""
        while True:
            self.close()
            self.start()
            import_here = not analyse and (bool(self.libraries) or not self.sandbox.preloads)
            request = Prepare(
                sources=self.all_sources(),
                whole=self.whole,
                stopped=list(self.stopped),
                strict_from=self.strict_from,
                import_here=import_here,
                analyse=analyse,
                may_take_shortcut=self.may_take_shortcut and not analyse and not self.copies,
                failed=list(failed),
                suite=self.suite,
                chosen=self.chosen.get(self.suite) if self.chosen and not self.loan else None,
                chooses_for_suites=self.chosen is None and not self.loan,
            )
            prepared = self.exchange(request, Prepared, math.inf)
            self.chosen = prepared.chosen if request.chooses_for_suites else self.chosen
            self.libraries, self.runs_everything = prepared.libraries, prepared.is_whole
            if prepared.is_ready or analyse:
                return prepared

    def all_sources(self) -> list[Source]:
        if self.loan is None:
            return self.sources
        names = {posixpath.basename(source.path) for source in self.sources}
        return self.sources + [each for each in self.loan.sources if posixpath.basename(each.path) not in names]

    def start(self) -> None:
        self.process = process = self.sandbox.start(self.libraries)
        folder = self.sandbox.folder
        owner = os.stat(folder) if "unprivileged-user" in self.sandbox.protections else None
        placed_bytes = sum(_place(folder, name, data, owner) for name, data in self.files.items())
        if not process.receive(START_SECONDS):
            raise GraderFault("The sandbox could not start a process.")
        self.watcher.watch(process, folder, placed_bytes)

    def ask(self, jobs: list[Job], call_counts: Sequence[int]) -> Answered:
        """Sends one round of calls to the loaded submission."""
        self.load()
        self.is_fresh = False
        self.watcher.begin_calls(jobs, call_counts)
        budgets = [job.byte_budget for job in jobs]
        slack = MB + self.watcher.limits.output_kb * 4096 * len(jobs)
        try:
            # Many quick rounds never wait long enough for a tick of their own. Between those of a test suite the child
            # waits for the tests, so it is looked at for sleep soon after each request instead.
            is_suite = jobs[0].is_of_suite
            self.watcher.tick(is_waiting=is_suite)
            wait = channel.TICK / 10 if is_suite else channel.TICK
            answered = self.exchange(Ask(jobs), Answered, max(budgets) * min(len(jobs) + 1, 8) + slack, wait)
            is_complete = len(answered.replies) == len(answered.printed) == len(jobs)
            if not is_complete or any(
                len(r) > 2 * most + MB for r, most in zip(answered.replies, budgets, strict=True)
            ):
                raise Stopped(StopCode.GARBLED)
            if not jobs[0].is_mid_call:
                self.watcher.check_scratch()
        except Stopped:
            self.close()
            raise
        return answered

    def exchange(self, request: Request, kind: type[T], byte_budget: float, wait: float = channel.TICK) -> T:
        """Sends a request and returns its response. If there is none, it ends the child and raises Stopped."""
        assert self.process
        byte_budget = max(byte_budget, BORROWED_BYTES) if self.loan else byte_budget
        try:
            payload = channel.exchange(self.process, request, byte_budget, self.watcher.tick, wait)
            while self.loan and payload and payload[0] in _BYTES_MARKERS:
                payload = channel.exchange(
                    self.process, self.borrowed(self.loan, payload), byte_budget, self.watcher.tick
                )
            if payload is not None:
                return msgspec.msgpack.decode(payload, type=kind)
            stop = self.cause_of_death()
        except channel.Flooded:
            stop = Stopped(StopCode.SENT_TOO_MUCH, self.watcher.position(), megabytes=self.watcher.limits.reply_mb)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            stop = Stopped(StopCode.GARBLED)
        except Stopped as error:
            stop = error
        self.close()
        raise stop

    def borrowed(self, loan: Loan, payload: memoryview) -> Borrowed:
        """Answers a stand-in's call, and charges the submission for the time that this takes."""
        began = time.thread_time() + loan.seconds
        replies = loan.answer(msgspec.msgpack.decode(msgspec.msgpack.decode(payload, type=bytes), type=Borrow))
        self.watcher.charge(time.thread_time() + loan.seconds - began)
        if loan.is_excused:
            self.watcher.excuse_borrowing(len(payload) + len(replies))
        self.watcher.tick(is_waiting=loan.is_excused)
        return Borrowed(replies)

    def cause_of_death(self) -> Stopped:
        assert self.process
        position, limits = self.watcher.position(), self.watcher.limits
        if self.process.was_killed_from_outside():
            raise GraderFault("The submission's process was killed from outside; the machine may be short of memory.")
        status = self.close()
        if status == OUT_OF_MEMORY:
            return Stopped(StopCode.OUT_OF_MEMORY, position, megabytes=limits.memory_mb)
        if status == OUT_OF_SCRATCH:
            return Stopped(StopCode.OUT_OF_SCRATCH, position, megabytes=limits.scratch_mb)
        if status == -getattr(signal, "SIGKILL", 9):  # it closed the channel, and was still running
            return Stopped(StopCode.GARBLED, position)
        return Stopped(StopCode.CRASHED, position) if status < 0 else Stopped(StopCode.EXITED, position, status=status)

    def close(self) -> int:
        """Ends the present child, if there is one, and returns its exit status."""
        process, self.process, self.loaded, self.is_fresh = self.process, None, None, True
        if process is None:
            return 0
        if self.loan:
            self.loan.close()
        status = process.end()
        scratch.empty(self.sandbox.folder)
        return status


def _place(folder: str, name: str, data: bytes, owner: os.stat_result | None) -> int:
    """Writes a file into the scratch folder, and returns the space taken. A name that no file can have is left out."""
    parts = name.split("/")
    paths = [os.path.join(folder, *parts[: depth + 1]) for depth in range(len(parts))]
    with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
        os.makedirs(os.path.dirname(paths[-1]), exist_ok=True)
        with open(paths[-1], "wb") as file:
            file.write(data)
        if owner:
            for path in paths:
                os.chown(path, owner.st_uid, owner.st_gid)
    return len(data) + scratch.ENTRY_BYTES * len(parts)
