"""A question whose answer is one or more of some options."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from grader.checks.suite import require
from grader.course.modules import CourseModules, calling_place
from grader.model.findings import Audience, Code, Finding
from grader.model.public import PublicQuestion
from grader.questions.options import checked_options
from grader.questions.reference import declare
from grader.questions.variable import Hints, VariableQuestion


def choice(
    right: str | Collection[str],
    *,
    options: Collection[str],
    points: float,
    mistakes: Hints | None = None,
    **shared: Any,
) -> "ChoiceQuestion":
    """Makes a multiple-choice question. Assign it to the name that students assign their choice to.

    Args:
        right: The right option, or a set of them for "tick all that apply".
        options: All the options, as strings. "abc" stands for three.
        points: What the question is worth.
        mistakes: Known wrong choices, each with its hint. A tuple can add a name before it, or a credit after it.
        **shared: The options that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If a right option is not among the options.

    Example:
        primes = choice({"a", "c"}, options="abc", points=1)
    """
    require(all(isinstance(option, str) for option in options), 'Write the options as strings: options=["1", "2"]')
    picked = [right] if isinstance(right, str) else list(right)
    require(picked and set(picked) <= set(options), f"The right answer {right!r} must be among the options.")
    place, common = calling_place(), checked_options(shared)
    return declare(
        ChoiceQuestion(points=points, place=place, options=common, answer=right, hints=mistakes, offered=tuple(options))
    )


class ChoiceCode(Code):
    NOT_AN_OPTION = Audience.STUDENT, "Answer with a string, from the options {options}."


@dataclass(eq=False, kw_only=True)
class ChoiceQuestion(VariableQuestion):
    kind = "choices"
    noun = "choice"

    offered: tuple[str, ...] = ()

    def type_problem(self, got: Any) -> Finding | None:
        return None if self.picked(got) else ChoiceCode.NOT_AN_OPTION.found(options=", ".join(self.offered))

    def is_right(self, got: Any) -> bool:
        return self.makes_mistake(got, self.answer)

    def makes_mistake(self, got: Any, wrong: Any) -> bool:
        return self.picked(got) == self.picked(wrong if isinstance(wrong, str) else list(wrong))

    def picked(self, got: Any) -> set[str] | None:
        """Returns the options that a value names. `"B"`, `"(b)"`, `"a, c"`, `"ac"` and `["a", "c"]` all name some."""
        is_caseless = len({option.casefold() for option in self.offered}) == len(self.offered)
        fold = str.casefold if is_caseless else str
        options = set(map(fold, self.offered))
        words = [got] if isinstance(got, str | int) else got if type(got) in (list, set) else []
        texts = [fold(str(word)).strip() for word in words if _may_name_option(word)]
        parts = re.findall(r"\w+", " ".join(texts))
        readings = (set(texts), set(parts) - ({"and"} - options), set("".join(parts)))
        return next((reading for reading in readings if reading and reading <= options), None)

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        return msgspec.msgpack.encode(self.offered)

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> VariableQuestion:
        question = super().from_public(public, modules)
        assert isinstance(question, ChoiceQuestion)
        return replace(question, offered=msgspec.msgpack.decode(public.details, type=tuple[str, ...]))


def _may_name_option(word: object) -> bool:
    return isinstance(word, str) or (isinstance(word, int | float) and word in range(1000))
