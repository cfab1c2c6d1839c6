"""Answers the calls of stand-ins, from a confined child of its own that holds the reference.

The arguments are a student's choice, so the reference never runs on them in the judge.
"""

from collections.abc import Callable, Mapping
from functools import cached_property

import msgspec
from msgspec.structs import replace

from grader.model.settings import MB
from grader.model.source import Block, Source
from grader.questions.base import Question
from grader.questions.reference import Reference
from grader.questions.solution import mistake_variable, solution_files
from grader.sandbox.interface import Sandbox
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.session import BORROWED_BYTES, GuestSession
from grader.sandbox.stops import StopCode, Stopped
from grader.submission.files import Gathered
from grader.submission.read import Submission, read_submission
from grader.wire import calls as wire
from grader.wire.borrowing import disguised, may_pass
from grader.wire.decode import Malformed
from grader.wire.messages import Borrow, Job, Setup, StandIn

MEMO_BYTES = 16 * 2**20
# The most calls that one loan answers. It is a count and not a time, so that every machine gives up alike.
MAX_CALLS = 100_000
_STOPPED = wire.encode_replies([wire.describe_exception(TimeoutError("it ran too long, or out of memory"))])
_REFUSED = wire.encode_replies([wire.describe_exception(TypeError("only plain data can be passed here"))])


class Lender:
    """Keeps what all of a worker's loans share. Its sandbox is opened when the first call needs it."""

    def __init__(self, reference: Reference, setup: Setup, open_sandbox: Callable[[Setup], Sandbox]) -> None:
        self.reference, self.students_setup, self.open_sandbox = reference, setup, open_sandbox
        self.questions = {question.name: question for question in reference.questions}
        self.memo: dict[tuple[str, bytes], bytes] = {}  # the replies of functions that depend only on their arguments
        self.memo_bytes = 0

    @cached_property
    def setup(self) -> Setup:
        """Returns the setup in which the known mistakes that tests must catch are answers too."""
        wanted = (pair for each in self.reference.questions for pair in each.mistakes_to_catch)
        mistakes = {mistake_variable(owner, mistake.name): self.questions[owner].exercise for owner, mistake in wanted}
        setup = self.students_setup
        return replace(setup, questions=setup.questions | mistakes, stubs=(), opening_calls={}, rules={}, programs={})

    @cached_property
    def sandbox(self) -> Sandbox:
        return self.open_sandbox(self.setup)

    @cached_property
    def solution(self) -> Submission:
        assignment = self.reference.assignment
        files = Gathered("reference", solution_files(self.reference, with_mistakes=True), [])
        return read_submission(files, self.setup.questions, assignment.support(), assignment.settings.limits)

    def remember(self, key: tuple[str, bytes], replies: bytes) -> None:
        self.memo_bytes += len(key[1]) + len(replies) + 200
        if self.memo_bytes > MEMO_BYTES:
            self.memo, self.memo_bytes = {}, 0
        self.memo[key] = replies


class Loan:
    """Lends some answers to one student's child. `given` has, by name, the answer or mistake that is meant.

    If it `is_excused`, the calls are limited in number, and their cost is not held against the student's time limits.
    """

    def __init__(
        self, lender: Lender, stand_ins: list[StandIn], given: Mapping[str, str], is_excused: bool = False
    ) -> None:
        self.is_excused = is_excused
        self.lender, self.stand_ins, self.given = lender, stand_ins, given
        limits = lender.reference.assignment.settings.limits
        self.watcher = LimitWatcher(replace(limits, question_seconds=limits.submission_seconds), {})
        self.watcher.charges_sleep = False  # the reference's child sleeps while the student's works
        self.session: GuestSession | None = None
        self.begun: set[str] = set()
        self.calls = self.callbacks_running = 0
        self.has_lent = self.is_stopped = False

    @property
    def is_used_up(self) -> bool:
        return self.is_excused and self.calls > MAX_CALLS

    @property
    def seconds(self) -> float:
        return self.watcher.spent

    @property
    def sources(self) -> list[Source]:
        """Returns an empty file for the exercise of each name that is given, in case the student left it out."""
        exercises = {self.lender.questions[each.name].exercise for each in self.stand_ins if each.is_given}
        return [Source(f"{name}.py", [Block(f"{name}.py", "")], False) for name in sorted(exercises)]

    def answer(self, borrow: Borrow) -> bytes:
        """Returns the encoded reply to a stand-in's call. Raises Stopped if student code has forged the call."""
        self.calls += 1
        if self.is_used_up:
            raise Stopped(StopCode.OUT_OF_TIME, seconds=self.watcher.allowance)
        lender, key = self.lender, (self.given.get(borrow.name, ""), borrow.calls)
        if key in lender.memo:
            return lender.memo[key]
        try:
            (call,), question = wire.decode_calls(borrow.calls), lender.questions[key[0] and borrow.name]
        except (msgspec.DecodeError, ValueError, KeyError, RecursionError, OverflowError, TypeError):
            raise Stopped(StopCode.GARBLED) from None
        if not may_pass(call, lender.setup.support) or isinstance(call, wire.ReadAnswer) != question.is_variable:
            return _REFUSED
        self.has_lent |= b"\xa4lent" in borrow.calls
        try:
            reply = _STOPPED if self.is_stopped else self.ask(question, key[0], call)
        except (Stopped, Malformed):
            self.is_stopped = True
            return _STOPPED
        is_by_value = not any(tag in borrow.calls + reply for tag in (b"\xa6handle", b"\xa4lent"))
        if question.is_repeatable and is_by_value and not self.is_stopped and not isinstance(call, wire.Resume):
            lender.remember(key, reply)
        return reply

    def ask(self, question: Question, name: str, call: wire.Call) -> bytes:
        if self.session is None:
            solution = self.lender.solution
            self.session = GuestSession(self.lender.sandbox, solution.sources, solution.files, self.watcher)
        if name in self.session.load().absent:
            raise Stopped(StopCode.GARBLED)
        is_mid_call = bool(self.callbacks_running)
        self.callbacks_running -= isinstance(call, wire.Resume)
        if isinstance(call, wire.CallAnswer | wire.CallObject):
            suite = question.check_suite
            scene = wire.Scene(argv=[name], seed=None, prints=True) if suite and suite.observation.prints else None
            call = wire.Observe(call, scene, echoes=True)
        budget = max(int(self.watcher.limits.reply_mb * MB), BORROWED_BYTES)
        job = Job(name, wire.encode_calls([call]), budget, name not in self.begun, self.has_lent, is_mid_call)
        self.begun.add(name)
        try:
            (reply,) = wire.parse_replies(self.session.ask([job], [1]).replies[0])
        except (msgspec.DecodeError, ValueError) as error:
            raise Malformed from error
        self.callbacks_running += isinstance(reply, wire.CalledBack)
        return wire.encode_replies([disguised(reply, name.rpartition("__")[2], question.name)])

    def close(self) -> None:
        """Ends the reference's child along with the student's. The student's next child gets a new one."""
        if self.session:
            self.session.close()
        self.begun, self.callbacks_running, self.has_lent = set(), 0, False
