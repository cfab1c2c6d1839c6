"""The author's API: questions, their checks and their known mistakes."""

import inspect
import math
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
Hints = Mapping[Any, str | tuple[str, str]]
REL, ABS = 1e-6, 1e-9


class CourseError(Exception):
    """A slip in a reference file. The loader adds the file and the line."""


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


@dataclass(frozen=True)
class Inputs:
    strategy: Any  # a dict of strategies, or one that draws a dict
    count: int
    place: Place


@dataclass(frozen=True, eq=False)
class Check:
    name: str
    title: str
    weight: float
    function: Callable[..., Any] | None  # None: compare with the reference
    inputs: Inputs | None  # None: `count` of the question's own cases
    count: int | None
    pinned: Sequence[dict[str, Any]]
    place: Place
    in_place: bool = False  # it sees what the answer does to its arguments


@dataclass(frozen=True)
class Mistake:
    name: str
    hint: str
    answer: Any


@dataclass(eq=False, kw_only=True)
class Question:
    points: float
    answer: Any
    place: Place
    name: str = ""  # these two are set by the loader
    exercise: str = ""
    seconds: float | None = None
    mistakes: list[Mistake] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Value(Question):
    """A question whose answer is a variable."""

    kind: Literal["number", "choice", "written"]
    margin: float = 0
    options: tuple[str, ...] = ()


@dataclass(eq=False, kw_only=True)
class Code(Question):
    """A question whose answer is a function or a class. Calling it calls the reference."""

    inputs: Inputs | None = None
    pinned: Sequence[dict[str, Any]] = ()
    raises: tuple[type[BaseException], ...] = ()
    rel: float = REL
    abs: float = ABS
    checks: list[Check] = field(default_factory=list)
    draw: Callable[..., Any] | None = None

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.answer(*args, **keywords)

    # The reference's own code may use a class question as the class that it is.
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or not isinstance(vars(self).get("answer"), type):
            raise AttributeError(f"A question has no `{name}`. It has check, compare, mistake and picture.")
        return getattr(self.answer, name)

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (self.answer,)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self.answer)

    def check(
        self,
        function: Callable[..., Any] | None = None,
        *,
        weight: float = 1,
        cases: int = 20,
        inputs: Any = None,
        pinned: Sequence[dict[str, Any]] = (),
        in_place: bool = False,
    ) -> Any:
        """Adds a property: a function of `student` and the inputs, whose docstring is its title."""
        place = _caller()

        def add(function: F) -> F:
            title = " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())
            _require(
                title, f'Give the check `{function.__name__}` a title, as a docstring: """The result is sorted."""'
            )
            drawn = None if inputs is None else _inputs(inputs, cases, place)
            keys = inputs if inputs is not None else self.inputs and self.inputs.strategy
            _accepts(function, keys, "student")
            self.add(Check(function.__name__, title, weight, function, drawn, cases, pinned, place, in_place))
            return function

        return add(function) if function else add

    def compare(
        self,
        name: str,
        title: str,
        *,
        inputs: Any,
        weight: float = 1,
        cases: int = 20,
        pinned: Sequence[dict[str, Any]] = (),
    ) -> None:
        """Adds a comparison with the reference on other inputs."""
        place = _caller()
        _accepts(self.answer, inputs)
        self.add(Check(name, title, weight, None, _inputs(inputs, cases, place), cases, pinned, place))

    def pinned_for(self, check: Check) -> list[dict[str, Any]]:
        """A check with inputs of its own does not take the question's pinned cases."""
        return [*(() if check.inputs else self.pinned), *check.pinned]

    def add(self, check: Check) -> None:
        _positive("weight", check.weight)
        _positive("cases", check.count or 1)
        _pinned(check.pinned)
        _require(check.name not in [c.name for c in self.checks], f"Two checks are named `{check.name}`: rename one.")
        self.checks.append(check)

    def mistake(self, hint: str) -> Callable[[F], F]:
        """Adds a wrong implementation. A student whose replies match it gets the hint."""
        _require(isinstance(hint, str) and hint, 'A mistake needs its hint: @question_name.mistake("The hint.")')

        def add(function: F) -> F:
            name = function.__name__
            _require(name not in [m.name for m in self.mistakes], f"Two mistakes are named `{name}`: rename one.")
            self.mistakes.append(Mistake(name, hint, function))
            return function

        return add

    def picture(self, function: F) -> F:
        """Adds a function of `student` and the inputs that returns a `Picture` of a counterexample."""
        self.draw = function
        return function


