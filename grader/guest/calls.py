"""Performs the judge's calls on one answer. The reference's results come from this same code, outside the sandbox."""

import builtins
import math
import operator
from _thread import RLock
from collections.abc import Callable, Collection, MutableSequence, Sequence
from dataclasses import dataclass
from types import ModuleType, TracebackType
from typing import Any

import numpy as np

from grader.wire import calls as wire
from grader.wire.calls import Call, CallAnswer, Reply, Returned
from grader.wire.decode import Decoder
from grader.wire.encode import ITEM_BYTES, Encoder, PastBudget
from grader.wire.framing import CALL
from grader.wire.tree import Handle, Lent, Tree

# A plain call of the answer is kept as the tuple of its arguments, ready built, since most calls are such.
ReadyCall = tuple[Any, ...] | Call
# Sends replies to the judge in the middle of a call, and returns its next calls.
AskJudge = Callable[[bytes], bytes]

_OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: getattr(builtins, name) for name in wire.BUILTIN_OPERATORS},
    **{name: getattr(operator, name) for name in (*wire.ARITHMETIC, *wire.COMPARISONS, *wire.ITEM_OPERATORS)},
}


class Interrupted(BaseException):
    """Stops trusted code that has run too long outside the sandbox. It is never that code's result."""


@dataclass(frozen=True)
class Surroundings:
    """What an answer's calls need from wherever the answer lives."""

    support: Collection[str]  # the names of the support modules
    import_support: Callable[[str], ModuleType]
    locate: Callable[[TracebackType | None], str] = lambda _: ""  # gives the student's own lines of a traceback
    answers: Callable[[], dict[str, Any]] = dict  # gives the names that worked examples may call


def example_names(support: dict[str, ModuleType]) -> dict[str, Any]:
    """Returns what a worked example may use without importing it, beside the answers."""
    members = {name: value for module in support.values() for name, value in vars(module).items()}
    return members | support | {"np": np, "math": math}


def make_ready(calls: list[Call], decoder: Decoder) -> list[ReadyCall]:
    """Builds the arguments of the plain calls. Each call gets a copy of its own."""
    decode = decoder.decode
    return [
        tuple([decode(arg) for arg in call.args]) if type(call) is CallAnswer and not call.keywords else call
        for call in calls
    ]


class Callback:
    """What student code holds of a function or object that the judge lent it."""

    def __init__(self, caller: "AnswerCaller", lent: Lent, method: str = "") -> None:
        self._caller, self._lent, self._method = caller, lent, method
        self.__name__ = method or lent.type_name

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._caller.call_back(self._lent, self._method, args, keywords)

    def __getattr__(self, name: str) -> "Callback":
        if name.startswith("_") or self._method or self._lent.type_name == "function":
            raise AttributeError(f"this object is the grader's, and has no attribute {name!r}")
        return Callback(self._caller, self._lent, name)


