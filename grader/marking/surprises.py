"""Finds what is surprising in a verdict, going by the codes of its findings and the statuses of its checks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.checks.findings import CheckCode
from grader.judge.findings import AnswerCode, SubmissionCode
from grader.marking.findings import ReviewCode
from grader.model.findings import Audience, Finding
from grader.model.result import FindingRecord, QuestionResult, Result
from grader.model.text import points

LARGE_SHARE = 0.25  # of full marks
_MAX_NAMED = 6  # questions in one sentence
_LOAD_FAILURES = (AnswerCode.FAILED_TO_LOAD.key, AnswerCode.BECAUSE.key)
# Ways to fail that say little about what the student knows. So does any check whose status is "error".
_ACCIDENTS = (
    AnswerCode.MISNAMED.key,
    AnswerCode.UNDER_MAIN_GUARD.key,
    CheckCode.NO_RETURN.key,
    CheckCode.TOO_LARGE.key,
)


class Surprise(Struct, frozen=True):
    """Holds one reason for a TA to look: as data, as a sentence, and with the questions whose marks would settle it."""

    record: FindingRecord
    text: str
    questions: Sequence[str] = ()


def surprise_of(finding: Finding, questions: Sequence[QuestionResult] = ()) -> Surprise:
    """Makes a surprise of a finding that concerns these questions."""
    return Surprise(finding.record(), str(finding), [each.name for each in questions])


def flagged_by_grading(verdict: Result) -> list[Surprise]:
    """Returns the verdict's own reasons to look, apart from a fault of the grader's."""
    lines = [line for line in verdict.attention if line != verdict.fault]
    if not lines:
        return []
    records = [each for each in verdict.findings if each.audience != Audience.STUDENT.value]
    records = [each for index, each in enumerate(records) if each not in records[:index]]
    if len(records) != len(lines):  # as in a result of the first release, which has sentences only
        records = [FindingRecord("", Audience.TA.value, {"text": line}) for line in lines]
    return [Surprise(each, line, _concerned(each, verdict)) for each, line in zip(records, lines, strict=True)]


def _concerned(record: FindingRecord, verdict: Result) -> list[str]:
    """Returns the questions that a finding is about, or none if it is about the work as a whole."""
    if record.code in (SubmissionCode.NOTHING_ANSWERED.key, SubmissionCode.EXERCISES_UNANSWERED.key):
        begun = {each.exercise for each in verdict.questions if each.is_answered}
        return [each.name for each in verdict.questions if each.exercise not in begun and each.is_required]
    return [each.name for each in verdict.questions if each.name == record.data.get("name")]


def large_losses(verdict: Result) -> Iterator[Surprise]:
    """Yields the losses that may be accidents. Each lost question is counted under at most one of them."""
    lost = [each for each in verdict.questions if each.score is not None and each.score < each.max_score]
    lost = [each for each in lost if each.is_answered or not each.is_extra_credit]
    if not lost or verdict.fault:
        return
    if stopped := [each for each in lost if any(check.status in ("timeout", "memory") for check in each.checks)]:
        yield surprise_of(ReviewCode.STOPPED_AT_LIMIT.found(questions=_names(stopped), points=_cost(stopped)), stopped)
        lost = _without(lost, stopped)
    unloaded = [each for each in lost if any(check.code in _LOAD_FAILURES for check in each.checks)]
    if len(unloaded) > 1:
        if all(each.code != SubmissionCode.LOAD_FAILURE_SPREAD.key for each in verdict.findings):
            yield surprise_of(
                ReviewCode.LOAD_FAILURE.found(questions=_names(unloaded), points=_cost(unloaded)), unloaded
            )
        lost = _without(lost, unloaded)
    for root in [each for each in verdict.questions if not each.has_full_marks]:
        users = [each for each in lost if root.name in each.fix_first and each is not root]
        if users and _is_large(group := [root, *users], verdict):
            found = ReviewCode.SPREAD_FROM_ANSWER.found(name=root.name, questions=_names(users), points=_cost(group))
            yield surprise_of(found, group)
            lost = _without(lost, group)
    by_accident = defaultdict(list)
    for question in lost:
        codes = (check.code for check in question.checks if check.status == "error" or check.code in _ACCIDENTS)
        by_accident[next(codes, "")].append(question)
    for code, group in by_accident.items():
        if code and len(group) > 1 and _is_large(group, verdict):
            kind = code.replace("_", " ")
            yield surprise_of(
                ReviewCode.SAME_ACCIDENT.found(kind=kind, questions=_names(group), points=_cost(group)), group
            )


def _lost_points(questions: Sequence[QuestionResult]) -> float:
    return sum(each.max_score - (each.score or 0) for each in questions)


def _cost(questions: Sequence[QuestionResult]) -> str:
    return points(_lost_points(questions))


def _is_large(questions: Sequence[QuestionResult], verdict: Result) -> bool:
    return _lost_points(questions) >= LARGE_SHARE * verdict.max_score


def _without(questions: Sequence[QuestionResult], counted: Sequence[QuestionResult]) -> list[QuestionResult]:
    names = {each.name for each in counted}
    return [each for each in questions if each.name not in names]


def _names(questions: Sequence[QuestionResult]) -> str:
    more = f" and {len(questions) - _MAX_NAMED} more" if len(questions) > _MAX_NAMED else ""
    return ", ".join(each.name for each in questions[:_MAX_NAMED]) + more
