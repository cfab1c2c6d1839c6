"""Running checks against an answer that lives in another process, with one message a round.

A check runs on all its cases. A call with no reply yet suspends that case; the suspended calls go out together; and
those cases are run again from the top with their replies so far.
"""

import inspect
import itertools
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypeVar

import msgspec

from grader.course.api import Code
from grader.inside.builder import Builder, Malformed
from grader.inside.calls import Caller, Interrupted, Locate, decode_calls
from grader.inside.codec import Tree
from grader.judge.expectations import Opaque, build
from grader.judge.proxy import Case, Replay, Student, Suspended, Trial

T = TypeVar("T")
CHECK_SECONDS = 10  # a round of one check, in the judge


@dataclass(frozen=True)
class Request:
    calls: bytes
    round: int
    owners: list[Trial]  # one a call


Talk = Generator[Request, bytes, T]


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Stops the judge's own code, which a hostile reply or a mutated reference could send into a long loop."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise Interrupted

    signal.signal(signal.SIGVTALRM, interrupt)
    outer, _ = signal.setitimer(signal.ITIMER_VIRTUAL, seconds, 0.1)
    if outer:  # an enclosing limit rules
        signal.setitimer(signal.ITIMER_VIRTUAL, outer, 0.1)
    try:
        yield
    finally:
        if not outer:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def play(question: Code, trials: list[Trial], support: dict[str, ModuleType], apart: bool = False) -> Talk[None]:
    """Fills in the trials. A comparison only makes its one call; a property ends with its error, if any.

    With `apart`, each case ends before the next begins, at the price of a round for every call.
    """
    if compared := [trial for trial in trials if trial.check.function is None]:
        signature = inspect.signature(question.answer)
        names = [p.name for p in signature.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
        for trial in compared:
            trial.calls.append(_comparison_call(signature, names, trial.case))
    rounds = itertools.count()
    for waiting in ([trial] for trial in trials) if apart else [trials]:
        while waiting := _advanced(question, waiting, support):
            owners, places = _without_repeats(waiting)
            data = yield Request(msgspec.msgpack.encode([trial.calls[-1] for trial in owners]), next(rounds), owners)
            replies = decode_replies(data, len(owners))
            for trial, place in zip(waiting, places, strict=True):
                trial.replies.append(replies[place])


def _without_repeats(trials: list[Trial]) -> tuple[list[Trial], list[int]]:
    """A property that makes the very call that a comparison makes shares its reply."""
    owners: list[Trial] = []
    places, compared = [], dict[bytes, int]()
    for trial in trials:
        call = msgspec.msgpack.encode(trial.calls[-1])
        places.append(compared.get(call, len(owners)))
        if call not in compared:
            if trial.check.function is None:
                compared[call] = len(owners)
            owners.append(trial)
    return owners, places


def _comparison_call(signature: inspect.Signature, positional: list[str], case: Case) -> Tree:
    """By position, so that a renamed parameter does no harm."""
    if case.keys() == set(positional):
        return ["", *[case[name] for name in positional]]
    bound = signature.bind(**case)
    if not bound.kwargs:
        return ["", *bound.args]
    return ["keywords", ["tuple", *bound.args], ["dict", *(part for pair in bound.kwargs.items() for part in pair)]]


def _advanced(question: Code, trials: list[Trial], support: dict[str, ModuleType]) -> list[Trial]:
    """Runs each property as far as its replies go, and gives the trials that wait for another."""
    build_input, stuck = Builder(Opaque, support.__getitem__), None
    with cpu_limit(CHECK_SECONDS + (question.seconds or 0)):
        for trial in trials:
            if trial.check.function is None:
                continue
            trial.error = None  # a check may have caught its suspension last time
            try:
                if stuck:
                    raise stuck
                inputs = {name: build_input(tree) for name, tree in trial.case.items()}
                trial.returned = trial.check.function(Student(Replay(trial, support)), **inputs)
            except Suspended:
                pass
            except KeyboardInterrupt:
                raise
            except Interrupted as error:
                trial.error = stuck = error
            except BaseException as error:
                if type(error).__name__ != "UnsatisfiedAssumption":  # Hypothesis's `assume` passes over a case
                    trial.error = error
    return [trial for trial in trials if len(trial.calls) > len(trial.replies)]


_Raised = tuple[str, list[str], str, str]


def decode_replies(data: bytes, count: int) -> list[Tree]:
    """Trees that are safe to build, or Malformed."""
    try:
        replies = msgspec.msgpack.decode(data, type=list)
        for reply in replies:
            if type(reply) is float or reply == ["oversize"]:
                continue
            if type(reply) is list and reply[:1] == ["raised"]:
                msgspec.convert(reply, _Raised)[1][0]
            else:
                build(reply)
    except (msgspec.DecodeError, IndexError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise Malformed(str(error)) from None
    if len(replies) != count:
        raise Malformed("the wrong number of replies")
    return replies


def local_caller(answer: Any, support: dict[str, ModuleType], locate: Locate = lambda _: "") -> Caller:
    return Caller(answer, support, support.__getitem__, locate)


def converse_here(talk: Talk[T], caller: Caller, room: int) -> T:
    """Holds a conversation with trusted code, such as the reference, in this process."""
    try:
        request = next(talk)
        while True:
            request = talk.send(caller.perform(decode_calls(request.calls, caller.build), [0] * 4, room))
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]
