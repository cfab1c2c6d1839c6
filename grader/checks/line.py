"""Connects one running check to the answer: sends its calls, and answers the student's callbacks.

A check runs in a greenlet. It pauses at each call until the reply has come, so that the calls of many cases can travel
in one message.
"""

import builtins
import dataclasses
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any

from greenlet import getcurrent
from msgspec.structs import replace

from grader.checks.compare import normal
from grader.checks.exceptions import ACCIDENTS, mark_as_students
from grader.checks.expectations import Mismatch
from grader.checks.findings import CheckCode
from grader.checks.kept import KeptResults
from grader.checks.observation import Observation, is_file_name, with_inputs
from grader.checks.runs import wrong_type
from grader.checks.trial import Trial, scene_for
from grader.course.modules import CourseError, CourseModules
from grader.guest.calls import nearest_exception
from grader.wire import calls as wire
from grader.wire.calls import Call, CalledBack, Raised, Reply, Returned, Scene
from grader.wire.decode import Decoder, Opaque
from grader.wire.encode import Encoded, Encoder
from grader.wire.run import TYPED, Run
from grader.wire.tree import CASE_TREE, Handle, Lent, Tree, tag_of

# Where the reference gave plain data, an object that answered these would be judging itself, and would be sent
# whatever it is set against. So a student's object answers only those that the reference's objects are asked.
GUARDED_OPERATORS = frozenset(
    {*wire.ARITHMETIC, *wire.COMPARISONS, "abs", "neg", "bool", "contains", "getattr", "call", "enter"}
)
# Each of these is a way into the judge.
_NEVER_LENT = (ModuleType, FrameType, CodeType, TracebackType)
_NO_CODE = compile("", "", "exec")


class ResultTooLarge(Exception):
    """The answer's result is past the course's `reply_mb`, or contains itself."""


def operator_of(call: Call) -> str:
    """Returns the operator that a call applies to an object, or ""."""
    call = wire.unwrapped(call)
    return call.operator if isinstance(call, wire.Operate) else "call" if isinstance(call, wire.CallObject) else ""


