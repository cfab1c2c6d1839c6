"""A dialogue is a generator that yields rounds of calls, is sent each round's replies, and returns a conclusion.

It knows nothing of where the answer lives. The judge's scheduler holds dialogues with a sandbox, and `hold_here` with
trusted code in this process.
"""

from collections.abc import Callable, Generator, Sequence
from contextlib import nullcontext
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from grader.checks.trial import Trial
from grader.course.modules import CourseModules
from grader.guest.calls import AnswerCaller, Interrupted, Surroundings
from grader.wire.calls import Observe

if TYPE_CHECKING:
    from grader.guest.suite_calls import SuiteCaller

T = TypeVar("T")


class Round(NamedTuple):
    """Calls that travel together."""

    calls: bytes
    call_count: int
    is_first: bool
    may_call_back: bool = False  # it is one call, and the answer holds something that was lent to it
    is_mid_call: bool = False  # an earlier call is waiting for a callback's outcome
    trials: Sequence[Trial] = ()  # the trial behind each call, if there is one
    stand_in: tuple[str, str] | None = None  # a name, and whose code takes its place in a fresh child
    is_of_suite: bool = False


Dialogue = Generator[Round, bytes, T]


def hold_here(
    dialogue: Dialogue[T],
    answer: Any,
    modules: CourseModules,
    byte_budget: int,
    locate: Callable[[TracebackType | None], str] = lambda _: "",
    answers: Callable[[], dict[str, Any]] = dict,
    in_own_folder: bool = False,
) -> T:
    """Holds a dialogue with trusted code, such as the reference, in this process, and returns its conclusion.

    The code runs in the course's working folder. With `in_own_folder`, only calls that are given files do.
    """
    modules.activate()
    caller = AnswerCaller(answer, Surroundings(modules.support_names, modules.support.__getitem__, locate, answers))
    progress = _Progress(dialogue)
    try:
        while pending := progress.pending:
            ask_judge = progress.ask_judge if pending.may_call_back else None
            calls = caller.ready(pending.calls)
            has_files = any(isinstance(call, Observe) and call.scene and call.scene.files is not None for call in calls)
            with nullcontext() if in_own_folder and not has_files else modules.in_folder(has_files):
                replies = caller.perform(calls, byte_budget, [0, 0], ask_judge)
            del calls, pending  # which may be large, as may the next ones
            progress.send(replies)
            del replies
    finally:
        dialogue.close()
    return progress.conclusion


def hold_with(dialogue: Dialogue[T], caller: "SuiteCaller", byte_budget: int) -> T:
    """Holds a test suite's dialogue with code in this process, and returns its conclusion."""
    progress = _Progress(dialogue)
    try:
        while pending := progress.pending:
            progress.send(caller.perform(caller.ready(pending.calls), byte_budget, [0, 0], progress.ask_judge))
    finally:
        dialogue.close()
    return progress.conclusion


class _Progress(Generic[T]):
    """Keeps a dialogue's pending round, which a callback can advance in the middle of a call."""

    conclusion: T

    def __init__(self, dialogue: Dialogue[T]) -> None:
        self.dialogue = dialogue
        self.pending: Round | None = None
        self.send(None)

    def send(self, replies: bytes | None) -> None:
        self.pending = None
        try:
            self.pending = next(self.dialogue) if replies is None else self.dialogue.send(replies)
        except StopIteration as stop:
            self.conclusion = stop.value

    def ask_judge(self, replies: bytes) -> bytes:
        self.send(replies)
        if not self.pending or not self.pending.is_mid_call:  # the check ran out of time
            raise Interrupted
        return self.pending.calls
