"""A question whose answer is a text, which a TA marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, cast

from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.dialogue import Dialogue
from grader.checks.failures import Failure
from grader.checks.suite import require
from grader.course.modules import CourseModules, calling_place
from grader.model.findings import Audience, Code, Finding
from grader.model.result import CheckResult, QuestionResult
from grader.model.settings import Limits
from grader.questions.base import Question, QuestionJudge, Verdict
from grader.questions.options import checked_options
from grader.questions.reference import declare
from grader.questions.variable import VariableJudge, VariableQuestion, read_variable

MAX_TEXT = 20_000  # characters
_CUT = "\n\n[The rest is too long to show. It is in the submission.]"


def written(*, points: float, code: bool = False, guide: str = "", **options: Any) -> "WrittenQuestion":
    """Makes a question that a TA marks. Assign it to the name that the stub has.

    Students answer in a Markdown cell of the notebook, or assign a string to the name. A submission that answers it
    has no total until it is marked.

    Args:
        points: What the question is worth.
        code: Whether the answer is code: a whole cell, a function or a class. The TA gets its source and saved plots.
        guide: How to mark it, in Markdown. Students never see this.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Example:
        why_it_works = written(points=4, guide="2 for the union bound, and 2 for independence.")
        histogram = written(points=2, code=True)
    """
    require(isinstance(code, bool), "Write code=True or code=False.")
    require(isinstance(guide, str), 'Write the guide as a string, such as guide="1 point for each reason."')
    kind = cast(type[WrittenQuestion], Question.of_kind("written_code" if code else "written"))
    place, shared = calling_place(), checked_options(options)
    return declare(kind(points=points, place=place, options=shared, answer="A written answer.", guide=cleandoc(guide)))


@dataclass(eq=False, kw_only=True)
class WrittenQuestion(VariableQuestion):
    kind = "written"
    noun = "text"
    is_marked_by_hand = True

    guide: str = ""  # secret: for those who mark

    def type_problem(self, got: Any) -> Finding | None:
        return None  # a TA reads whatever it is

    def is_right(self, got: Any) -> bool:
        return False  # only a TA can say

    def makes_mistake(self, got: Any, wrong: Any) -> bool:
        return False

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        return WrittenJudge(self, modules, limits)


class WrittenJudge(VariableJudge):
    """Keeps the text for a TA, and leaves the question without a score. In the students' checker, any text passes."""

    @property
    def is_public(self) -> bool:
        return self.question.answer is None

    def blank_checks(self) -> list[CheckResult]:
        title = "Is there. A person will mark it." if self.is_public else "Marked by hand."
        return [CheckResult("written", title, "passed", self.question.points, "", None)]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        got, shown = yield from read_variable()
        return Verdict(self.result_of(got if isinstance(got, str) else shown))

    def result_of(self, text: str) -> QuestionResult:
        """Returns the result of an answer with this text. White space is kept, since it may be a misread backslash."""
        if not text.strip():
            return self.unanswered("missing", WrittenCode.EMPTY.found())
        check = replace(self.blank_checks()[0], status="passed" if self.is_public else "ungraded")
        if len(text) > MAX_TEXT:
            text = text[: MAX_TEXT - len(_CUT)] + _CUT
        return replace(self.summed([check]), written=text.encode(errors="replace").decode())

    def summed(self, checks: Sequence[CheckResult]) -> QuestionResult:
        return replace(super().summed(checks), written="")

    def unloadable(self, result: QuestionResult, source: str) -> QuestionResult:
        """Keeps the statement's text, so that a slip in quoting does not keep a TA from reading it."""
        return self.result_of(source)


class WrittenCode(Code):
    EMPTY = Audience.STUDENT, "The answer is empty."
