"""Judges an answer by a test suite, with one check a test."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.checks.dialogue import Dialogue
from grader.checks.failures import Failure
from grader.checks.suite import Check
from grader.checks.trial import Trial
from grader.course.modules import CourseModules
from grader.model.findings import Finding
from grader.model.result import CheckResult, Counterexample, QuestionResult, Status
from grader.model.settings import Limits
from grader.questions.base import QuestionJudge, Verdict, failed
from grader.sandbox.stops import StopCode
from grader.suites.findings import SuiteCode
from grader.suites.locking import LockedSuite
from grader.suites.messages import Outcome, Sent, Test
from grader.suites.running import Progress, run_suite

if TYPE_CHECKING:
    from grader.questions.kinds.suites import SuiteQuestion

_WHOLE = Test("tests", "The tests")  # where the tests are not known
_NO_PUBLIC_TESTS = Test("started", "It is started. Its tests are hidden.")


class SuiteJudge(QuestionJudge):
    """Runs the tests in a child of their own. After a hang or a crash, it goes on with the next in another."""

    question: "SuiteQuestion"

    def __init__(self, question: "SuiteQuestion", locked: LockedSuite | None, modules: CourseModules, limits: Limits):
        super().__init__(question, modules, limits)
        self.locked, self.needs_own_child = locked, True
        self.stops_at_failure = False  # as when a mutant is tried
        if locked:
            self.case_count, self.is_repeatable = len(locked.tests), locked.is_repeatable
            self.byte_budget = max(self.byte_budget, 4 * locked.reply_bytes)

    def blank_checks(self, tests: Sequence[Test] = ()) -> list[CheckResult]:
        tests = self.locked.tests if self.locked else [replace(test, weight=1) for test in tests or [_WHOLE]]
        scale = self.question.points / (sum(test.weight for test in tests) or 1)
        return [CheckResult(test.name, test.title, "passed", round(test.weight * scale, 9), "", None) for test in tests]

    def score(self, stops: Sequence[Failure] = (), one_at_a_time: bool = False) -> Dialogue[Verdict]:
        if not self.question.suite.files:
            return Verdict(self.summed(self.blank_checks([_NO_PUBLIC_TESTS])))
        progress = self.after(stops)
        while self.may_go_on(progress, stops):
            done = len(progress.outcomes)
            start = replace(self.question.start(self.modules, self.limits), stops_at_failure=self.stops_at_failure)
            start = replace(start, skips_unscored=any(stop.trial.returned.is_unscored for stop in stops))
            if self.locked:
                tests = {test.name: test.messages for test in self.locked.tests if test.name not in progress.outcomes}
                start = replace(start, allowed=frozenset(self.locked.allowed), tests=tests)
            yield from run_suite(
                replace(start, done=list(progress.outcomes)), progress, lambda s: self.trial(s, progress)
            )
            if progress.used is not None:
                break
            # The runner itself ran out of time or memory, on what the student's code gave it.
            progress.outcomes[progress.running] = _outcome("timeout", SuiteCode.TOO_MANY_CALLS.found())
            if len(progress.outcomes) == done or len([*filter(_is_timeout, progress.outcomes.values())]) > 2:
                break
        return Verdict(self.result(progress, stops))

    def trial(self, sent: Sent, progress: Progress) -> Trial:
        """Returns a trial that carries the progress so far, for the next try if this message ends the child."""
        return Trial(Check(progress.running, sent.calls, self.question.place), {}, returned=progress)

    def after(self, stops: Sequence[Failure]) -> Progress:
        """Returns the progress up to the latest stop, with the test that it ended."""
        if not stops:
            return Progress()
        stop, before = stops[-1], stops[-1].trial.returned
        if before.is_unscored and before.running:  # so the test is run again
            return Progress(before.tests[:-1], dict(before.outcomes))
        name, calls = stop.trial.check.name, stop.trial.check.title
        outcome = _outcome(stop.status, SuiteCode.TEST_STOPPED.found(how=stop.finding.data["how"]))
        outcome = replace(outcome, example=Counterexample(calls, "") if calls else None)
        return Progress(list(before.tests), before.outcomes | {name: outcome})

    def may_go_on(self, progress: Progress, stops: Sequence[Failure]) -> bool:
        if stops and (self.stops_at_failure or not stops[-1].trial.check.name or self.is_out_of_time(stops)):
            return False
        return not self.locked or any(test.name not in progress.outcomes for test in self.locked.tests)

    def is_out_of_time(self, stops: Sequence[Failure]) -> bool:
        """Says whether tests that hung have used up the question's time, which each new child would have afresh."""
        limits, codes = self.limits, [getattr(stop.finding.data["how"], "code", None) for stop in stops]
        spent = codes.count(StopCode.TOO_SLOW) * (self.question.seconds or limits.call_seconds)
        is_over = StopCode.QUESTION_TOO_SLOW in codes or StopCode.OUT_OF_TIME in codes
        return is_over or spent >= max(limits.question_seconds, 3 * (self.question.seconds or 0))

    def result(self, progress: Progress, stops: Sequence[Failure]) -> QuestionResult:
        outcomes = progress.outcomes
        ran = [test for test in progress.tests if not outcomes[test.name].is_skipped]
        tests = self.locked.tests if self.locked else [*ran, *[_WHOLE] * ("" in outcomes or not ran)]
        unreached = SuiteCode.TEST_NOT_REACHED.found(seconds=self.limits.question_seconds)
        fallback = _outcome("error", SuiteCode.TEST_NOT_RUN.found())
        if self.is_out_of_time(stops):
            fallback = _outcome("timeout", unreached)
        elif "" in outcomes and outcomes[""].message:
            fallback = outcomes[""]
        checks = [
            _checked(check, outcomes.get(test.name, fallback), test.is_visible)
            for test, check in zip(tests, self.blank_checks(tests), strict=True)
        ]
        if self.question.all_or_nothing and (first := next((c for c in checks if c.status != "passed"), None)):
            checks = [replace(c, points=self.question.points * (c is first), earned=0) for c in checks]
        return self.summed(checks)


def _outcome(status: Status, finding: Finding) -> Outcome:
    return Outcome("", status, str(finding), finding.code.key)


def _is_timeout(outcome: Outcome) -> bool:
    return outcome.status == "timeout" and not outcome.example


def _checked(check: CheckResult, outcome: Outcome, is_visible: bool) -> CheckResult:
    if outcome.status == "passed":
        return check
    check = replace(check, earned=round(check.points * outcome.share, 9))
    if not is_visible:
        return failed(check, outcome.status, SuiteCode.TEST_FAILED.found())
    return replace(
        check, status=outcome.status, message=outcome.message, code=outcome.code, counterexample=outcome.example
    )
