"""Scores pairs of students, and picks those that stand out from their class.

Each kind of trait gives a pair an *amount*, in statements of a usual size that only the two share. The class sets a
*bar* for each kind. A pair's score is the sum of amount / bar over the kinds, and a pair is listed from a score of 1.
"""

import math
from typing import NamedTuple

from grader.similarity.rarity import Rarity
from grader.similarity.traits import Kind

_LOWEST_BAR = {Kind.CODE: 2.0, Kind.COMMENT: 4.0, Kind.WRITTEN: 3.0, Kind.BEHAVIOUR: 3.0}
_TIMES_USUAL = 4  # the bar rises by so many times the amount that a student usually shares with their nearest other
_FEWEST_FOR_USUAL = 10  # students; if only two made mistakes, what they share is not thereby usual
_NEARLY_ALL, _BAR_FOR_NEARLY_ALL = 0.8, 8.0  # for a class in which so many share their work that it is usual
_MOST_FROM_COMMENTS = 0.5  # tools write some comments, so they cannot list a pair alone


class Overlap(NamedTuple):
    """Holds what two students share of one kind of trait."""

    amount: float
    share: float  # of their rare traits, from 0 to 1


class Match(NamedTuple):
    """Holds two students, by their numbers, and their score."""

    one: int
    other: int
    score: float


def matches(rarity: Rarity) -> list[Match]:
    """Returns the pairs to list, highest score first. Two groups make one pair at most."""
    students, groups = range(len(rarity.traits)), rarity.groups
    partners = ((one, other) for one in students for kind in Kind for other in _candidates(rarity, one, kind))
    scores = dict.fromkeys(((min(pair), max(pair)) for pair in partners), 0.0)
    for kind in Kind:
        totals = [rarity.by_part(student, kind, rarity.rare(student, kind)) for student in students]
        overlaps = {pair: _overlap(rarity, kind, pair, totals) for pair in scores}
        usual = _usual_amount(overlaps, max(sum(map(bool, totals)), min(rarity.size, _FEWEST_FOR_USUAL)))
        bar = _LOWEST_BAR[kind] + _TIMES_USUAL * usual
        for pair, (amount, share) in overlaps.items():
            score = amount / (min(bar, _BAR_FOR_NEARLY_ALL) if share >= _NEARLY_ALL else bar)
            scores[pair] += min(score, _MOST_FROM_COMMENTS) if kind is Kind.COMMENT else score
    listed: dict[frozenset[int], Match] = {}
    found = (Match(*pair, score) for pair, score in scores.items() if score >= 1)
    for match in sorted(found, key=lambda match: (-round(match.score, 6), match)):
        listed.setdefault(frozenset((groups[match.one], groups[match.other])), match)
    return list(listed.values())


def _candidates(rarity: Rarity, student: int, kind: Kind) -> list[int]:
    return [] if kind is Kind.COMMENT else rarity.candidates(student, kind)


def _overlap(rarity: Rarity, kind: Kind, pair: tuple[int, int], totals: list[dict[str, float]]) -> Overlap:
    """Measures what a pair shares, as the mean of how it looks from each side.

    Chance matches are scattered. So a function or an answer counts in proportion to how much of it is shared, and the
    whole counts for less if it is a small share of the work.
    """
    if not (shared := rarity.shared(*pair, kind)):
        return Overlap(0, 0)
    amount = share = 0.0
    for student in pair:
        parts = rarity.by_part(student, kind, shared)
        own = sum(weight * weight / totals[student][part] for part, weight in parts.items())
        amount, share = amount + own / 2, share + own / sum(totals[student].values()) / 2
    if kind is Kind.BEHAVIOUR:  # one mistake in common is chance, and several are not
        amount *= amount
    return Overlap(amount * math.sqrt(share), share)


def _usual_amount(overlaps: dict[tuple[int, int], Overlap], students: int) -> float:
    """Returns the lower quartile, over so many students, of what each shares with their nearest other."""
    nearest: dict[int, float] = {}
    for pair, (amount, _) in overlaps.items():
        for student in pair if amount else ():
            nearest[student] = max(nearest.get(student, 0), amount)
    amounts = [0.0] * (students - len(nearest)) + sorted(nearest.values())
    return amounts[len(amounts) // 4] if amounts else 0
