"""Gathers the evidence for a listed pair: which lines, phrases and mistakes the two share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from grader.similarity.comparison import Pair, Passage, SharedMistake, SharedText, Side
from grader.similarity.rarity import Rarity
from grader.similarity.scoring import Match
from grader.similarity.traits import PART_SEPARATOR, Kind, Trait


def evidence(rarity: Rarity, match: Match, students: Sequence[str], digests: Mapping[str, str]) -> Pair:
    """Returns the record of a match. `students` lists the ids by number, and `digests` is by id."""
    one, other, score = match
    traits = rarity.traits[one]
    shared = {kind: rarity.shared(one, other, kind) for kind in Kind}
    statements = {traits[key] for key in shared[Kind.CODE]}
    only_theirs = {traits[key] for key in shared[Kind.CODE] if rarity.count(key) == 2}
    phrases = defaultdict(list)
    for key in shared[Kind.WRITTEN]:
        phrases[traits[key].part].append(key)
    return Pair(
        (students[one], students[other]),
        (digests[students[one]], digests[students[other]]),
        round(score, 2),
        len(statements),
        len(only_theirs),
        _passages(rarity, match, Kind.CODE, shared[Kind.CODE]),
        _passages(rarity, match, Kind.COMMENT, shared[Kind.COMMENT]),
        [SharedText(*each) for each in phrases.items()],
        [SharedMistake(traits[key].part, rarity.count(key)) for key in shared[Kind.BEHAVIOUR]],
    )


def _passages(rarity: Rarity, match: Match, kind: Kind, keys: list[str]) -> list[Passage]:
    """Sorts shared traits by the two parts that hold them, and returns a passage for each two, weightiest first."""
    ours, theirs, weights = rarity.traits[match.one], rarity.traits[match.other], rarity.rare(match.one, kind)
    by_parts = defaultdict(list)
    for key in keys:
        by_parts[_place(ours[key]), _place(theirs[key])].append(key)
    ranked = sorted(by_parts.values(), key=lambda keys: -sum(weights[key] for key in keys))
    return [Passage((_side(rarity, match.one, keys), _side(rarity, match.other, keys))) for keys in ranked]


def _place(trait: Trait) -> str:
    return trait.part if trait.kind is Kind.CODE else trait.block


def _side(rarity: Rarity, student: int, keys: list[str]) -> Side:
    traits, lines = rarity.traits[student], dict[int, int]()
    for key in sorted(keys, key=rarity.count, reverse=True):  # so that a line ends with its rarest trait's count
        lines |= dict.fromkeys(range(traits[key].first_line, traits[key].last_line + 1), rarity.count(key))
    first = traits[keys[0]]
    return Side(first.block, ".".join(_place(first).removeprefix(first.block).split(PART_SEPARATOR)[1:]), lines)
