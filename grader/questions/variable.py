"""Holds what numbers, choices and written answers have in common: each is a variable that is read once.

Feedback on a variable never shows the right value.
"""

import ast
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.compare import normal
from grader.checks.dialogue import Dialogue, Round
from grader.checks.failures import Failure
from grader.checks.scripts import reply_text
from grader.checks.suite import Mistake, require, require_credit
from grader.course.modules import CourseModules
from grader.model.findings import Audience, Code, Finding
from grader.model.public import PublicQuestion
from grader.model.result import CheckResult, Counterexample, QuestionResult
from grader.model.settings import Limits
from grader.questions.base import PUBLIC_PLACE, Question, QuestionJudge, Verdict, concealed, failed
from grader.questions.options import checked_points
from grader.wire.calls import ReadAnswer, Returned, encode_calls
from grader.wire.decode import decode_replies, inert_value

# Maps each wrong value to its hint, or to a tuple: an optional name, the hint, and an optional credit.
Hints = Mapping[Any, str | tuple[Any, ...]]
PUBLIC_TITLE = "Is there, and has the right type."
_READ = Round(encode_calls([ReadAnswer()]), 1, is_first=True)


class VariableCode(Code):
    NOT_RIGHT = Audience.STUDENT, "This is not the right {noun}."


@dataclass(eq=False, kw_only=True)
class VariableQuestion(Question):
    is_variable = True
    noun: ClassVar[str]  # what feedback calls an answer of this kind

    answer: Any  # None in the students' checker, where any value of the right type passes
    hints: Hints | None = None

    def __post_init__(self) -> None:
        self.points = checked_points(self.points)
        for mistake in self.mistakes:
            require_credit(mistake.credit)

    @abstractmethod
    def type_problem(self, got: Any) -> Finding | None:
        """Says why a value could not be an answer at all, or returns None."""

    @abstractmethod
    def is_right(self, got: Any) -> bool: ...

    @abstractmethod
    def makes_mistake(self, got: Any, wrong: Any) -> bool:
        """Says whether a value is the known wrong one."""

    @property
    def can_stand_in(self) -> bool:
        return not self.is_marked_by_hand

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        return VariableJudge(self, modules, limits)

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        return b""

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> "VariableQuestion":
        return cls(points=1, place=PUBLIC_PLACE, name=public.name, exercise=public.exercise, answer=None)

    @property
    def mistakes(self) -> Sequence[Mistake]:
        return [_mistake(wrong, told) for wrong, told in (self.hints or {}).items()]

    @property
    def stub_form(self) -> str:
        return f"{self.name} = None"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        if ast.unparse(stub).endswith(f" = {self.answer!r}"):
            yield f"line {stub.lineno}: the stub gives the answer away. Write `{self.stub_form}`."

    def solution_source(self) -> str:
        return f"{self.name} = {self.answer!r}"


def _mistake(wrong: Any, told: Any) -> Mistake:
    parts = list(told) if isinstance(told, tuple) else [told]
    credit = parts.pop() if parts and not isinstance(parts[-1], str) else 0
    is_worded = len(parts) in (1, 2) and all(isinstance(part, str) for part in parts)
    require(is_worded, 'Write a mistake as wrong: "The hint.", or with credit as wrong: ("The hint.", 0.5)')
    return Mistake(parts[0] if len(parts) == 2 else str(wrong), parts[-1], wrong, credit)


def read_variable() -> Dialogue[tuple[Any, str]]:
    """Reads the answer. Returns its normal value, or None if it cannot be sent, and the text that shows it."""
    (reply,) = decode_replies((yield _READ), 1)
    return normal(inert_value(reply.value)) if isinstance(reply, Returned) else None, reply_text(reply)


class VariableJudge(QuestionJudge):
    uncaught_mistake_advice = "Narrow the tolerance."
    question: VariableQuestion

    def blank_checks(self) -> list[CheckResult]:
        title = PUBLIC_TITLE if self.question.answer is None else f"Is the right {self.question.noun}."
        return [CheckResult("value", title, "passed", self.question.points, "", None)]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        question, (check,) = self.question, self.blank_checks()
        got, shown = yield from read_variable()
        problem = question.type_problem(got)
        if problem or not (question.answer is None or question.is_right(got)):
            finding = problem or VariableCode.NOT_RIGHT.found(noun=question.noun)
            check = failed(check, "failed", finding, Counterexample("", shown))
            check = replace(check, behaviour=f"{got:.4g}" if type(got) is float else shown[:40])
            made = (each for each in question.mistakes if not problem and question.makes_mistake(got, each.answer))
            if mistake := next(made, None):
                check = replace(
                    check, mistake=mistake.name, hint=mistake.hint, earned=round(mistake.credit * check.points, 6)
                )
        return Verdict(self.summed([check]))

    def explain(self, verdict: Verdict, unscored_only: bool) -> Dialogue[QuestionResult]:
        """Reads the value again where it must not have seen a scored case, which it could then hold."""
        if not unscored_only:
            return verdict.result
        again = (yield from self.score()).result
        return again if again.score == verdict.result.score else concealed(verdict.result)
