"""Turns a child's account of loading into findings. Student code may have forged it, so every text is cut short."""

import re
from collections.abc import Iterator, Mapping
from typing import TypedDict

from grader.checks.failures import MAX_TRACEBACK
from grader.checks.scripts import reply_text
from grader.judge.findings import AnswerCode, StatementCode, SubmissionCode
from grader.model.findings import Finding
from grader.model.result import Counterexample, QuestionResult, Status
from grader.questions.base import QuestionJudge
from grader.sandbox.stops import StopCode, Stopped
from grader.wire.calls import Raised
from grader.wire.messages import Absence, Excerpt, Lack, Loaded, StatementFailure, Unparsable

MAX_NOTES = 20  # of each kind
MAX_TEXT = 300  # characters


class _Where(TypedDict):
    label: str
    line: int
    first_line: str


def _where(statement: Excerpt) -> _Where:
    return {"label": statement.label[:MAX_TEXT], "line": statement.line, "first_line": statement.first_line[:60]}


def failure_finding(failure: StatementFailure, stopped: Mapping[int, Stopped]) -> tuple[Status, Finding]:
    """Says how a statement failed. `stopped` has the statements that ended a child."""
    status: Status = "error"
    match failure.cause:
        case Raised():
            how = StatementCode.RAISED.found(exception=reply_text(failure.cause))
        case Unparsable(line, message):
            how = StatementCode.UNPARSABLE.found(line=line, message=message[:MAX_TEXT])
        case None:
            stop = stopped.get(failure.statement.number) or Stopped(StopCode.GARBLED)
            status, how = stop.status, stop.finding
        case _:
            how = StatementCode.TOO_COMPLEX.found()
    return status, StatementCode.FAILED.found(**_where(failure.statement), how=how)


def absence_finding(name: str, absence: Absence, prose: str) -> Finding:
    """Says why a question, whose statement did not fail, has no answer. `prose` is the text of Markdown cells."""
    if name in prose and re.search(rf"^[ `>]*(?:(?:def|class) +{name}\b|{name} *=(?! *None))", prose, re.M):
        return AnswerCode.IN_PROSE.found(name=name)
    if absence.lack is Lack.NOT_STARTED:
        return AnswerCode.NOT_STARTED.found()
    if absence.lack is Lack.NO_FILE:
        return AnswerCode.NO_FILE.found(name=name)
    if absence.lack is Lack.GAVE_NONE:
        return AnswerCode.GAVE_NONE.found(name=name)
    if absence.lack is Lack.UNDER_MAIN_GUARD:
        return AnswerCode.UNDER_MAIN_GUARD.found(name=name)
    if absence.similar_name:
        return AnswerCode.MISNAMED.found(name=name, similar=absence.similar_name[:MAX_TEXT])
    return AnswerCode.NOT_FOUND.found(name=name)


def absent_result(judge: QuestionJudge, absence: Absence, stopped: Mapping[int, Stopped], prose: str) -> QuestionResult:
    """Returns the result of a question that has no answer."""
    if absence.failure is None:
        return judge.unanswered("missing", absence_finding(judge.question.name, absence, prose))
    status, statement = failure_finding(absence.failure, stopped)
    traceback = absence.failure.traceback[:MAX_TRACEBACK]
    example = Counterexample("", "", traceback=traceback) if traceback else None
    result = judge.unanswered(status, AnswerCode.FAILED_TO_LOAD.found(statement=statement), example)
    return judge.unloadable(result, absence.source) if absence.source else result


def loading_notes(
    loaded: Loaded, stopped: Mapping[int, Stopped], right: set[str], has_losses: bool
) -> Iterator[Finding]:
    """Yields what was repaired, chosen or skipped. `right` has the questions that got full marks as loaded.

    A statement that no answer needs earns no note, unless it does not parse and might have been meant for a lost one.
    """
    for rivals in loaded.rivals[: 3 * MAX_NOTES]:
        name, chosen, others = rivals.question[:MAX_TEXT], rivals.chosen[:MAX_TEXT], ", ".join(rivals.others)[:MAX_TEXT]
        yield SubmissionCode.RIVALS.found(name=name, chosen=chosen, others=others)
    for statement in loaded.reindented[:MAX_NOTES]:
        yield SubmissionCode.REINDENTED.found(**_where(statement))
    first_rebindings = {each.name: each for each in reversed(loaded.rebindings) if right.intersection(each.questions)}
    for rebinding in list(first_rebindings.values())[:MAX_NOTES]:
        yield SubmissionCode.REBOUND.found(**_where(rebinding.statement), name=rebinding.name[:MAX_TEXT])
    failures = [
        each for each in loaded.failures if each.is_needed or (has_losses and isinstance(each.cause, Unparsable))
    ]
    for failure in failures[:MAX_NOTES]:
        yield SubmissionCode.STATEMENT_SKIPPED.found(statement=failure_finding(failure, stopped)[1])
    if len(failures) > MAX_NOTES:
        yield SubmissionCode.MORE_SKIPPED.found(count=len(failures) - MAX_NOTES)
