"""Performs the judge's calls on one answer. The reference's results come from this same code, outside the sandbox."""

import builtins
import functools
import itertools
import math
import operator
from _thread import RLock
from collections.abc import Callable, Collection, Iterable, MutableSequence, Sequence, Sized
from dataclasses import dataclass
from types import FunctionType, GeneratorType, ModuleType, TracebackType
from typing import Any

import msgspec
import numpy as np

from grader.guest.case_folder import CaseFolder
from grader.guest.observing import events_before, observe, seed_generators
from grader.guest.randomness import STATES, generator_states, restore_generators
from grader.wire import calls as wire
from grader.wire.calls import Call, CallAnswer, Reply, Returned
from grader.wire.decode import Decoder
from grader.wire.encode import ITEM_BYTES, Encoded, Encoder, PastBudget
from grader.wire.framing import CALL
from grader.wire.tree import Handle, Lent, Tree

# A plain call of the answer is kept as the tuple of its arguments, ready built, since most calls are such.
ReadyCall = tuple[Any, ...] | Call
# Sends replies to the judge in the middle of a call, and returns its next calls.
AskJudge = Callable[[bytes], bytes]

_MOST_EVENTS, _MOST_EVENT_TEXT = 100, 2000  # of the terminal's record, which goes with an exception


def _leave(manager: Any, ancestry: list[str] | None, message: str) -> bool:
    """Ends a `with` block, perhaps by an exception. Says whether the context manager swallowed it."""
    if ancestry is None:
        return bool(type(manager).__exit__(manager, None, None, None))
    error = wire.rebuild_exception(
        wire.Raised(ancestry, message), nearest_exception(ancestry, [vars(builtins)]), [message]
    )
    return bool(type(manager).__exit__(manager, type(error), error, None))


