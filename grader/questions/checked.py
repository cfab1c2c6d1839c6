"""Holds what functions and classes have in common: both are called, and judged by a suite of checks."""

import ast
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from grader.cases.lock import Cases, LockedCheck, LockedQuestion
from grader.checks.proxy import Student, line_of
from grader.checks.suite import Check, CheckSuite, Mistake, require
from grader.course.layout import PUBLIC_CHECKS
from grader.course.modules import CourseModules, Place
from grader.model.public import PublicQuestion
from grader.model.settings import Limits
from grader.questions.base import Question, QuestionJudge
from grader.questions.checked_judge import CheckedJudge
from grader.questions.examples import Example, example_checks, read_examples
from grader.wire.calls import ReadAnswer

if TYPE_CHECKING:
    from grader.cases.locking import LockContext

AUTHORING_METHODS = ("check", "compare", "mistake", "picture")  # of `CheckSuite`
_ONE_EMPTY_CASE = LockedCheck(Cases([{}], [0], []), b"", {}, None)


class _PublicDetails(Struct, frozen=True):
    examples: list[Example]
    rel: float
    abs: float
    seconds: float | None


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

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        locked = locked or LockedQuestion(checks={check.name: _ONE_EMPTY_CASE for check in self.suite.checks})
        return CheckedJudge(self, self.suite, locked, modules, limits)

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        suite, examples = self.suite, read_examples(stubs, path, modules)
        seconds = suite.seconds and float(suite.seconds)
        return msgspec.msgpack.encode(_PublicDetails(examples, float(suite.rel), float(suite.abs), seconds))

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> Question:
        details, place = msgspec.msgpack.decode(public.details, type=_PublicDetails), Place(PUBLIC_CHECKS, 1)
        checks = example_checks(details.examples, details.rel, details.abs, place)
        for name, function in vars(modules.loaded[PUBLIC_CHECKS[:-3]]).items():
            if name.startswith(f"{public.name}__"):
                checks.append(Check(name, " ".join((inspect.getdoc(function) or name).split()), place, 1, function))
        checks = checks or [Check("present", "Is there.", place, 1, _is_there)]
        suite = CheckSuite(reference=None, place=place, name=public.name, seconds=details.seconds, checks=checks)
        return cls(points=1, place=place, name=public.name, exercise=public.exercise, suite=suite)

    @property
    def check_suite(self) -> CheckSuite:
        return self.suite

    @property
    def mistakes(self) -> Sequence[Mistake]:
        return self.suite.mistakes


def _is_there(student: Student) -> None:
    line_of(student).perform(ReadAnswer())
