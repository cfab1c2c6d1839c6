"""A question whose answer is a text, which a TA marks."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.dialogue import Dialogue
from grader.checks.failures import Failure
from grader.course.modules import CourseModules, calling_place
from grader.model.findings import Audience, Code, Finding
from grader.model.result import CheckResult, QuestionResult
from grader.model.settings import Limits
from grader.questions.base import QuestionJudge, Verdict
from grader.questions.options import checked_options
from grader.questions.reference import declare
from grader.questions.variable import VariableJudge, VariableQuestion, read_variable

MAX_TEXT = 20_000  # characters


def written(*, points: float, **options: Any) -> "WrittenQuestion":
    """Makes a question that a TA marks. Assign it to the name that students assign their text to.

    A submission that answers it has no total until it is marked.

    Args:
        points: What the question is worth.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Example:
        why_it_works = written(points=4)
    """
    shared = checked_options(options)
    return declare(WrittenQuestion(points=points, place=calling_place(), options=shared, answer="A written answer."))


class WrittenCode(Code):
    NOT_TEXT = Audience.STUDENT, "Write your answer as a string."


class WrittenQuestion(VariableQuestion):
    kind = "written"
    noun = "text"
    is_marked_by_hand = True

    def type_problem(self, got: Any) -> Finding | None:
        return None if isinstance(got, str) and got.strip() else WrittenCode.NOT_TEXT.found()

    def is_right(self, got: Any) -> bool:
        return False  # only a TA can say

    def makes_mistake(self, got: Any, wrong: Any) -> bool:
        return False

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        return (VariableJudge if self.answer is None else WrittenJudge)(self, modules, limits)


class WrittenJudge(VariableJudge):
    """Keeps the text for a TA, and leaves the question without a score."""

    def blank_checks(self) -> list[CheckResult]:
        return [CheckResult("written", "Marked by hand.", "passed", self.question.points, "", None)]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        got, shown = yield from read_variable()
        text = (got.strip() if isinstance(got, str) else shown)[:MAX_TEXT].encode(errors="replace").decode()
        check = replace(self.blank_checks()[0], status="ungraded" if text else "missing")
        return Verdict(replace(self.summed([check]), written=text))

    def summed(self, checks: Sequence[CheckResult]) -> QuestionResult:
        return replace(super().summed(checks), written="")

    def unloadable(self, result: QuestionResult, source: str) -> QuestionResult:
        """Keeps the statement's text, so that a slip in quoting does not keep a TA from reading it."""
        return replace(self.summed([replace(result.checks[0], status="ungraded")]), written=source[:MAX_TEXT])
