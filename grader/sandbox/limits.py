"""Holds a submission to its limits, from outside its process."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum

from grader.guest.scratch import folder_bytes
from grader.model.errors import GraderFault
from grader.model.settings import MB, Limits
from grader.sandbox.channel import TICK
from grader.sandbox.interface import Process
from grader.sandbox.stops import Position, StopCode, Stopped
from grader.wire.framing import CALL, NOWHERE, STEP
from grader.wire.messages import Job

FREE_SECONDS = 60  # that a submission may spend, uncharged, on being parsed and on importing libraries
# Well above what a child spends on sending one call to a stand-in, and on each byte of the call and its reply.
BORROW_SECONDS, BORROW_BYTE_SECONDS = 1e-3, 2e-8
BACKSTOP = 30  # wall time of this many times a limit means that the machine is too busy, which is no student's fault


class Phase(Enum):
    """What the judge last asked a child to do. It is known from the request, so student code cannot change it."""

    PREPARING = 0
    LOADING = 1
    CALLING = 2


class LimitWatcher:
    """Counts what one submission uses, over all its children, and raises Stopped when it passes a limit.

    Time is CPU time plus time asleep, so that neither a busy machine nor `sleep` changes a score. `own_seconds` holds
    the limits of the questions that have their own.
    """

    def __init__(
        self, limits: Limits, own_seconds: Mapping[str, float], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.limits, self.own_seconds, self.clock = limits, own_seconds, clock
        self.allowance = limits.submission_seconds + 2 * sum(own_seconds.values())
        self.deadline = self.allowance  # the value of `spent` at which the present work is stopped
        self.spent = self.free_spent = 0.0
        self.hurry: float | None = None  # a shorter limit on each question
        self.charges_sleep = True
        self.disk_was_full = False
        self.threads = 1  # at the last look

    def watch(self, process: Process, folder: str, placed_bytes: int) -> None:
        """Begins to watch a new child, whose scratch folder starts with files of this size."""
        self.process, self.folder = process, folder
        self.scratch_budget = int(self.limits.scratch_mb * MB) + placed_bytes
        self.by_question: dict[str, float] = defaultdict(float)
        self.cpu_seconds, self.looked = 0.0, self.clock()
        self.excused = 0.0  # the seconds that `excuse_borrowing` has allowed since the last look
        self.begin(Phase.PREPARING)

    def begin(self, phase: Phase, steps: Sequence[int] = ()) -> None:
        """Starts on a request, whose steps have these numbers of calls."""
        self.phase, self.steps = phase, steps
        self.seconds_at: dict[Position | None, float] = {}
        self.wall_at: dict[Position | None, float] = defaultdict(float)
        self.phase_seconds = 0.0
        self.process.position[STEP] = NOWHERE

    def begin_loading(self, statement_count: int, seconds: float) -> None:
        """Starts on loading, which may take this long in all."""
        self.begin(Phase.LOADING, [1] * statement_count)
        self.load_seconds = seconds
        self.looked = self.clock()  # no student code has run yet, so there is nothing to see

    def begin_calls(self, jobs: Sequence[Job], call_counts: Sequence[int]) -> None:
        if not jobs[0].is_mid_call:  # a call's limit covers its callbacks
            self.begin(Phase.CALLING, call_counts)
        self.questions = [job.question for job in jobs]
        self.by_question.update({job.question: 0.0 for job in jobs if job.is_first})

    def position(self) -> Position | None:
        """Returns the child's position, if it names something that the child was asked to do."""
        step, call = self.process.position[STEP], self.process.position[CALL]
        if self.phase is Phase.LOADING:
            call = 0
        return Position(step, call) if 0 <= step < len(self.steps) and 0 <= call < self.steps[step] else None

    def tick(self, is_waiting: bool = False) -> None:
        """Looks at the child, unless the last look was just now. One that `is_waiting` for the judge is not asleep."""
        now = self.clock()
        if now - self.looked < (5 * TICK if is_waiting else TICK):
            return
        usage, position = self.process.usage(), self.position()
        wall, self.looked = min(now - self.looked, 1), now  # the grader itself may have been suspended
        is_idling = usage.is_asleep and self.charges_sleep and not is_waiting
        slept = min(wall, 2 * TICK) if is_idling else 0.0
        seconds = (usage.cpu_seconds - self.cpu_seconds) or slept
        self.cpu_seconds, self.threads = usage.cpu_seconds, usage.threads
        if self.phase is Phase.PREPARING and self.free_spent < FREE_SECONDS:
            self.free_spent += seconds
        else:
            self.spent += seconds
        self.check_time(position, max(seconds - self.excused, 0), 0 if self.excused else wall)
        self.excused = 0.0
        self.check_total()
        if usage.threads > self.limits.threads:
            raise Stopped(StopCode.TOO_MANY_THREADS, position, count=self.limits.threads)
        if usage.resident_bytes > self.limits.memory_mb * MB:
            raise Stopped(StopCode.OUT_OF_MEMORY, position, megabytes=self.limits.memory_mb)
        self.check_scratch(usage.unlinked_bytes, position)
        self.check_disk()

    def check_time(self, position: Position | None, seconds: float, wall: float) -> None:
        """Charges time to a position. Each can be used up only once, so a false one gains a child nothing."""
        limit = FREE_SECONDS if self.phase is Phase.PREPARING else self.limits.statement_seconds
        self.phase_seconds += seconds
        if self.phase is Phase.LOADING and self.phase_seconds > self.load_seconds:
            raise Stopped(StopCode.SLOW_TO_LOAD, position, seconds=self.load_seconds)
        if self.phase is Phase.CALLING:
            question = self.questions[position.step if position else 0]
            own = self.hurry or self.own_seconds.get(question)
            limit, question_limit = own or self.limits.call_seconds, own or self.limits.question_seconds
            self.by_question[question] += seconds
            if self.by_question[question] > question_limit:
                raise Stopped(StopCode.QUESTION_TOO_SLOW, position, seconds=question_limit)
        # The time before a position's first sighting was mostly spent at others.
        self.seconds_at[position] = self.seconds_at[position] + seconds if position in self.seconds_at else 0
        if self.seconds_at[position] > limit:
            raise Stopped(StopCode.TOO_SLOW, position, seconds=limit)
        self.wall_at[position] += wall
        if self.wall_at[position] > BACKSTOP * limit + FREE_SECONDS:
            raise GraderFault("The machine is too busy to run this submission.")

    def excuse_borrowing(self, size: int) -> None:
        """Keeps the cost of a stand-in's call out of the limits of a call and a question. The total still has it."""
        self.excused += BORROW_SECONDS + size * BORROW_BYTE_SECONDS

    def charge(self, seconds: float) -> None:
        """Adds time that the judge spent on this submission's replies."""
        self.spent += seconds

    @property
    def is_out_of_time(self) -> bool:
        return self.spent > self.deadline

    def check_total(self) -> None:
        if self.is_out_of_time:
            raise Stopped(StopCode.OUT_OF_TIME, seconds=self.allowance)

    def check_scratch(self, unlinked_bytes: float = 0, position: Position | None = None) -> float:
        """Returns the size of the scratch folder, if that is within the limit."""
        budget = self.scratch_budget - unlinked_bytes
        if (size := folder_bytes(self.folder, budget)) > budget:
            raise Stopped(StopCode.OUT_OF_SCRATCH, position, megabytes=self.limits.scratch_mb)
        return size

    def check_disk(self) -> None:
        """Notes whether the disk has less space than the child may still use."""
        free = shutil.disk_usage(self.folder).free
        if free < self.scratch_budget and free + folder_bytes(self.folder, self.scratch_budget) < self.scratch_budget:
            self.disk_was_full = True

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        """Gives each question only this long, for work that only improves feedback."""
        self.check_total()
        self.hurry = seconds
        try:
            yield
        finally:
            self.hurry = None

    @contextmanager
    def half_the_rest(self) -> Iterator[None]:
        """Stops work that may be given up, once it has used half of the time that is left."""
        self.deadline = (self.spent + self.allowance) / 2
        try:
            yield
        finally:
            self.deadline = self.allowance
