"""Weighs each trait by how few of the class have it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from grader.similarity.traits import Kind, Traits

FEWEST_STUDENTS = 4  # in a smaller class, what two share is shared by most
_CANDIDATES = 6  # the partners that are scored for each student and kind of trait
_HOLDERS_SEARCHED = 4000  # for each student and kind, rarest traits first; this keeps the time linear in the class


class Rarity:
    """Knows who has each trait. Students are numbered, and the members of a group count as one."""

    def __init__(self, traits: Sequence[Traits], groups: Sequence[int]) -> None:
        self.traits, self.groups = traits, groups
        self._holders: dict[str, dict[int, int]] = defaultdict(dict)  # by trait, then by group, a member who has it
        for student, own in enumerate(traits):
            for key in own:
                self._holders[key].setdefault(groups[student], student)
        self.size = len({group for group, own in zip(groups, traits, strict=True) if own})
        by_count = [self._weight(count) for count in range(self.size + 1)]
        self._rare: list[dict[Kind, dict[str, float]]] = []  # by student and kind, the weight of each trait
        for own in traits:
            self._rare.append({kind: {} for kind in Kind})
            for key, trait in own.items():
                if weight := by_count[len(self._holders[key])]:
                    # Students stumble on the same mistake much more readily than on the same lines.
                    power = 2 if trait.kind is Kind.BEHAVIOUR else 0.5
                    self._rare[-1][trait.kind][key] = weight**power * trait.size

    def _weight(self, holders: int) -> float:
        """Returns 1 for a trait that one or two have, falling to 0 for one that over half of the class has."""
        if self.size < FEWEST_STUDENTS or holders > self.size / 2:
            return 0
        return math.log(self.size / max(holders - 1, 1)) / math.log(self.size)

    def count(self, key: str) -> int:
        """Returns how many students have a trait."""
        return len(self._holders[key])

    def rare(self, student: int, kind: Kind) -> dict[str, float]:
        """Returns the weight, by key, of each of a student's traits that has any."""
        return self._rare[student][kind]

    def shared(self, one: int, other: int, kind: Kind) -> list[str]:
        """Returns the keys of the rare traits that both students have."""
        theirs = self.rare(other, kind)
        return [key for key in self.rare(one, kind) if key in theirs]

    def by_part(self, student: int, kind: Kind, keys: Iterable[str]) -> dict[str, float]:
        """Adds up the weights of some of a student's rare traits, by the part of the work that holds them."""
        traits, weights = self.traits[student], self.rare(student, kind)
        totals: dict[str, float] = defaultdict(float)
        for key in keys:
            totals[traits[key].part] += weights[key]
        return totals

    def candidates(self, student: int, kind: Kind) -> list[int]:
        """Returns the few outside a student's group who share the most of their rarest traits."""
        counts, searched = Counter[int](), 0
        for holders in sorted((self._holders[key] for key in self.rare(student, kind)), key=len):
            if (searched := searched + len(holders)) > _HOLDERS_SEARCHED:
                break
            counts.update(holders.values())
        others = (other for other, _ in counts.most_common(_CANDIDATES + 1))
        return [other for other in others if self.groups[other] != self.groups[student]]
