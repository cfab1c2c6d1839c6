"""A question whose answer is a file of tests, which must pass on the reference and catch its known mistakes."""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import ValidationError, convert
from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.dialogue import Dialogue, Round
from grader.checks.failures import Failure
from grader.checks.suite import Check, CheckSuite, Mistake, require
from grader.checks.trial import Trial
from grader.course.modules import CourseModules, calling_place
from grader.model.findings import Audience, Code
from grader.model.public import PublicQuestion
from grader.model.result import CheckResult, Counterexample
from grader.model.settings import Limits
from grader.questions.base import PUBLIC_PLACE, Question, QuestionJudge, Verdict, failed
from grader.questions.options import checked_options, checked_points
from grader.questions.reference import declare, declared_question
from grader.questions.solution import mistake_variable
from grader.wire.calls import CallAnswer, Returned, encode_calls
from grader.wire.decode import Malformed, decode_replies, inert_value

_Outcome = tuple[int, list[tuple[str, str, str, str]]]  # how many tests ran, and the failures
_RUN = encode_calls([CallAnswer([])])
_UNFINISHED = ("NotImplementedError", "NameError", "ImportError", "ModuleNotFoundError")


def tests_for(subject: Any, *, points: float, **options: Any) -> Callable[[Callable[[], Any]], Any]:
    """Makes a question whose answer is the student's own tests of another question's function or class.

    The tests are the file of this function's name. All must pass on the reference; then each known mistake that one of
    them catches earns an equal share. The function holds your own tests, which `verify` uses to show that full marks
    can be had. It gains `mistake`, for wrong versions beside the subject's own.

    Args:
        subject: The function or class of another question.
        points: What the question is worth.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If the subject is not a question, or has no known mistake.

    Example:
        @tests_for(median, points=3)
        def test_median():
            assert median([3, 1, 2]) == 2
    """
    tested, place = declared_question(subject), calling_place()
    advice = (
        "Give tests_for the function or class of a question that takes no input or files: @tests_for(median, points=3)"
    )
    require(tested and tested.can_stand_in and not tested.is_variable, advice)

    def define(model_tests: Callable[[], Any]) -> Any:
        own = CheckSuite(reference=model_tests, place=place)
        vars(model_tests)["mistake"] = own.mistake
        shared = checked_options(options)
        declare(TestsQuestion(points=checked_points(points), place=place, options=shared, tested=tested, own=own))
        return model_tests

    return define


tests_for.__test__ = False  # type: ignore[attr-defined]  # or pytest would take it for a test


class TestsCode(Code):
    NO_TESTS = Audience.STUDENT, "No test ran. Each test is a function whose name starts with `test_`."
    FAILS_ON_RIGHT = Audience.STUDENT, "`{test}` fails on a correct `{subject}`, so the test is wrong. {error}"
    FAILS_ON_OWN = Audience.STUDENT, "`{test}` fails on your `{subject}`, so one of the two is wrong. {error}"
    NOT_CAUGHT = Audience.STUDENT, "All of your tests pass on a wrong `{subject}`. Add one that it fails."
    ITS_HINT = Audience.STUDENT, "A student who wrote that version would be told: {hint}"


