"""Holds what an author wrote for one function or class: its checks, their inputs, and its known mistakes."""

import inspect
import math
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grader.course.modules import CourseError, Place, calling_place, top_level_place
from grader.wire.tree import Tree

F = TypeVar("F", bound=Callable[..., Any])
Case = dict[str, Tree]  # the inputs of one case, by name
REL, ABS = 1e-6, 1e-9  # the default tolerance


@dataclass(frozen=True)
class Inputs:
    """Says how to draw cases."""

    strategy: Any  # a dict of strategies, or one that draws a dict
    count: int
    place: Place  # where it was given
    origin: Place  # the top-level line that led there, which differs if a helper gave it


@dataclass(frozen=True, eq=False)
class Check:
    """One all-or-nothing part of a question: a comparison with the reference, or a property that the author wrote."""

    name: str
    title: str
    place: Place
    weight: float = 1
    function: Callable[..., Any] | None = None  # None: compare with the reference
    inputs: Inputs | None = None  # None: `count` of the question's own cases
    count: int | None = None
    pinned: Sequence[dict[str, Any]] = ()
    in_place: bool = False  # it sees what the answer does to its arguments


@dataclass(frozen=True)
class Mistake:
    """A known wrong answer, with the hint for students who give it."""

    name: str
    hint: str
    answer: Any


@dataclass(eq=False, kw_only=True)
class CheckSuite:
    """The checks of one question. Authors call its first four methods on the question, as in `@f.check`."""

    reference: Any  # None in the students' checker
    place: Place
    name: str = ""  # the question's
    inputs: Inputs | None = None
    pinned: Sequence[dict[str, Any]] = ()
    raises: tuple[type[BaseException], ...] = ()
    rel: float = REL
    abs: float = ABS
    seconds: float | None = None
    checks: list[Check] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    draw: Callable[..., Any] | None = None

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
        """Adds a property that the answer must have on every case.

        Args:
            function: Takes `student`, which calls the student's answer, and then the inputs. It fails by raising
                AssertionError. The first paragraph of its docstring is the title that students see.
            weight: Its share of the question's points, against the other checks' weights.
            cases: How many drawn cases it runs on.
            inputs: Its own strategies, in the form that `question` takes. By default it uses the question's cases.
            pinned: Cases that it always runs on, as dicts. Without `inputs`, it also runs on the question's.
            in_place: Whether it sees what the answer does to its arguments, which are otherwise copies.

        Raises:
            CourseError: If it has no docstring, or its parameters are not `student` and the inputs.

        Example:
            @sort_numbers.check(weight=2)
            def ignores_order(student, items):
                "Reversing the list changes nothing."
                expect(student(items[::-1]), student(items))
        """
        place, drawn = calling_place(), None if inputs is None else checked_inputs(inputs, cases)

        def add(function: F) -> F:
            name, title = function.__name__, " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())
            require(title, f'Give the check `{name}` a title, as a docstring: """The result is sorted."""')
            source = drawn or self.inputs
            require_parameters(function, source and source.strategy, "student")
            self.add_check(Check(name, title, place, weight, function, drawn, cases, pinned, in_place))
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
        """Adds a comparison with the reference on other inputs, which earns its own share of the points.

        Args:
            name: Names the check in results.
            title: What students see.
            inputs: Its strategies, in the form that `question` takes.
            weight: Its share of the question's points, against the other checks' weights.
            cases: How many cases to draw.
            pinned: Cases that it always runs on, as dicts.

        Raises:
            CourseError: If the inputs do not fit the reference's parameters.

        Example:
            factorial.compare("large", "Is exact for large n.", inputs={"n": st.integers(30, 99)})
        """
        require_parameters(self.reference, inputs)
        self.add_check(Check(name, title, calling_place(), weight, None, checked_inputs(inputs, cases), cases, pinned))

    def mistake(self, hint: str) -> Callable[[F], F]:
        """Adds a known wrong function or class. A student whose results match it gets the hint.

        Args:
            hint: What to tell such a student.

        Raises:
            CourseError: If the question already has a mistake of the same name.

        Example:
            @square.mistake("Squaring multiplies a number by itself, not by two.")
            def doubled(x):
                return 2 * x
        """
        require(isinstance(hint, str) and hint, 'A mistake needs its hint: @question_name.mistake("The hint.")')

        def add(function: F) -> F:
            name = function.__name__
            require(all(name != each.name for each in self.mistakes), f"Two mistakes are named `{name}`: rename one.")
            self.mistakes.append(Mistake(name, hint, function))
            return function

        return add

    def picture(self, function: F) -> F:
        """Adds a drawing of the failing case to the student's feedback.

        Args:
            function: Takes `student` and the inputs, as a check does, and returns a `Picture`.

        Example:
            @square.picture
            def curve(student, x):
                return Picture((line("right", [(n, n * n) for n in range(9)]), dots("yours", [(x, student(x))])))
        """
        self.draw = function
        return function

    def add_check(self, check: Check) -> None:
        require_positive("weight", check.weight)
        require_positive("cases", 1 if check.count is None else check.count)
        require_pinned(check.pinned)
        require(
            all(check.name != each.name for each in self.checks), f"Two checks are named `{check.name}`: rename one."
        )
        self.checks.append(check)

    def pinned_for(self, check: Check) -> list[dict[str, Any]]:
        """Returns a check's pinned cases. One with inputs of its own does not take the question's."""
        return [*(() if check.inputs else self.pinned), *check.pinned]


def require(condition: object, message: str) -> None:
    """Raises CourseError with a message that says what to write, unless the condition holds."""
    if not condition:
        raise CourseError(message)


def require_positive(name: str, value: Any) -> None:
    require(
        isinstance(value, numbers.Real) and 0 < float(value) < math.inf, f"Write a positive number, such as {name}=2."
    )


def require_pinned(cases: Any) -> None:
    is_list_of_dicts = isinstance(cases, list | tuple) and all(isinstance(case, dict) for case in cases)
    require(is_list_of_dicts, 'Write pinned cases as a list of dicts: pinned=[{"n": 0}]')


def checked_inputs(strategy: Any, count: int) -> Inputs:
    """Returns an author's `inputs`, having made sure that they are strategies."""
    require_positive("cases", count)
    for name, part in strategy.items() if isinstance(strategy, dict) else [("inputs", strategy)]:
        if not hasattr(part, "flatmap"):
            raise CourseError(f"`{name}` needs a strategy, such as st.integers(0, 9) or st.just({part!r}).")
    return Inputs(strategy, count, calling_place(), top_level_place())


def require_parameters(function: Callable[..., Any], inputs: Any, *first: str) -> None:
    """Makes sure that a function takes these inputs. If one strategy draws them all, their names are not known yet."""
    if isinstance(inputs, dict):
        try:
            inspect.signature(function).bind(*first, **inputs)
        except TypeError as error:
            wanted = ", ".join((*first, *inputs))
            raise CourseError(
                f"`{function.__name__}` is called with ({wanted}), but {error}. Make `inputs` and its parameters agree."
            ) from None
