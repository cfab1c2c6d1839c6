"""Finds the groups of wrong answers that behave alike."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from grader.course.layout import digest
from grader.model.result import CheckResult, QuestionResult


class Answer(NamedTuple):
    """One student's answer to one question, as the checks left it."""

    student: str
    question: QuestionResult


class Group(NamedTuple):
    """Answers to one question that fail the same checks with the same replies, and so have the same score."""

    key: str
    question: str
    score: float
    check: CheckResult  # one that they fail
    members: list[Answer]


def groups_of(answers: Iterable[Answer]) -> dict[str, Group]:
    """Returns the groups of two or more by their keys, the largest first."""
    alike = defaultdict(list)
    for answer in answers:
        question = answer.question
        # A fault inherited from another answer is marked there.
        if question.score is None or question.score == question.max_score or question.fix_first:
            continue
        failed = [check for check in question.checks if check.status != "passed"]
        if any(check.behaviour for check in failed):
            ways = tuple((check.name, check.status, check.behaviour, check.mistake) for check in failed)
            alike[question.name, question.score, ways].append(answer)
    groups = [
        Group(digest(name, ways, score)[:12], name, score, _telling_check(members[0].question), members)
        for (name, score, ways), members in alike.items()
        if len(members) > 1
    ]
    return {each.key: each for each in sorted(groups, key=lambda each: (-len(each.members), each.question, each.key))}


def _telling_check(question: QuestionResult) -> CheckResult:
    return min((check for check in question.checks if check.status != "passed"), key=lambda check: not check.mistake)