@dataclass(eq=False, kw_only=True)
class TestsQuestion(Question):
    kind = "tests"
    is_script = is_tests = True

    tested: Question | None = None  # None in the students' checker, as is the next
    own: CheckSuite | None = None
    subject: str = ""

    @property
    def declared_as(self) -> object:
        return self.own and self.own.reference

    def finish_loading(self, name: str, exercise: str) -> None:
        super().finish_loading(name, exercise)
        assert self.tested
        require(
            name == exercise, f"tests have their exercise's name, since students hand in {name}.py. Move them there."
        )
        require(name.startswith("test"), f"pytest finds only names that start with `test`. Call it `test_{name}`.")
        wrong = [mistake for _, mistake in self.mistakes_to_catch]
        require(wrong, f"there is nothing for tests to catch. Add a known mistake: @{name}.mistake(...)")
        for mistake in wrong:
            is_top_level = mistake.answer.__qualname__.isidentifier()
            require(
                is_top_level, f"tests can catch only mistakes defined at the top level, which `{mistake.name}` is not."
            )

    @property
    def mistakes_to_catch(self) -> list[tuple[str, Mistake]]:
        if not (self.tested and self.own):
            return []
        owners = ((self.tested.name, self.tested.mistakes), (self.name, self.own.mistakes))
        return [(owner, mistake) for owner, mistakes in owners for mistake in mistakes]

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        return TestsJudge(self, modules, limits)

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        assert self.tested
        return self.tested.name.encode()

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> Question:
        subject = public.details.decode()
        return cls(points=1, place=PUBLIC_PLACE, name=public.name, exercise=public.exercise, subject=subject)

    @property
    def mistakes(self) -> Sequence[Mistake]:
        return ()  # those to catch are wrong versions of the subject, and not of the tests

    @property
    def stub_form(self) -> str:
        return f"{self.name}.py"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        yield from ()  # the whole file is the stub


class TestsJudge(QuestionJudge):
    """Runs the tests on each version of the subject. Each has a fresh child, so only results tell them apart."""

    question: TestsQuestion

    def __init__(self, question: TestsQuestion, modules: CourseModules, limits: Limits) -> None:
        super().__init__(question, modules, limits)
        self.subject = question.tested.name if question.tested else question.subject
        self.needs_own_child = question.tested is not None
        whose = "a correct" if question.tested else "your"
        self.passing = Check("passes", f"All tests pass on {whose} `{self.subject}`.", question.place)
        self.catching = {
            Check(mistake_variable(owner, each.name), f"A test catches wrong version {number}.", question.place): each
            for number, (owner, each) in enumerate(question.mistakes_to_catch, 1)
        }

    def blank_checks(self) -> list[CheckResult]:
        points = self.question.points
        shares = {self.passing: 0.0 if self.catching else points} | dict.fromkeys(
            self.catching, round(points / (len(self.catching) or 1), 9)
        )
        return [CheckResult(check.name, check.title, "passed", share, "", None) for check, share in shares.items()]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        stopped = {stop.trial.check: stop for stop in stops}
        if stop := stopped.get(self.passing):
            return Verdict(self.unanswered(stop.status, stop.finding))
        count, failures = yield from self.outcome(self.passing, self.subject)
        failures = [each for each in failures if self.catching or each[1] not in _UNFINISHED]
        if failures:
            test, exception, message, where = (text[:300] for text in failures[0])
            code = TestsCode.FAILS_ON_RIGHT if self.catching else TestsCode.FAILS_ON_OWN
            finding = code.found(test=test, subject=self.subject, error=f"{exception}: {message}".rstrip(": "))
            return Verdict(
                self.unanswered("failed", finding, Counterexample(f"pytest {self.question.name}.py", "", "", where))
            )
        if not count:
            return Verdict(self.unanswered("failed", TestsCode.NO_TESTS.found()))
        first, *rest = self.blank_checks()
        results = [first]
        for (check, mistake), result in zip(self.catching.items(), rest, strict=True):
            # Tests that end on the reference, and hang on this, have told the two apart.
            if check not in stopped and not (yield from self.outcome(check, check.name))[1]:
                result = failed(result, "failed", TestsCode.NOT_CAUGHT.found(subject=self.subject))
                result = replace(result, mistake=mistake.name, hint=str(TestsCode.ITS_HINT.found(hint=mistake.hint)))
            results.append(result)
        return Verdict(self.summed(results))

    def outcome(self, check: Check, version: str) -> Dialogue[_Outcome]:
        stand_in = (self.subject, version) if self.needs_own_child else None
        (reply,) = decode_replies((yield Round(_RUN, 1, True, trials=[Trial(check, {})], stand_in=stand_in)), 1)
        try:
            outcome: _Outcome = convert(inert_value(reply.value) if isinstance(reply, Returned) else None, _Outcome)
        except ValidationError as error:
            raise Malformed from error
        return outcome