class AnswerCaller:
    """Performs calls on one answer, and keeps the objects that they return."""

    def __init__(self, answer: Any, surroundings: Surroundings) -> None:
        self.answer, self.surroundings = answer, surroundings
        self.kept: list[object] = []
        self.decoder = Decoder(self.resolve, surroundings.import_support)
        self.example_scope: dict[str, Any] = {}
        self.ask_judge: AskJudge | None = None  # set only while a call that may call back is running
        self.byte_budget = 0
        self.lock = RLock()  # student code may call back from several threads

    def ready(self, data: bytes) -> list[ReadyCall]:
        return make_ready(wire.decode_calls(data), self.decoder)

    def refer(self, value: object) -> Handle | Lent:
        """Keeps an object here, and returns what stands for it."""
        if type(value) is Callback and value._caller is self and not value._method:
            return value._lent
        self.kept.append(value)
        return Handle(len(self.kept) - 1, type(value).__name__)

    def resolve(self, reference: Handle | Lent) -> object:
        return self.kept[reference.number] if isinstance(reference, Handle) else Callback(self, reference)

    def perform(
        self, calls: Sequence[ReadyCall], byte_budget: int, position: MutableSequence[int], ask_judge: AskJudge | None
    ) -> bytes:
        """Performs one round of calls, and returns their encoded replies."""
        self.byte_budget, self.ask_judge = byte_budget, ask_judge
        try:
            return self.perform_calls(calls, position)
        finally:
            with self.lock:
                self.ask_judge = None

    def perform_calls(self, calls: Sequence[ReadyCall], position: MutableSequence[int]) -> bytes:
        answer = self.answer
        own_class = answer if isinstance(answer, type) else None
        encoder = Encoder(self.refer, self.surroundings.support, self.byte_budget - ITEM_BYTES * len(calls))
        encode = encoder.tree
        replies: list[Reply] = []
        for index, call in enumerate(calls):
            position[CALL] = index
            try:
                value = answer(*call) if isinstance(call, tuple) else self.perform_other(call)
                if own_class and isinstance(value, own_class):  # it stays here, even if it is a kind of list
                    value = self.refer(value)
                # It is encoded now, since the next call may reuse its buffer.
                replies.append(Returned(value if type(value) is float else encode(value, 0)))  # type: ignore[arg-type]
            except PastBudget:
                replies.append(wire.TooLarge())
            except (MemoryError, Interrupted, KeyboardInterrupt):
                raise
            except BaseException as error:
                traceback = self.surroundings.locate(error.__traceback__)
                replies.append(wire.describe_exception(error, traceback, _small_trees(error.args, self)))
        return wire.encode_replies(replies)

    def perform_other(self, call: Call) -> Any:
        """Performs any call but a plain one of the answer, and returns its value."""
        decode = self.decoder.decode
        match call:
            case CallAnswer() | wire.CallObject():
                target = self.answer if isinstance(call, CallAnswer) else decode(call.target)
                return target(*map(decode, call.args), **{name: decode(arg) for name, arg in call.keywords.items()})
            case wire.ReadAnswer():
                return self.answer
            case wire.ReadMember(name):
                return getattr(self.answer, name)
            case wire.Operate(name, operands):
                return _OPERATORS[name](*map(decode, operands))
            case wire.Iterate(target):
                return (item for item in decode(target))
            case wire.Hold(value):
                return self.refer(decode(value))
            case wire.ReadHeld(target):
                return decode(target)
            case wire.RunExample(source, mode):
                if not self.example_scope:
                    support = {name: self.surroundings.import_support(name) for name in self.surroundings.support}
                    self.example_scope = example_names(support) | self.surroundings.answers()
                return eval(compile(source, "<example>", mode), self.example_scope)
            case wire.Resume():
                raise RuntimeError("no call is waiting")

    def call_back(self, lent: Lent, method: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Has the judge call something that it lent, and serves any calls that it makes meanwhile."""
        with self.lock:
            if self.ask_judge is None:
                raise RuntimeError("this function is the grader's, and works only during the case that it was given in")
            encode = Encoder(self.refer, self.surroundings.support, self.byte_budget).encode
            trees = {name: encode(value) for name, value in keywords.items()}
            replies = wire.encode_replies([wire.CalledBack(lent.number, method, list(map(encode, args)), trees)])
            while not isinstance(call := self.ready(self.ask_judge(replies))[0], wire.Resume):
                replies = self.perform_calls([call], [0, 0])
        if isinstance(call.outcome, Returned):
            return self.decoder.decode(call.outcome.value)
        scopes = [*(vars(self.surroundings.import_support(name)) for name in self.surroundings.support), vars(builtins)]
        kind = nearest_exception(call.outcome.ancestry, scopes)
        raise wire.rebuild_exception(call.outcome, kind, [self.decoder.decode(arg) for arg in call.outcome.args])


def nearest_exception(ancestry: list[str], scopes: list[dict[str, Any]]) -> type[Exception]:
    """Returns the first of these classes, by name, that one of the scopes has."""
    known = (scope.get(name) for name in ancestry for scope in scopes)
    return next((kind for kind in known if isinstance(kind, type) and issubclass(kind, Exception)), Exception)


def _small_trees(args: tuple[Any, ...], caller: AnswerCaller) -> list[Tree]:
    """Encodes an exception's arguments, or leaves them out if they are large or cannot be encoded."""
    try:
        return list(map(Encoder(caller.refer, caller.surroundings.support, 2000).encode, args[:10]))
    except Exception:
        return []
