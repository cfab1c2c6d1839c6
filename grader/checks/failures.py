"""Decides whether a trial passed, and if not, what to tell the student."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass

from grader.checks.compare import difference, normal
from grader.checks.exceptions import counts_as, students_exception
from grader.checks.expectations import Mismatch
from grader.checks.findings import CheckCode
from grader.checks.line import ResultTooLarge
from grader.checks.scripts import reply_text, script
from grader.checks.suite import CheckSuite
from grader.checks.trial import Trial
from grader.guest.calls import Interrupted
from grader.model.findings import Finding
from grader.model.result import Counterexample, Status
from grader.wire.calls import Raised, Reply, Returned
from grader.wire.decode import inert_value
from grader.wire.tree import Tree

MAX_TRACEBACK = 2000  # characters


@dataclass(frozen=True)
class Failure:
    """One trial that did not pass."""

    trial: Trial
    status: Status
    finding: Finding
    expected: str = ""
    raised: Raised | None = None

    def counterexample(self, suite: CheckSuite) -> Counterexample:
        trial = self.trial
        parameters = list(inspect.signature(suite.reference).parameters) if inspect.isfunction(suite.reference) else []
        code = script(suite.name, trial.calls, trial.replies, parameters)
        got = reply_text(trial.replies[-1]) if trial.replies and len(trial.replies) == len(trial.calls) else ""
        return Counterexample(code, got, self.expected, self.raised.traceback[:MAX_TRACEBACK] if self.raised else "")


def disagreement(suite: CheckSuite, got: Reply, expected: Reply) -> Finding | None:
    """Says how a reply differs from the expected one, or returns None if they agree."""
    if isinstance(expected, Raised):
        agrees = isinstance(got, Raised) and counts_as(got, expected.ancestry[0])
        return None if agrees else CheckCode.SHOULD_RAISE.found(exception=expected.ancestry[0])
    if not isinstance(got, Returned) or not isinstance(expected, Returned):
        return CheckCode.TOO_LARGE.found()
    return difference(normal(inert_value(got.value)), normal(inert_value(expected.value)), suite.rel, suite.abs)


def first_failure(suite: CheckSuite, trials: Sequence[Trial], expected: Sequence[Reply]) -> Failure | None:
    """Returns the first of one check's trials that failed. For a comparison, `expected` has the reference's replies."""
    for index, trial in enumerate(trials):
        if trial.check.function:
            if trial.error:
                return _from_error(trial, trial.error)
        elif trial.replies[0] != expected[index]:  # the lock holds no NaN or handle, so equal trees agree
            got, wanted = trial.replies[0], expected[index]
            if finding := disagreement(suite, got, wanted):
                shown = wanted.ancestry[0] if isinstance(wanted, Raised) else reply_text(wanted)
                return (
                    _raised(trial, got, shown) if isinstance(got, Raised) else Failure(trial, "failed", finding, shown)
                )
    return None


def _raised(trial: Trial, raised: Raised, expected: str = "") -> Failure:
    if "NotImplementedError" in raised.ancestry:
        return Failure(trial, "missing", CheckCode.NOT_FINISHED.found(), expected, raised)
    return Failure(trial, "error", CheckCode.RAISED.found(exception=reply_text(raised)), expected, raised)


def _from_error(trial: Trial, error: BaseException) -> Failure:
    """Explains the exception that ended a property."""
    if raised := students_exception(error):
        return _raised(trial, raised)
    if isinstance(error, Mismatch):
        has_value = error.finding.code is not CheckCode.OBJECT_FOR_DATA
        expected = error.wording or (reply_text(Returned(Tree(error.expected))) if has_value else "")
        return Failure(trial, "failed", error.finding, expected)
    if isinstance(error, AssertionError):
        message = str(error)[:500]
        finding = CheckCode.AUTHORS_MESSAGE.found(message=message) if message else CheckCode.DOES_NOT_HOLD.found()
    elif isinstance(error, ResultTooLarge):
        finding = CheckCode.TOO_LARGE.found()
    elif isinstance(error, Interrupted):
        finding = CheckCode.CHECK_TOO_SLOW.found()
    else:
        finding = CheckCode.CHECK_RAISED.found(exception=type(error).__name__)
    return Failure(trial, "failed", finding)