_OPERATORS: dict[str, Callable[..., Any]] = {
    "enter": lambda manager: manager.__enter__(),
    "exit": _leave,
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
    reseed: Callable[[int], None] = seed_generators


class _OtherType(Exception):
    """A value is not of the type that was asked for. The argument names its type."""


def example_names(support: dict[str, ModuleType]) -> dict[str, Any]:
    """Returns what a worked example may use without importing it, beside the answers."""
    members = {name: value for module in support.values() for name, value in vars(module).items()}
    return members | support | {"np": np, "math": math}


def make_ready(calls: list[Call], decoder: Decoder) -> list[ReadyCall]:
    """Builds the arguments of the plain calls. Each call gets a copy of its own."""
    decode = decoder.decode
    return [
        tuple([decode(arg) if isinstance(arg, list) else arg for arg in call.args])  # any other tree is its own value
        if type(call) is CallAnswer and not call.keywords
        else call
        for call in calls
    ]


class Callback:
    """What student code holds of an object that the judge lent it, or of one of that object's methods."""

    def __init__(self, caller: "AnswerCaller", lent: Lent, method: str = "") -> None:
        self._caller, self._lent, self._method = caller, lent, method
        self.__name__ = method or lent.type_name

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._caller.call_back(self._lent, self._method, args, keywords)

    def __getattr__(self, name: str) -> "Callback":
        if name.startswith("_") or self._method:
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
        self.folder: CaseFolder | None = None  # of the present round
        self.lent_functions: dict[object, Lent] = {}
        self.lock = RLock()  # student code may call back from several threads

    def ready(self, data: bytes) -> list[ReadyCall]:
        return make_ready(wire.decode_calls(data), self.decoder)

    def refer(self, value: object) -> Handle | Lent:
        """Keeps an object here, and returns what stands for it."""
        if type(value) is Callback and value._caller is self and not value._method:
            return value._lent
        if type(value) is FunctionType and value in self.lent_functions:
            return self.lent_functions[value]
        self.kept.append(value)
        return Handle(len(self.kept) - 1, type(value).__name__)

    def resolve(self, reference: Handle | Lent) -> object:
        if isinstance(reference, Handle):
            return self.kept[reference.number]
        return self.lent_function(reference) if reference.type_name == "function" else Callback(self, reference)

    def lent_function(self, lent: Lent) -> Callable[..., Any]:
        """Returns a real function that calls the lent one, so that a decorator can treat it as any other."""

        def function(*args: Any, **keywords: Any) -> Any:
            return self.call_back(lent, "", args, keywords)

        function.__name__ = function.__qualname__ = lent.name or "function"
        function.__doc__, self.lent_functions[function] = lent.doc, lent
        return function

    def perform(
        self, calls: Sequence[ReadyCall], byte_budget: int, position: MutableSequence[int], ask_judge: AskJudge | None
    ) -> bytes:
        """Performs one round of calls, and returns their encoded replies."""
        self.byte_budget, self.ask_judge, self.folder = byte_budget, ask_judge, None
        try:
            return self.perform_calls(calls, position)
        finally:
            with self.lock:
                self.ask_judge = None

    def perform_calls(self, calls: Sequence[ReadyCall], position: MutableSequence[int]) -> bytes:
        answer = self.answer
        own_class = isinstance(answer, type)
        encoder = Encoder(self.refer, self.surroundings.support, self.byte_budget - ITEM_BYTES * len(calls))
        encode = encoder.tree
        replies: list[Reply] = []
        for index, call in enumerate(calls):
            position[CALL] = index
            try:
                value = answer(*call) if isinstance(call, tuple) else self.perform_other(call)
                if own_class:
                    value = self.kept_if_own(value)
                # It is encoded now, since the next call may reuse its buffer.
                replies.append(Returned(value if type(value) is float else encode(value, 0)))  # type: ignore[arg-type]
            except PastBudget:
                replies.append(wire.TooLarge())
            except _OtherType as error:
                replies.append(wire.WrongType(error.args[0]))
            except (MemoryError, Interrupted, KeyboardInterrupt):
                raise
            except BaseException as error:
                replies.append(self.describe(error))
        return wire.encode_replies(replies)

    def kept_if_own(self, value: Any) -> Any:
        """Keeps an object of the answer's own class here, even if it is a kind of list."""
        return self.refer(value) if isinstance(self.answer, type) and isinstance(value, self.answer) else value

    def describe(self, error: BaseException) -> wire.Raised:
        traceback = self.surroundings.locate(error.__traceback__)
        raised = wire.describe_exception(error, traceback, _small_trees(error.args, self))
        events, room = [], _MOST_EVENT_TEXT
        for kind, text in events_before(error)[:_MOST_EVENTS]:
            if room > 0:
                events.append((kind, text[:room]))
            room -= len(text)
        return msgspec.structs.replace(raised, terminal=events)

    def perform_observed(self, asked: wire.Observe) -> Any:
        """Performs the call inside an `Observe`, and returns what that asks for."""
        call, scene, decode = asked.call, asked.scene, self.decoder.decode
        args, keywords = list[Any](), dict[str, Any]()
        if isinstance(call, CallAnswer | wire.CallObject):
            args, keywords = list(map(decode, call.args)), {name: decode(arg) for name, arg in call.keywords.items()}
        if states := keywords.pop(STATES, None):
            restore_generators(states)

        def act() -> Any:
            if isinstance(call, CallAnswer):
                value = (self.other_answer(asked.answer) if asked.answer else self.answer)(*args, **keywords)
            else:
                value = (
                    decode(call.target)(*args, **keywords)
                    if isinstance(call, wire.CallObject)
                    else self.perform_other(call)
                )
            if asked.returns and type(value).__name__ not in asked.returns:
                raise _OtherType(type(value).__name__)
            if asked.take is not None:
                if isinstance(value, Sized | None) or not isinstance(value, Iterable):  # a list is not endless
                    raise _OtherType(type(value).__name__)
                value = list(itertools.islice(value, asked.take))
            elif scene and type(value) is GeneratorType:  # it has not printed or read anything yet
                value = list(itertools.islice(value, self.byte_budget // ITEM_BYTES + 1))
            value = (self.refer(value), value) if asked.keeps else self.kept_if_own(value)
            keywords.update({STATES: generator_states()} if states else {})
            return [value, *map(self.echo, (*args, *keywords.values()))] if asked.echoes else value

        if scene is None:
            return act()
        if scene.seed is not None:
            self.surroundings.reseed(scene.seed)
        if scene.files is not None:
            self.folder = self.folder or CaseFolder()
        return observe(act, scene, None if scene.files is None else self.folder, self.byte_budget)

    def echo(self, argument: object) -> object:
        """Returns an argument as a call left it, if it is of a kind that can be changed and copied back."""
        if type(argument).__name__ == "Generator":
            return Encoded(Encoder(self.refer, (), for_arguments=True).encode(argument))
        return argument if isinstance(argument, list | dict | set | np.ndarray) else None

    def other_answer(self, name: str) -> Any:
        if name not in (answers := self.surroundings.answers()):
            raise NameError(f"this check also calls your {name}, which is not answered")
        return answers[name]

    def perform_other(self, call: Call) -> Any:
        """Performs any call but a plain one of the answer, and returns its value."""
        decode = self.decoder.decode
        match call:
            case CallAnswer() | wire.CallObject():
                target = self.answer if isinstance(call, CallAnswer) else decode(call.target)
                return target(*map(decode, call.args), **{name: decode(arg) for name, arg in call.keywords.items()})
            case wire.Observe():
                return self.perform_observed(call)
            case wire.Pick(target, path):
                return self.refer(functools.reduce(operator.getitem, map(decode, path), decode(target)))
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
