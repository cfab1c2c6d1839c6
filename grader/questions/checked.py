"""Holds what functions, classes, programs and values have in common: each is judged by a suite of checks."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from grader.cases.lock import Cases, LockedCheck, LockedQuestion
from grader.checks.observation import Observation
from grader.checks.proxy import Student, line_of
from grader.checks.suite import Check, CheckSuite, Mistake, require
from grader.course.layout import PUBLIC_CHECKS_MODULE
from grader.course.modules import CourseModules
from grader.model.public import PublicQuestion
from grader.model.settings import Limits
from grader.questions.base import PUBLIC_PLACE, Question, QuestionJudge
from grader.questions.checked_judge import CheckedJudge
from grader.questions.examples import Example, example_checks, read_examples
from grader.wire.calls import ReadAnswer

if TYPE_CHECKING:
    from grader.cases.locking import LockContext

_ONE_EMPTY_CASE = LockedCheck(Cases([{}], [0], []), b"", {}, None)


class _PublicDetails(Struct, frozen=True):
    examples: list[Example]
    rel: float
    abs: float
    seconds: float | None
    observation: Observation


@dataclass(eq=False, kw_only=True)
class CheckedQuestion(Question):
    suite: CheckSuite

    def finish_loading(self, name: str, exercise: str) -> None:
        super().finish_loading(name, exercise)
        self.suite.name = name
        require(self.suite.checks, f"with compare=False, `{name}` needs a check: @{name}.check")

    def lock(self, context: "LockContext", earlier: LockedQuestion | None) -> LockedQuestion:
        from grader.cases.locking import SuiteLocker

        return SuiteLocker(self.suite, context).lock(earlier)

    @property
    def seconds(self) -> float | None:
        return self.suite.seconds

    @property
    def uses(self) -> set[str]:
        return {name for check in self.suite.checks for name in check.uses}

    @property
    def can_stand_in(self) -> bool:
        """Says whether it can do without the student's input, files and figures, which another process lacks."""
        observation = self.suite.observation
        return not (set(observation.inputs) - {"seed"} or observation.plots or observation.take)

    @property
    def is_repeatable(self) -> bool:
        return not self.suite.observation.needs_scene and any(check.function is None for check in self.suite.checks)

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        locked = locked or LockedQuestion(checks={check.name: _ONE_EMPTY_CASE for check in self.suite.checks})
        return CheckedJudge(self, self.suite, locked, modules, limits)

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        suite, examples = self.suite, self.read_examples(stubs, path, modules)
        seconds = suite.seconds and float(suite.seconds)
        return msgspec.msgpack.encode(
            _PublicDetails(examples, float(suite.rel), float(suite.abs), seconds, suite.observation)
        )

    def read_examples(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> list[Example]:
        return read_examples(stubs, path, self.suite, modules)

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> Question:
        details, place = msgspec.msgpack.decode(public.details, type=_PublicDetails), PUBLIC_PLACE
        checks = example_checks(details.examples, details.rel, details.abs, place)
        for name, function in vars(modules.loaded[PUBLIC_CHECKS_MODULE]).items():
            if name.startswith(f"{public.name}__"):
                title = " ".join((inspect.getdoc(function) or name).split())
                parameters = inspect.signature(function).parameters.values()
                others = [each.name for each in parameters if each.default is each.empty][1:]  # after `student`
                checks.append(Check(name, title, place, 1, function, uses=dict.fromkeys(others)))
        checks = checks or [Check("present", "Is there.", place, 1, _is_there)]
        suite = CheckSuite(
            reference=None,
            place=place,
            name=public.name,
            seconds=details.seconds,
            observation=details.observation,
            checks=checks,
        )
        return cls(points=1, place=place, name=public.name, exercise=public.exercise, suite=suite)

    @property
    def check_suite(self) -> CheckSuite:
        return self.suite

    @property
    def mistakes(self) -> Sequence[Mistake]:
        return self.suite.mistakes


def _is_there(student: object) -> None:
    if isinstance(student, Student):  # a variable has been read already
        line_of(student).perform(ReadAnswer())