def question(
    *misplaced: Any,
    points: float | None = None,
    inputs: Any = None,
    cases: int = 100,
    pinned: Sequence[dict[str, Any]] = (),
    weight: float = 3,
    compare: bool = True,
    raises: type[BaseException] | tuple[type[BaseException], ...] = (),
    rel: float = REL,
    abs: float = ABS,
    seconds: float | None = None,
) -> Callable[[Callable[..., Any]], Code]:
    """Makes a function or class the reference of a question: an answer must agree with it on these inputs."""
    _require(not misplaced, 'Name the arguments: @question(points=2, inputs={"n": st.integers(0, 9)})')
    _positive("points", points)
    _positive("seconds", 1 if seconds is None else seconds)
    _pinned(pinned)
    place = _caller()
    drawn = None if inputs is None else _inputs(inputs, cases, place)

    def define(answer: Callable[..., Any]) -> Code:
        expected = raises if isinstance(raises, tuple) else (raises,)
        made = Code(points=points or 0, answer=answer, place=place, seconds=seconds, inputs=drawn, pinned=pinned)
        made.raises, made.rel, made.abs = expected, rel, abs
        if compare:
            _require(not isinstance(answer, type), "A class is graded by its checks: add compare=False.")
            _accepts(answer, {} if inputs is None and not pinned else inputs)
            made.add(Check("value", "Gives the right result.", weight, None, None, None, (), place))
        return made

    return define


def number(
    value: float,
    *,
    points: float,
    decimals: int | None = None,
    tolerance: float | None = None,
    mistakes: Hints | None = None,
) -> Value:
    """An int must be met exactly. A float is met by whatever rounds to it at `decimals`, or lies within `tolerance`."""
    _require(isinstance(value, int | float) and math.isfinite(value), f"number() needs a finite number, not {value!r}.")
    _require(decimals is None or tolerance is None, "Give decimals or tolerance, not both.")
    value, margin = float(value) if isinstance(value, float) else value, tolerance or 0.0  # not NumPy's subclass
    if decimals is not None:
        unit = 10.0**-decimals
        tie = math.isclose(abs(value - round(value, decimals)), unit / 2)  # which people round either way
        value, margin = (value, unit) if tie else (round(value, decimals), unit / 2)
    elif tolerance is None and isinstance(value, float):
        margin = max(REL * abs(value), ABS)
    return _value("number", value, points, mistakes, margin=margin)


def choice(
    right: str | Collection[str], *, options: Collection[str], points: float, mistakes: Hints | None = None
) -> Value:
    """One right option, or a set of them for "tick all that apply"."""
    _require(all(isinstance(option, str) for option in options), 'Write the options as strings: options=["1", "2"]')
    picked = [right] if isinstance(right, str) else list(right)
    _require(picked and set(picked) <= set(options), f"The right answer {right!r} must be among the options.")
    return _value("choice", right, points, mistakes, options=tuple(options))


def written(*, points: float) -> Value:
    """A text that a TA marks."""
    return _value("written", "A written answer.", points, None)


def _value(kind: Any, answer: Any, points: float, mistakes: Hints | None, **details: Any) -> Value:
    _positive("points", points)
    made = Value(kind=kind, points=points, answer=answer, place=_caller(2), **details)
    for wrong, hint in (mistakes or {}).items():
        name, hint = (str(wrong), hint) if isinstance(hint, str) else hint
        made.mistakes.append(Mistake(name, hint, wrong))
    return made


def decimals_of(value: float) -> int:
    return -int(Decimal(repr(float(value))).as_tuple().exponent)


def _caller(depth: int = 1) -> Place:
    frame = sys._getframe(depth + 1)
    return Place(frame.f_code.co_filename, frame.f_lineno)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise CourseError(message)


def _positive(name: str, value: Any) -> None:
    _require(isinstance(value, int | float) and 0 < value < math.inf, f"Write a positive number, such as {name}=2.")


def _pinned(cases: Any) -> None:
    fits = isinstance(cases, list | tuple) and all(isinstance(case, dict) for case in cases)
    _require(fits, 'Write pinned cases as a list of dicts: pinned=[{"n": 0}]')


def _inputs(strategy: Any, count: int, place: Place) -> Inputs:
    _positive("cases", count)
    for name, part in strategy.items() if isinstance(strategy, dict) else [("inputs", strategy)]:
        if not hasattr(part, "flatmap"):
            raise CourseError(f"`{name}` needs a strategy, such as st.integers(0, 9) or st.just({part!r}).")
    return Inputs(strategy, count, place)


def _accepts(function: Callable[..., Any], inputs: Any, *first: str) -> None:
    """Where one strategy draws the whole dict, its keys are only known once it is drawn."""
    if isinstance(inputs, dict):
        try:
            inspect.signature(function).bind(*first, **inputs)
        except TypeError as error:
            wanted = ", ".join((*first, *inputs))
            raise CourseError(
                f"`{function.__name__}` is called with ({wanted}), but {error}. Make `inputs` and its parameters agree."
            ) from None
