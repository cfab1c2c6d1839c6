"""Defines the interface of a kind of question: how it is locked, judged, shown to students and audited."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.dialogue import Dialogue
from grader.checks.failures import Failure
from grader.checks.suite import CheckSuite, Mistake
from grader.course.layout import PUBLIC_CHECKS
from grader.course.modules import CourseModules, Place
from grader.model.findings import Audience, Code, Finding
from grader.model.public import PublicQuestion, SuiteTarget
from grader.model.result import CheckResult, Counterexample, QuestionResult, Status
from grader.model.settings import MB, Limits
from grader.questions.options import Options

if TYPE_CHECKING:
    from grader.cases.locking import LockContext
    from grader.questions.reference import Reference

PUBLIC_PLACE = Place(PUBLIC_CHECKS, 1)  # of every question in the students' checker, which has no reference


@dataclass(frozen=True, eq=False)
class Verdict:
    """What one question's replies come to. It depends on nothing else, so it can be reused for equal replies."""

    result: QuestionResult
    failures: dict[str, Failure] = field(default_factory=dict)  # the first failing trial of each check, by its name
    fault: Finding | None = None  # the grader's or the course's own, which left the question ungraded
    is_stateful: bool = False  # a failing case used one of the student's objects
    is_constant: bool = False  # the answer gave one value for every input
    returns_nothing: bool = False  # that value was None


@dataclass(eq=False, kw_only=True)
class Question(ABC):
    """One thing that a student answers, as its author wrote it."""

    kind: ClassVar[str]  # the name of its module in `kinds/`
    is_variable: ClassVar[bool] = False  # its answer is read, and never called
    is_script: ClassVar[bool] = False  # its answer is a whole file
    is_tests: ClassVar[bool] = False  # that file holds tests, and is not a program
    is_marked_by_hand: ClassVar[bool] = False
    _kinds: ClassVar[dict[str, type["Question"]]] = {}

    points: float
    place: Place
    options: Options = Options()
    name: str = ""  # these two are set when the reference has loaded
    exercise: str = ""
    target: SuiteTarget | None = None  # what it needs of a submission, if it is graded by files of tests

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Question._kinds[cls.kind] = cls

    @staticmethod
    def of_kind(kind: str) -> type["Question"]:
        import_module(f"grader.questions.kinds.{kind}")
        return Question._kinds[kind]

    # Loading.

    @property
    def declared_as(self) -> object:
        """Returns the object that the author binds to the question's name."""
        return self

    def finish_loading(self, name: str, exercise: str) -> None:
        """Takes its name, once all the reference has run. Raises CourseError if the question is incomplete."""
        self.name, self.exercise = name, exercise

    def join(self, reference: "Reference") -> None:  # noqa: B027
        """Looks at the whole assignment, once every question has its name. It may raise CourseError."""

    # Locking.

    def lock(self, context: "LockContext", earlier: LockedQuestion | None) -> LockedQuestion | None:
        """Returns what the lock should hold for it, if anything. `earlier` is what the last lock held."""
        return None

    # Judging.

    @property
    def is_of_given_data(self) -> bool:
        """Says whether it looks only at variables that are handed out, so that the stub may pass it."""
        return False

    @property
    def seconds(self) -> float | None:
        """Returns its own time limit, if it has one."""
        return None

    @property
    def uses(self) -> set[str]:
        """Returns the other answers that its checks call."""
        return set()

    @property
    def can_stand_in(self) -> bool:
        """Says whether its reference, in another process, can take the place of a student's answer."""
        return False

    @property
    def is_repeatable(self) -> bool:
        """Says whether its reference always gives the same result for the same arguments."""
        return self.is_variable

    @property
    def mistakes_to_catch(self) -> Sequence[tuple[str, Mistake]]:
        """Returns the known mistakes that its answer is tried against, each with the question that it was added to."""
        return ()

    @abstractmethod
    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> "QuestionJudge":
        """Returns its judge. `locked` is None if it has no part in the lock, as in the students' checker."""

    # Showing it to students.

    @abstractmethod
    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        """Encodes what `from_public` needs, and nothing secret. `stubs` are its statements in the file at `path`."""

    def further_public(self) -> Iterator[PublicQuestion]:
        """Yields any questions that only the students' checker asks."""
        yield from ()

    @classmethod
    @abstractmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> "Question":
        """Makes the question that the students' checker asks. `modules` holds the public checks."""

    # Auditing.

    @property
    def check_suite(self) -> CheckSuite | None:
        """Returns its suite of checks, if it has one. Mutants and `pytest reference/` are tried on it."""
        return None

    @property
    @abstractmethod
    def mistakes(self) -> Sequence[Mistake]:
        """Returns its known mistakes."""

    @property
    @abstractmethod
    def stub_form(self) -> str:
        """Returns how its stub begins, for an author who has not written one."""

    @abstractmethod
    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        """Yields a sentence, starting with a line number, for each way in which the stub does not fit it."""

    def solution_source(self) -> str:
        """Returns any code that the reference file needs at its end in order to be a right submission."""
        return ""


