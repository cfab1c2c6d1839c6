"""Chooses which of a student's attempts counts."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from grader.marking.findings import ReviewCode
from grader.marking.lateness import LateRule
from grader.model.findings import Finding
from grader.model.result import Pin, Result
from grader.model.text import points
from grader.platforms.hand_in import HandIn

_PIN = "attempt "  # starts the key of an attempt's pin, which ends in its label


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


def track_attempts(
    pins: Mapping[str, Pin], hand_in: HandIn, chosen: int, verdict: Result, score: float
) -> tuple[dict[str, Pin], list[Finding]]:
    """Pins the score of the attempt that counts, and reports each pinned attempt that has left the download.

    Commits are not tracked, as the grader itself chooses which of them are attempts.
    """
    if verdict.fault or hand_in.commits_chosen_by:
        return dict(pins), []
    present = {_PIN + attempt.label for attempt in hand_in.attempts}
    kept = {key: pin for key, pin in pins.items() if key not in present}
    left = [
        ReviewCode.ATTEMPT_LEFT.found(label=key.removeprefix(_PIN), score=pin.value)
        for key, pin in kept.items()
        if key.startswith(_PIN)
    ]
    if label := hand_in.attempts[chosen].label:
        kept[_PIN + label] = Pin(points(score), verdict.digests.submission)
    return kept, left


def _earned(candidate: Candidate, rule: LateRule) -> float:
    """Returns an attempt's points after its penalty. A written answer that awaits its mark counts in full."""
    questions = () if candidate.verdict.fault else candidate.verdict.questions
    score = sum(each.max_score if each.score is None else each.score for each in questions)
    return round(score - rule.penalty(candidate.days_late, score), 6)
