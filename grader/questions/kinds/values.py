"""A question whose answer is a variable of any type: a table, an array, a text, a plot or a model."""

import ast
import sys
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import msgspec

from grader.checks.compare import kind_of, normal
from grader.checks.expectations import Mismatch, tree_of
from grader.checks.findings import CheckCode
from grader.checks.observation import DEFAULT_VALUE_IGNORES, VALUE_IGNORES, Observation
from grader.checks.suite import ABS, REL, Check, CheckSuite, Mistake, require, require_credit, require_seconds
from grader.course.modules import CourseModules, calling_place
from grader.guest.figures import take_plots
from grader.model.public import PublicQuestion
from grader.questions.base import Question
from grader.questions.checked import CheckedQuestion
from grader.questions.examples import Example
from grader.questions.observed import checked_ignore
from grader.questions.options import checked_options, checked_points
from grader.questions.reference import declare
from grader.questions.variable import PUBLIC_TITLE
from grader.wire.decode import inert_value

# The public check tells these apart, and takes any two kinds of collection for alike.
_PLAIN_KINDS = ("a number", "a string", "a dict")
_NOT_GIVEN: Any = object()


def value(
    right: Any,
    *,
    points: float,
    ignore: str | Collection[str] = (),
    compare: bool = True,
    weight: float = 3,
    rel: float = REL,
    abs: float = ABS,
    seconds: float | None = None,
    **options: Any,
) -> "ValueQuestion":
    """Makes a question whose answer is a variable. Assign it to the name that students assign theirs to.

    It has `check` and `mistake`, as a function's question does, and `value`, which is the right value itself. A check
    takes the student's value as `student`. Feedback never shows the right value.

    Args:
        right: The right value: plain data, an array, a table, a figure, or with `compare=False` any object.
        points: What the question is worth.
        ignore: What may differ: "row order", "column order", "row labels", "order", or a plot's "wording".
        compare: Whether to compare with `right`. Write False, and add checks, where several values are right.
        weight: The weight of that comparison, against 1 for a check that you add.
        rel: The tolerance on floats, as a share of the right value.
        abs: The tolerance on floats near 0.
        seconds: The time for all the calls that checks make on it, such as a model's `predict`.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If `right` is None or an iterator, or an argument is wrong.

    Example:
        top_ten = value(frame.nlargest(10, "count"), points=2, ignore=["column order"])
    """
    require(right is not None, "value() was given None, which is what an unanswered variable holds.")
    require(not isinstance(right, Iterator), "An iterator can be read only once. Write value(list(...), ...).")
    require(not isinstance(right, Question), "That is a question. Its right value is its `.value`.")
    require_seconds(seconds)
    ignored, place = checked_ignore(ignore, VALUE_IGNORES), calling_place()
    is_plot = "matplotlib" in sys.modules and take_plots(right)[1]
    observation = Observation(plots=is_plot, is_variable=True, ignore=(*ignored, *DEFAULT_VALUE_IGNORES))
    suite = CheckSuite(reference=right, place=place, rel=rel, abs=abs, seconds=seconds, observation=observation)
    if compare:
        suite.add_check(Check("value", "Has the right value.", place, weight))
    shared = checked_options(options)
    return declare(ValueQuestion(points=checked_points(points), place=place, options=shared, suite=suite))


class ValueQuestion(CheckedQuestion):
    kind = "values"
    is_variable = True

    @property
    def value(self) -> Any:
        """Returns the right value, for later questions that build on it."""
        return self.suite.reference

    @property
    def check(self) -> Callable[..., Any]:
        return self.suite.check

    def mistake(self, hint: str, wrong: Any = _NOT_GIVEN, *, credit: float = 0) -> Callable[[Callable[[], Any]], Any]:
        """Adds a known wrong value. A student whose value is the same gets the hint.

        Args:
            hint: What to tell such a student.
            wrong: The wrong value. Or leave it out, and decorate a function that returns it.
            credit: The least share of the question's points, from 0 to under 1, that such a student keeps.

        Example:
            top_ten.mistake("These are the ten smallest.", frame.nsmallest(10, "count"), credit=0.5)
        """
        require(isinstance(hint, str) and hint, 'Write the hint first: name.mistake("The hint.", wrong_value)')
        require_credit(credit)
        known = self.suite.mistakes
        if wrong is not _NOT_GIVEN:
            known.append(Mistake(f"mistake_{len(known) + 1}", hint, wrong, credit))
        return lambda function: known.append(Mistake(function.__name__, hint, function(), credit))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this is a question, which has no `{name}`. For the right value, write NAME.value.{name}")

    def __getitem__(self, key: object) -> Any:
        raise TypeError("this is a question. For the right value, write NAME.value[...]")

    def read_examples(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> list[Example]:
        return []

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        is_compared = any(check.function is None for check in self.suite.checks) and not self.suite.observation.plots
        expected = kind_of(normal(inert_value(tree_of(self.value)))) if is_compared else ""
        return msgspec.msgpack.encode((super().public_details(stubs, path, modules), expected))

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> Question:
        details, expected = msgspec.msgpack.decode(public.details, type=tuple[bytes, str])
        question = super().from_public(msgspec.structs.replace(public, details=details), modules)
        assert question.check_suite

        def has_right_type(student: Any) -> None:
            got = kind_of(student)
            if expected and got != expected and (got in _PLAIN_KINDS or expected in _PLAIN_KINDS):
                raise Mismatch(CheckCode.WRONG_TYPE.found(at="", expected=expected, got=got), wording=expected)

        own = [check for check in question.check_suite.checks if check.name != "present"]
        question.check_suite.checks = [Check("value", PUBLIC_TITLE, question.place, 1, has_right_type), *own]
        return question

    @property
    def stub_form(self) -> str:
        return f"{self.name} = None"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        if not isinstance(stub, ast.Assign | ast.AnnAssign):
            yield f"line {stub.lineno}: `{self.name}` should be a variable. Write `{self.stub_form}`."
