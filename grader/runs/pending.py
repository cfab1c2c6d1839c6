"""Works out which attempts need grading, and puts each student's verdicts together as they arrive."""

import logging
from dataclasses import dataclass, field
from enum import Enum

from msgspec.structs import replace

from grader.marking.apply import GradedWork, graded_work
from grader.model.errors import GraderFault
from grader.model.result import Result
from grader.model.text import printable
from grader.platforms.hand_in import HandIn
from grader.runs.options import BatchOptions
from grader.runs.task import GradingTask
from grader.submission.entry import Entry
from grader.submission.files import fingerprint

log = logging.getLogger(__name__)


class GradingReason(Enum):
    """Says why a submission must be graded in this run. Each value is the wording for the log."""

    NO_RESULT = "it has no stored result"
    ASKED = "--regrade was given"
    FAULT = "the grader failed on it last time"
    UNCONFINED = "it was last graded without the sandbox"
    COURSE = "the course changed"
    GRADER = "the grader changed"
    SUBMISSION = "the submission changed"


@dataclass
class PendingStudent:
    """Holds a student whose stored result does not have a current verdict for each attempt, in their order."""

    student: str
    keys: list[str]  # for each attempt, its fingerprint, or a stand-in where that was not needed or cannot be had
    to_grade: dict[str, Entry] = field(default_factory=dict)  # by key, so attempts with equal files are graded once
    fresh: dict[str, GradedWork] = field(default_factory=dict)  # by key

    def add(self, key: str, verdict: Result) -> None:
        """Takes the verdict on one of the entries in `to_grade`."""
        del self.to_grade[key]
        text = verdict.attempts[0].text if verdict.attempts else {}  # after the grader's own fault there is none
        self.fresh[key] = GradedWork(replace(verdict, student=self.student, attempts=()), text)

    def work(self, stored: Result | None) -> list[GradedWork]:
        """Returns each attempt's verdict, fresh or stored, once nothing is left to grade."""
        known = {each.verdict.digests.submission: each for each in (graded_work(stored) if stored else ())} | self.fresh
        if missing := set(self.keys) - known.keys():
            raise GraderFault(
                f"{len(missing)} stored verdicts of {self.student} went missing during the run. Run again."
            )
        return [known[key] for key in self.keys]


def pending_work(
    hand_in: HandIn, stored: Result | None, task: GradingTask, options: BatchOptions
) -> PendingStudent | None:
    """Returns what is left to do for a student, or None if their stored verdicts are all current."""
    student, attempts, limits = hand_in.student, hand_in.attempts, task.assignment.settings.limits
    verdicts = [each.verdict for each in graded_work(stored)] if stored else []
    reasons = [_reason_to_grade(verdict, task, options) for verdict in verdicts]
    current = [verdict.digests.submission for verdict, reason in zip(verdicts, reasons, strict=True) if reason is None]
    needs_fingerprints = current or len(attempts) > 1  # taking one reads all the student's files
    keys = [
        (fingerprint(attempt.entry, limits) if needs_fingerprints else "") or f"attempt {number}"
        for number, attempt in enumerate(attempts, 1)
    ]
    if keys == current and not any(reasons):
        log.info("%s: not regraded, as nothing that decides its result changed", printable(student))
        return None
    pending = PendingStudent(student, keys)
    for number, (key, attempt) in enumerate(zip(keys, attempts, strict=True), 1):
        if key not in current:  # results come back in any order, under this name; no id holds a slash
            name = student if number == len(attempts) else f"{student}/attempt {number}"
            pending.to_grade[key] = replace(attempt.entry, student=name)
    if pending.to_grade:
        reason = next(filter(None, reasons), GradingReason.SUBMISSION if stored else GradingReason.NO_RESULT)
        log.info("%s: to be graded, as %s", printable(student), reason.value)
    return pending


def _reason_to_grade(verdict: Result, task: GradingTask, options: BatchOptions) -> GradingReason | None:
    """Returns why a stored verdict cannot be reused even for the same files, or None if it can."""
    if options.regrade:
        return GradingReason.ASKED
    if verdict.fault:
        return GradingReason.FAULT
    if options.sandbox == "required" and verdict.questions and not verdict.protections:
        return GradingReason.UNCONFINED
    if verdict.digests.course != task.digests.course:
        return GradingReason.COURSE
    if verdict.digests.grader != task.digests.grader:
        return GradingReason.GRADER
    return None