class QuestionJudge(ABC):
    """Judges answers to one question. It keeps nothing of any one submission."""

    uncaught_mistake_advice: ClassVar[str]  # for an author, one of whose mistakes gets full marks

    def __init__(self, question: Question, modules: CourseModules, limits: Limits) -> None:
        self.question, self.modules, self.limits = question, modules, limits
        self.byte_budget = int(limits.reply_mb * MB)  # for the replies to one round
        self.broken = ""  # why the question cannot be graded
        self.case_count = 0
        self.has_images = False  # `images` is worth asking
        self.is_only_read = question.is_variable  # nothing that is hidden is sent to it
        self.needs_own_child = False  # its rounds name stand-ins, or are a test suite's
        self.is_repeatable = True  # equal replies always lead to equal calls

    @abstractmethod
    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        """Asks the answer all that its score depends on.

        `stops` holds the trials that ended an earlier child, which must not be run again. With `one_at_a_time`, each
        case ends before the next begins.
        """

    def explain(self, verdict: Verdict, unscored_only: bool) -> Dialogue[QuestionResult]:
        """Asks what makes for better feedback on a verdict. No status or score may change.

        With `unscored_only`, it sends and shows no scored case, and starts from `concealed(verdict.result)`.
        """
        yield from ()
        return concealed(verdict.result) if unscored_only else verdict.result

    def images(self) -> Dialogue[tuple[bytes, ...]]:
        """Asks for pictures of what the answer draws, as PNG files for the TA."""
        yield from ()
        return ()

    @abstractmethod
    def blank_checks(self) -> list[CheckResult]:
        """Returns a passed result for each check, with its name, title and points."""

    def unanswered(self, status: Status, finding: Finding, example: Counterexample | None = None) -> QuestionResult:
        """Returns the result in which every check ends the same way, with the example on the first."""
        first, *rest = self.blank_checks()
        return self.summed([failed(first, status, finding, example), *(failed(each, status, finding) for each in rest)])

    def unloadable(self, result: QuestionResult, source: str) -> QuestionResult:
        """Returns the result for an answer whose statement failed. A kind may make use of that statement's text."""
        return result

    def summed(self, checks: Sequence[CheckResult]) -> QuestionResult:
        """Returns the question's result from those of its checks."""
        question, lost = self.question, sum(check.cost for check in checks)
        keeps_some = any(check.status == "passed" or check.earned for check in checks)
        earned = round(question.points - lost, 6) if keeps_some else 0
        score = None if any(check.status == "ungraded" for check in checks) else float(earned)
        result = QuestionResult(question.name, question.exercise, score, float(question.points), tuple(checks))
        return replace(result, reveal=question.options.feedback, is_extra_credit=question.options.extra_credit)

    def audit(self) -> Iterator[str]:
        """Yields a sentence, starting with a place, for each way in which the question could misjudge an answer."""
        yield from ()


def failed(check: CheckResult, status: Status, finding: Finding, example: Counterexample | None = None) -> CheckResult:
    """Returns a check's result with this status and reason."""
    return replace(check, status=status, message=str(finding), code=finding.code.key, counterexample=example)


def concealed(result: QuestionResult) -> QuestionResult:
    """Returns a result without its failing cases, or any text from code that saw them."""
    hidden = QuestionCode.CASE_NOT_SHOWN.found()
    checks = (failed(each, each.status, hidden) if each.counterexample else each for each in result.checks)
    return replace(result, checks=tuple(checks))


class QuestionCode(Code):
    """What can be said of an answer to any kind of question."""

    CASE_NOT_SHOWN = Audience.STUDENT, "This happens on a case that is scored, so the case is not shown."
    NOT_CHECKED = Audience.STUDENT, "The grader could not check this. It is not your fault."
    BROKEN = Audience.TA, "{reason}"
