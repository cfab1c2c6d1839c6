"""Running checks against an answer that lives in another process, with one message a round.

A check runs on all its cases. A call with no reply yet suspends that case; the suspended calls go out together; and
those cases are run again from the top with their replies so far.
"""

import builtins
import inspect
import math
import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, TypeVar

import msgspec

from grader.course.api import Check, Code
from grader.inside.calls import Caller, Interrupted, Locate, decode_calls
from grader.inside.codec import Builder, Flattener, Handle, Malformed, Record, Tree
from grader.judge.compare import normal
from grader.judge.expectations import Opaque

Case = dict[str, Tree]
T = TypeVar("T")
CHECK_SECONDS = 10  # a round of one check, in the judge


@dataclass(frozen=True)
class Request:
    calls: bytes
    round: int
    owners: list["Trial"]  # one a call


Talk = Generator[Request, bytes, T]


class Suspended(BaseException):
    """This case needs a reply that has not come yet."""


class Oversize(Exception):
    pass


@dataclass(eq=False, slots=True)
class Trial:
    """One check on one case."""

    check: Check
    case: Case
    calls: list[Tree] = field(default_factory=list)
    replies: list[Tree] = field(default_factory=list)
    error: BaseException | None = None
    returned: Any = None


def is_raised(reply: Tree) -> bool:
    return type(reply) is list and reply[0] == "raised"


def is_value(reply: Tree) -> bool:
    return type(reply) is not list or reply[0] not in ("raised", "oversize")


def argument_tree(value: Any, support: dict[str, ModuleType]) -> Tree:
    def keep(item: Any) -> Handle:
        if not isinstance(item, Proxy):
            raise TypeError(
                f"{item!r} cannot be sent to a student: define it at the top level of a public support file"
            )
        return item._handle

    return Flattener(keep, support, math.inf, argument=True).tree(value)


class Student:
    """What a check calls. It replays one trial's replies, and suspends at the first new call."""

    def __init__(self, trial: Trial, support: dict[str, ModuleType]) -> None:
        self._trial, self._support, self._made = trial, support, 0

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.perform("keywords", args, keywords) if keywords else self.perform("", *args)

    def perform(self, operation: str, *args: Any) -> Any:
        trial, index = self._trial, self._made
        self._made += 1
        if index >= len(trial.replies):
            if index == len(trial.calls) == len(trial.replies):
                trial.calls.append([operation, *(argument_tree(arg, self._support) for arg in args)])
            raise Suspended
        reply = trial.replies[index]
        if is_value(reply):
            return normal(Builder(lambda handle: Proxy(self, handle))(reply), whole=True)
        raise self._exception(reply) if is_raised(reply) else Oversize

    def _exception(self, reply: Tree) -> BaseException:
        """The student's exception as its nearest class that a check can name."""
        scopes = [vars(builtins), *map(vars, self._support.values())]
        known = (scope.get(name) for name in reply[1] for scope in scopes)
        base = next((kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)), Exception)
        error = BaseException.__new__(base) if base.__new__ is BaseException.__new__ else base.__new__(base)
        error.args = (reply[2],)
        vars(error)["reply"] = reply
        return error


def _operation(name: str) -> Callable[..., Any]:
    return lambda proxy, *args: proxy._student.perform(name, proxy, *args)


class Proxy(Opaque):
    """An object of the student's."""

    def __init__(self, student: Student, handle: Handle) -> None:
        super().__init__(handle)
        self._student, self._handle = student, handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self._student.perform("getattr", self, name)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._student.perform("call", self, args, keywords)

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._student.perform("list", self)))

    def __bool__(self) -> bool:
        return bool(self._student.perform("bool", self))

    __len__, __str__, __repr__ = _operation("len"), _operation("str"), _operation("repr")
    __getitem__, __setitem__, __contains__ = _operation("getitem"), _operation("setitem"), _operation("contains")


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


def play(question: Code, trials: list[Trial], support: dict[str, ModuleType]) -> Talk[None]:
    """Fills in the trials. A comparison only makes its one call; a property ends with its error, if any."""
    if compared := [trial for trial in trials if trial.check.function is None]:
        signature = inspect.signature(question.answer)
        names = [p.name for p in signature.parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
        for trial in compared:
            trial.calls.append(_comparison_call(signature, names, trial.case))
    waiting, number = trials, 0
    while True:
        _advance([trial for trial in waiting if trial.check.function], support, question.seconds or 0)
        waiting = [trial for trial in waiting if len(trial.calls) > len(trial.replies)]
        if not waiting:
            return
        owners, places = _without_repeats(waiting)
        data = yield Request(msgspec.msgpack.encode([trial.calls[-1] for trial in owners]), number, owners)
        replies = decode_replies(data, len(owners))
        for trial, place in zip(waiting, places, strict=True):
            trial.replies.append(replies[place])
        number += 1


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


def _advance(trials: list[Trial], support: dict[str, ModuleType], extra_seconds: float) -> None:
    if not trials:
        return
    build, stuck = Builder(Opaque, support.__getitem__), None
    with cpu_limit(CHECK_SECONDS + extra_seconds):
        for trial in trials:
            try:
                if stuck:
                    raise stuck
                assert trial.check.function
                inputs = {name: build(tree) for name, tree in trial.case.items()}
                trial.returned = trial.check.function(Student(trial, support), **inputs)
            except Suspended:
                pass
            except KeyboardInterrupt:
                raise
            except Interrupted as error:
                trial.error = stuck = error
            except BaseException as error:
                if type(error).__name__ != "UnsatisfiedAssumption":  # Hypothesis's `assume` passes over a case
                    trial.error = error


_validate = Builder(Opaque)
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
                _validate(reply)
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


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, strings and Nones inside a normal value."""
    if type(value) in (list, set):
        for item in value:
            yield from leaves(item)
    elif type(value) is dict:
        yield from leaves([*value, *value.values()])
    elif type(value) is Record:
        yield from leaves(value.fields)
    elif hasattr(type(value), "to_numpy"):
        yield from leaves(value.to_numpy().tolist())
    elif not isinstance(value, Opaque):
        yield value