class Line:
    """The link between one trial and the answer.

    `lent` is shared by the trials of one dialogue, and holds all that they have lent. `make_proxy` gives what stands
    for one of the student's objects.
    """

    def __init__(
        self,
        trial: Trial,
        observation: Observation,
        modules: CourseModules,
        lent: list[object],
        make_proxy: Callable[["Line", Handle], Opaque],
    ) -> None:
        self.observation, self.kept = observation, KeptResults(self)
        self.scene = scene_for(trial, observation)  # of the next call
        self.runs: list[Run] | None = None  # of the calls inside a `run`
        self.is_reachable = True
        self.trial, self.modules, self.lent, self.make_proxy = trial, modules, lent, make_proxy
        self.encode = Encoder(self.refer, modules.support_names, for_arguments=True).encode
        self.decode = Decoder(self.resolve).decode
        self.has_lent = False
        self.callbacks_running = 0
        self.failed_assertion: AssertionError | None = None
        self.made_lists: list[object] = []  # results that are lists only because a check sees all sequences so

    def refer(self, value: object) -> Handle | Lent | Encoded:
        """Returns what stands for an argument that is not plain data, and lends it if it is the check's own."""
        if isinstance(value, Opaque):
            handle: Handle = vars(value)["_handle"]
            return handle
        if isinstance(value, _NEVER_LENT):
            raise TypeError(f"{value!r} cannot be sent to a student")
        if inspect.isfunction(value) and CASE_TREE in vars(value):
            return Encoded(vars(value)[CASE_TREE])
        self.has_lent = True
        self.lent.append(value)
        if inspect.isroutine(value):
            # The docstring of a solution may be secret.
            return Lent(
                len(self.lent) - 1, "function", value.__name__, None if hasattr(value, "mistake") else value.__doc__
            )
        return Lent(len(self.lent) - 1, type(value).__name__)

    def resolve(self, reference: Handle | Lent) -> object:
        return self.make_proxy(self, reference) if isinstance(reference, Handle) else self.lent[reference.number]

    def encode_all(self, values: Iterable[object]) -> list[Tree]:
        return [self.encode(value) for value in values]

    def blank_scene(self) -> Scene:
        return replace(self.observation.blank_scene(), most_printed=self.trial.allowance.most_printed)

    def run(self, action: Callable[[], Any], scene: Scene) -> Run:
        """Returns the run of the one call that an action makes on the student's code."""
        before, self.scene, self.runs = self.scene, scene, []
        try:
            action()
            return self.runs[-1]
        finally:
            self.scene, self.runs = self.scene if scene == before else before, None

    @contextmanager
    def unreachable(self) -> Iterator[None]:
        """Refuses calls while the judge's own streams are taken over, since other cases run during each."""
        self.is_reachable = False
        try:
            yield
        finally:
            self.is_reachable = True

    def act(self, call: Call, other_answer: str = "") -> Any:
        """Makes a call that runs the student's code, in the case's scene. Later calls find the scene as it left it."""
        keeps = bool(self.trial.check.uses) and isinstance(call, wire.CallAnswer | wire.CallObject)
        call = self.observation.wrap(call, self.scene, isinstance(call, wire.CallAnswer) and not other_answer)
        if keeps:
            call = replace(
                call if isinstance(call, wire.Observe) else wire.Observe(call), answer=other_answer, keeps=True
            )
        value = done = self.perform(call)
        if self.scene:
            if not isinstance(done, Run):
                raise Mismatch(CheckCode.OBJECT_FOR_DATA.found())
            value, self.scene = done.value, self.scene if self.observation.script else _left_by(done, self.scene)
        if keeps:
            whole, value = value
            self.kept.remember(value, whole, [])
        if self.runs is not None:
            self.runs.append(dataclasses.replace(done, value=value))
        return value

    def perform(self, call: Call) -> Any:
        """Makes a call, and returns its value or raises its exception."""
        if not self.is_reachable:
            raise CourseError("Give `run` the student's function or method itself: run(student, x)")
        operator, allowed = operator_of(call), self.trial.allowance.operators
        if operator in GUARDED_OPERATORS and allowed is not None and operator not in allowed:
            raise Mismatch(CheckCode.OBJECT_FOR_DATA.found())
        reply = self.exchange(call)
        while isinstance(reply, CalledBack):
            self.callbacks_running += 1
            reply = self.exchange(wire.Resume(self.answer_callback(reply)))
            self.callbacks_running -= 1
        if self.failed_assertion:  # even if student code caught it
            raise self.failed_assertion
        if isinstance(reply, wire.WrongType):
            raise Mismatch(wrong_type(reply, self.observation))
        if not isinstance(reply, Returned):
            raise self.exception(reply) if isinstance(reply, Raised) else ResultTooLarge
        value = normal(self.decode(reply.value), whole=True)
        if type(value) is list and tag_of(reply.value) != "list":
            self.made_lists.append(value)
        return value

    def exchange(self, call: Call) -> Reply:
        """Pauses the check until the call has its reply."""
        self.trial.calls.append(call)
        parent = getcurrent().parent
        assert parent is not None, "a check runs in a greenlet"
        parent.switch()
        return self.trial.replies[-1]

    def answer_callback(self, callback: CalledBack) -> Returned | Raised:
        """Calls a lent object or one of its public methods. Arguments keep their exact types."""
        try:
            target: Any = self.lent[callback.number]
            if callback.method:
                target = None if callback.method.startswith("_") else getattr(target, callback.method)
                if not inspect.isroutine(target):
                    raise AttributeError(f"only public methods can be used here, and {callback.method!r} is not one")
            keywords = {name: self.decode(tree) for name, tree in callback.keywords.items()}
            return Returned(self.encode(target(*map(self.decode, callback.args), **keywords)))
        except Exception as error:
            if isinstance(error, AssertionError):
                self.failed_assertion = self.failed_assertion or error
                return Raised(["AssertionError"])  # its message may hold what was expected
            plain = [arg for arg in error.args if type(arg) in (bool, int, float, str, bytes, type(None))]
            return wire.describe_exception(error, args=self.encode_all(plain))

    def exception(self, raised: Raised) -> Exception:
        """Returns the student's exception as its nearest class that the check can name."""
        function = self.trial.check.function
        scopes = [getattr(function, "__globals__", {}), *map(vars, (*self.modules.support.values(), builtins))]
        # An accident must not slip through `except RuntimeError`.
        unasked = ACCIDENTS.intersection(raised.ancestry) - set(getattr(function, "__code__", _NO_CODE).co_names)
        kind = Exception if unasked else nearest_exception(raised.ancestry, scopes)
        args = [self.decode(tree) for tree in raised.args] or [raised.message][: bool(raised.message)]
        return mark_as_students(wire.rebuild_exception(raised, kind, args), raised)


def _left_by(done: Run, scene: Scene) -> Scene:
    """Returns a scene without the input that a run has read, and with its files as the run left them."""
    scene = replace(scene, stdin=scene.stdin[sum(map(len, done.texts(TYPED))) :], seed=None)
    if scene.files is None:
        return scene
    files = {name: data for name, data in (scene.files | done.files).items() if data is not None and is_file_name(name)}
    return with_inputs(scene, {"files": files})
