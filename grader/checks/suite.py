"""Holds what an author wrote for one question: its checks, their inputs, and its known mistakes."""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from grader.checks.observation import Observation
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
    keywords: tuple[str, ...] = ("inputs",)  # the arguments that it was given as


@dataclass(frozen=True, eq=False)
class Check:
    """One part of a question: a comparison with the reference, or a property that the author wrote."""

    name: str
    title: str
    place: Place
    weight: float = 1
    function: Callable[..., Any] | None = None  # None: compare with the reference
    inputs: Inputs | None = None  # None: `count` of the question's own cases
    count: int | None = None
    pinned: Sequence[dict[str, Any]] = ()
    in_place: bool = False  # it sees what the answer does to its arguments
    partial: bool = False  # it pays for the share of its cases that pass, and not all or nothing
    uses: Mapping[str, Any] = field(default_factory=dict)  # the reference of each other answer that it calls
    corner: "Corner | None" = None


@dataclass(frozen=True)
class Corner:
    """Sets some cases apart in a check of their own. The other checks then leave them out."""

    when: Callable[..., Any] | None  # picks more cases than the check's pinned ones
    hint: str


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known wrong answer, with the hint for students who give it."""

    name: str
    hint: str
    answer: Any
    credit: float = 0  # the least share of the question's points that it keeps


@dataclass(eq=False, kw_only=True)
class CheckSuite:
    """The checks of one question. Authors call its first five methods on the question, as in `@f.check`."""

    reference: Any  # None in the students' checker
    place: Place
    name: str = ""  # the question's
    inputs: Inputs | None = None
    pinned: Sequence[dict[str, Any]] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)  # inputs that a pinned case has, unless it gives its own
    raises: tuple[type[BaseException], ...] = ()
    rel: float = REL
    abs: float = ABS
    seconds: float | None = None
    observation: Observation = Observation()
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
        partial: bool = False,
        uses: Sequence[Any] = (),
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
            partial: Whether it pays for the share of its cases that pass, and not all or nothing.
            uses: Other questions. The function takes the student's answers to them, by their names, after `student`.

        Raises:
            CourseError: If it has no docstring, or its parameters are not `student` and the inputs.

        Example:
            @sort_numbers.check(weight=2)
            def ignores_order(student, items):
                "Reversing the list changes nothing."
                expect(student(items[::-1]), student(items))
        """
        place, drawn = calling_place(), None if inputs is None else checked_inputs(inputs, cases)
        are_questions = isinstance(uses, list | tuple) and all(
            callable(each) and hasattr(each, "mistake") for each in uses
        )
        require(are_questions, "Write `uses` as a list of the functions or classes of other questions: uses=[forward]")
        others = {each.__name__: each for each in uses}

        def add(function: F) -> F:
            name, title = function.__name__, " ".join((inspect.getdoc(function) or "").partition("\n\n")[0].split())
            require(title, f'Give the check `{name}` a title, as a docstring: """The result is sorted."""')
            source = drawn or self.inputs
            require_parameters(function, source and source.strategy, "student", *others)
            self.add_check(Check(name, title, place, weight, function, drawn, cases, pinned, in_place, partial, others))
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
        partial: bool = False,
    ) -> None:
        """Adds a comparison with the reference on other inputs, which earns its own share of the points.

        Args:
            name: Names the check in results.
            title: What students see.
            inputs: Its strategies, in the form that `question` takes.
            weight: Its share of the question's points, against the other checks' weights.
            cases: How many cases to draw.
            pinned: Cases that it always runs on, as dicts.
            partial: Whether it pays for the share of its cases that pass, and not all or nothing.

        Raises:
            CourseError: If the inputs do not fit the reference's parameters.

        Example:
            factorial.compare("large", "Is exact for large n.", inputs={"n": st.integers(30, 99)})
        """
        self.require_fitting(inputs)
        drawn = checked_inputs(inputs, cases)
        self.add_check(Check(name, title, calling_place(), weight, None, drawn, cases, pinned, partial=partial))

    def corner(
        self,
        title: str,
        *cases: dict[str, Any],
        when: Callable[..., Any] | None = None,
        weight: float = 1,
        hint: str = "",
    ) -> None:
        """Moves some cases into a check of their own, so that an answer which fails only those keeps the other points.

        Args:
            title: What students see.
            *cases: The corner cases, each a dict of arguments by name.
            when: A function of any of the inputs, by their names, that says whether a drawn or pinned case is one.
            weight: Its share of the question's points, against the other checks' weights.
            hint: What to tell a student who fails only this check.

        Raises:
            CourseError: If it is given neither a case nor `when`, or comes before the check that it takes cases from.

        Example:
            mean.corner("Gives 0 for an empty list.", {"items": []})
        """
        require(
            isinstance(title, str) and (cases or when) and all(isinstance(case, dict) for case in cases),
            'Write a title, and each case as a dict of arguments by name: f.corner("Handles 0.", {"n": 0})',
        )
        require(self.checks, "With compare=False, write `corner` below the question's first check, which it repeats.")
        first, name = self.checks[0], f"corner_{1 + sum(bool(check.corner) for check in self.checks)}"
        own = replace(first, name=name, title=title, place=calling_place(), weight=weight, pinned=cases, partial=False)
        self.add_check(replace(own, corner=Corner(when, hint)))

    def mistake(self, hint: str, *, credit: float = 0) -> Callable[[F], F]:
        """Adds a known wrong function or class. A student whose results match it gets the hint.

        Args:
            hint: What to tell such a student.
            credit: The least share of the question's points, from 0 to under 1, that such a student keeps.

        Raises:
            CourseError: If the question already has a mistake of the same name.

        Example:
            @square.mistake("Squaring multiplies a number by itself, not by two.")
            def doubled(x):
                return 2 * x
        """
        require(isinstance(hint, str) and hint, 'A mistake needs its hint: @question_name.mistake("The hint.")')
        require_credit(credit)

        def add(function: F) -> F:
            name = function.__name__
            require(all(name != each.name for each in self.mistakes), f"Two mistakes are named `{name}`: rename one.")
            self.mistakes.append(Mistake(name, hint, function, credit))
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

    def require_fitting(self, inputs: Any) -> None:
        """Makes sure that the reference takes these inputs, apart from those that set the scene."""
        if isinstance(inputs, dict):
            require_parameters(self.reference, self.arguments_in(inputs))

    def arguments_in(self, case: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in case.items() if name not in self.observation.inputs}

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
        shared = self.pinned or [{}] * bool(self.fixed and not self.inputs)
        return [{**self.fixed, **case} for case in (*(() if check.inputs or check.corner else shared), *check.pinned)]


def require(condition: object, message: str) -> None:
    """Raises CourseError with a message that says what to write, unless the condition holds."""
    if not condition:
        raise CourseError(message)


def require_positive(name: str, value: Any) -> None:
    require(
        isinstance(value, numbers.Real) and 0 < float(value) < math.inf, f"Write a positive number, such as {name}=2."
    )


def require_seconds(seconds: Any) -> None:
    if seconds is not None:
        require_positive("seconds", seconds)


def require_credit(credit: Any) -> None:
    is_share = isinstance(credit, numbers.Real) and 0 <= float(credit) < 1
    require(is_share, "Write `credit` as a share of the points, from 0 to under 1: credit=0.7")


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
