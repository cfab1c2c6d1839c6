"""Chooses which of a student's attempts counts."""

from collections.abc import Sequence

from msgspec import Struct

from grader.marking.findings import ReviewCode
from grader.marking.lateness import LateRule
from grader.model.findings import Finding
from grader.model.result import Result
from grader.model.text import points


class Candidate(Struct, frozen=True):
    """Holds one attempt's verdict, with its name and how late it is."""

    verdict: Result
    label: str
    days_late: float | None


def choose_attempt(
    candidates: Sequence[Candidate], rule: LateRule, may_prefer_earlier: bool
) -> tuple[int, list[Finding]]:
    """Returns the index of the attempt that counts, and what a TA should know about the choice.

    The candidates come oldest first. The latest counts, unless the late rule charges for it and `may_prefer_earlier`.
    """
    latest = len(candidates) - 1
    if latest == 0 or candidates[latest].verdict.fault:
        return latest, []
    earned = [_earned(each, rule) for each in candidates]
    best = max(range(len(candidates)), key=lambda index: (earned[index], index))
    label, score, latest_score = candidates[best].label, points(earned[best]), points(earned[latest])
    if may_prefer_earlier and rule.penalty(candidates[latest].days_late, candidates[latest].verdict.max_score):
        for index, each in enumerate(candidates):
            if each.verdict.fault:  # it may be the best one, so the score must stay blank
                return index, []
        found = ReviewCode.EARLIER_ATTEMPT_COUNTS.found(label=label, score=score, latest=latest_score)
        return best, [found] if best != latest else []
    found = ReviewCode.EARLIER_ATTEMPT_BETTER.found(label=label, score=score, latest=latest_score)
    return latest, [found] if best != latest else []


def _earned(candidate: Candidate, rule: LateRule) -> float:
    """Returns an attempt's points after its penalty. A written answer that awaits its mark counts in full."""
    questions = () if candidate.verdict.fault else candidate.verdict.questions
    score = sum(each.max_score if each.score is None else each.score for each in questions)
    return round(score - rule.penalty(candidate.days_late, score), 6)
