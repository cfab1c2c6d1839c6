"""Decides whether a trial passed, and if not, what to tell the student."""

import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grader.checks.compare import difference, normal
from grader.checks.exceptions import counts_as, students_exception
from grader.checks.expectations import Mismatch, tree_of
from grader.checks.findings import CheckCode
from grader.checks.line import ResultTooLarge
from grader.checks.scripts import reply_text
from grader.checks.suite import CheckSuite
from grader.checks.trial import Trial
from grader.guest.calls import Interrupted
from grader.model.findings import Finding
from grader.model.result import Status
from grader.wire.calls import Raised, Reply, Returned
from grader.wire.decode import inert_value
from grader.wire.tree import Tree


class Compared(NamedTuple):
    """The two values that a property gave to `expect`."""

    got: Returned
    expected: Returned


@dataclass(frozen=True)
class Failure:
    """One trial that did not pass. `checks.evidence` makes of it what the student is shown."""

    trial: Trial
    status: Status
    finding: Finding
    wanted: Reply | None = None  # the right reply to its last call, where the check knows it
    raised: Raised | None = None
    compared: Compared | None = None
    truth: str = ""  # what a property wanted, if that is no single value, as in "about 0.5"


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
                if isinstance(got, Raised):
                    return _raised(trial, got, wanted)
                return Failure(trial, "failed", finding, wanted)
    return None


def _raised(trial: Trial, raised: Raised, wanted: Reply | None = None) -> Failure:
    if "NotImplementedError" in raised.ancestry:
        return Failure(trial, "missing", CheckCode.NOT_FINISHED.found(), wanted, raised)
    return Failure(trial, "error", CheckCode.RAISED.found(exception=reply_text(raised)), wanted, raised)


def _from_error(trial: Trial, error: BaseException) -> Failure:
    """Explains the exception that ended a property."""
    if raised := students_exception(error):
        return _raised(trial, raised)
    if isinstance(error, Mismatch):
        return _from_mismatch(trial, error)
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


def _from_mismatch(trial: Trial, error: Mismatch) -> Failure:
    if error.finding.code is CheckCode.DID_NOT_RAISE:
        return Failure(trial, "failed", error.finding, Raised([error.wording]))
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    if error.wording or "got" not in frame.f_locals:
        return Failure(trial, "failed", error.finding, truth=error.wording)
    compared = Compared(Returned(tree_of(frame.f_locals["got"])), Returned(Tree(error.expected)))
    return Failure(trial, "failed", error.finding, compared=compared)
