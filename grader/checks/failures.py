"""Decides whether a trial passed, and if not, what to tell the student."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.checks.compare import comparable, difference, normal
from grader.checks.exceptions import counts_as, students_exception
from grader.checks.expectations import Mismatch
from grader.checks.findings import CheckCode
from grader.checks.line import ResultTooLarge
from grader.checks.runs import RunCode, RunComparison, wrong_type
from grader.checks.scripts import reply_text
from grader.checks.suite import CheckSuite
from grader.checks.trial import Trial
from grader.guest.calls import Interrupted
from grader.model.findings import Finding
from grader.model.result import Status
from grader.wire.calls import Raised, Reply, Returned, Scene, WrongType, scene_of
from grader.wire.run import Run
from grader.wire.tree import Tree

MAX_TRACEBACK = 2000  # characters
_ON_A_TERMINAL = {
    "EndlessOutput": RunCode.ENDLESS_OUTPUT,
    "EndlessReading": RunCode.ENDLESS_READING,
    "EOFError": RunCode.READ_TOO_MUCH,
}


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
    shown_difference: str = ""  # of what was printed or written, line by line

    @property
    def traceback(self) -> str:
        return self.raised.traceback[:MAX_TRACEBACK] if self.raised else ""


def disagreement(suite: CheckSuite, got: Reply, expected: Reply) -> Finding | None:
    """Says how a reply differs from the expected one, or returns None if they agree."""
    return _disagreement(suite, got, expected, None)[0]


def _disagreement(
    suite: CheckSuite, got: Reply, expected: Reply, scene: Scene | None
) -> tuple[Finding | None, RunComparison | None]:
    if isinstance(expected, Raised):
        agrees = isinstance(got, Raised) and counts_as(got, expected.ancestry[0])
        return None if agrees else CheckCode.SHOULD_RAISE.found(exception=expected.ancestry[0]), None
    if isinstance(got, WrongType):
        return wrong_type(got, suite.observation), None
    if not isinstance(got, Returned) or not isinstance(expected, Returned):
        return CheckCode.TOO_LARGE.found(), None

    def compare_values(ours: Any, right: Any) -> Finding | None:
        if suite.observation.ignore:
            from grader.checks.alignment import aligned

            ours, right = aligned(normal(ours), normal(right), suite.observation.ignore, suite.rel, suite.abs)
        return difference(ours, right, suite.rel, suite.abs)

    ours, right = comparable(got.value), comparable(expected.value)
    if type(ours) is Run and type(right) is Run:
        runs = RunComparison(ours, right, scene, suite.observation, suite.rel, suite.abs)
        return runs.finding(compare_values), runs
    return compare_values(ours, right), None


def first_failure(suite: CheckSuite, trials: Iterable[Trial], expected: Sequence[Reply]) -> Failure | None:
    """Returns the first of one check's trials that failed. For a comparison, `expected` has the reference's replies."""
    return next(all_failures(suite, trials, expected), None)


def all_failures(suite: CheckSuite, trials: Iterable[Trial], expected: Sequence[Reply]) -> Iterator[Failure]:
    for index, trial in enumerate(trials):
        if trial.check.function:
            if trial.error:
                yield _from_error(trial, trial.error)
        elif trial.replies[0] != expected[index]:  # the lock holds no NaN or handle, so equal trees agree
            got, wanted = trial.replies[0], expected[index]
            finding, runs = _disagreement(suite, got, wanted, scene_of(trial.calls[0]))
            if finding and isinstance(got, Raised):
                yield _raised(trial, got, wanted)
            elif finding:
                yield Failure(
                    trial, "failed", finding, wanted, shown_difference=runs.shown_difference() if runs else ""
                )


def _raised(trial: Trial, raised: Raised, wanted: Reply | None = None) -> Failure:
    if "NotImplementedError" in raised.ancestry:
        return Failure(trial, "missing", CheckCode.NOT_FINISHED.found(), wanted, raised)
    if raised.terminal and raised.ancestry[0] in _ON_A_TERMINAL:
        return Failure(trial, "error", _ON_A_TERMINAL[raised.ancestry[0]].found(), wanted, raised)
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
    if error.got is None and error.expected is None:
        return Failure(trial, "failed", error.finding, truth=error.wording, shown_difference=error.shown_difference)
    compared = Compared(Returned(Tree(error.got)), Returned(Tree(error.expected)))
    return Failure(trial, "failed", error.finding, compared=compared)
