"""Draws a class from a seed: who is enrolled, what they handed in and when, and what the TA decided."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DUE = datetime(2026, 3, 2, 17, 0)  # every time here is in Paris, and before the clocks change
DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
POINTS = {"first": 12, "second": 3, "third": 5}
WRITTEN_POINTS = 5  # for the question `why`, in the classes that have it

TWIN = ("Sam", "Sample")
NAMES = [
    TWIN,
    TWIN,
    TWIN,
    ("Sample", "Sam"),
    ("Pat", "Placeholder"),
    ("Pát", "Placeholder"),
    ("Dana Lee", "Dummy"),
    ("Dana", "Lee Dummy"),
    ("Exa", "O'Mple"),
    ("Søren", "Specimen"),
    ("Tess", "Test-Case"),
    ("Mo", "Mockup"),
    ("Fay", "Fictional"),
    ("Stan", "Standin"),
]
GROUPS = ["Lab 1 Group 2", "Lab 2 Group 1", "Group 1 Lab 2", "R&D", "Tue 14:00 Owls", "Owls Tue 14:00", "Lab 12"]
# Minutes from a deadline, on both sides of the deadline itself, of the grace and of a whole day.
EDGES = [-600, -1, 0, 1, 15, 16, 300]


@dataclass
class Person:
    """One row of the grade file."""

    number: int
    first: str
    last: str
    cell: str = ""  # what the export holds under this assignment
    has_foreign_score: bool = False  # one that the output folder did not write
    comment: str = ""  # one that the export already holds, on Moodle
    is_excused: bool = False  # or locked, on Moodle
    group: str = ""
    own_due: datetime | None = None

    @property
    def name(self):
        return f"{self.first} {self.last}"


@dataclass
class Attempt:
    time: datetime
    right: frozenset[str] | None  # the questions that it gets right; None if it is unreadable


@dataclass
class Decisions:
    """One row of marks.csv."""

    marks: dict[str, float] = field(default_factory=dict)
    override: float | None = None
    bonus: float | None = None
    days_late: float | None = None
    extension: int | datetime | None = None
    comment: str = ""
    names_its_rows: bool = False  # under gradebook_id


@dataclass
class Work:
    """What one student or group handed in."""

    members: list[Person]
    attempts: list[Attempt]  # oldest first
    standing_days: int = 0
    attempt_seen: Attempt | None = None  # the one that counted when the TA entered the marks
    decisions: Decisions = field(default_factory=Decisions)


@dataclass
class Rule:
    penalty: str  # a started day; with % it is a share of full marks
    grace_minutes: int
    limit_days: int | None


@dataclass
class SampleClass:
    people: list[Person]
    works: list[Work]
    rule: Rule
    has_written: bool
    column_points: int
    zero_missing: bool
    overwrite: bool

    @property
    def full_marks(self):
        return sum(POINTS.values()) + WRITTEN_POINTS * self.has_written


def draw_class(platform, seed):
    """Returns a class for which the TA has decided nothing yet."""
    chance = random.Random(f"{platform.name} {seed}")
    people = [Person(number, *name) for number, name in enumerate(chance.sample(NAMES, len(NAMES)))]
    for person in chance.sample(people, 2):
        person.cell, person.has_foreign_score = "1.23", True
    for person in chance.sample(people, 4):
        person.comment = "Seen in class,\nand fine."
    chance.choice(people).is_excused = platform.can_excuse

    teams = _teams(chance, platform, people)
    for team in teams:
        if platform.has_own_due and chance.random() < 0.4:
            own_due = DUE + chance.choice([-1, 1, 2, 3]) * DAY
            for person in team:
                person.own_due = own_due
    works = [_work(chance, platform, team) for team in chance.sample(teams, len(teams) - 2)]
    chance.shuffle(people)
    return SampleClass(
        people,
        works,
        draw_rule(chance),
        has_written=seed % 3 == 2,
        column_points=chance.choice([10, 50, 100]),
        zero_missing=seed % 2 == 1,
        overwrite=chance.random() < 0.3,
    )


def draw_rule(chance):
    return Rule(chance.choice(["10%", "20%", "1.5"]), chance.choice([0, 15]), chance.choice([None, 2, 3]))


def decide(sample, platform, seed):
    """Fills in the TA's decisions, as after reading the first report."""
    chance = random.Random(f"decisions {platform.name} {seed}")

    def sometimes(share, *choices):
        return chance.choice(choices) if chance.random() < share else None

    for work in sample.works:
        decisions = work.decisions = Decisions(
            override=sometimes(0.15, 0, 7.5, sample.full_marks),
            days_late=sometimes(0.2, 0, 0.5, 1, 2.1, 4),
            extension=sometimes(0.35, 1, 2, 5, DUE + DAY, DUE + 2 * DAY + 300 * MINUTE),
            comment=sometimes(0.5, f"Clear, but short ({platform.student(work)}).") or "",
            names_its_rows=platform.matched_rows(work, sample) != work.members and chance.random() < 0.85,
        )
        if decisions.override is None:
            decisions.bonus = sometimes(0.2, 0.5, 3)
        if all(attempt.right is not None for attempt in work.attempts):
            marks = {"second": sometimes(0.3, 0, 1.5, 3), "why": sometimes(0.85 * sample.has_written, 0, 2.5, 5)}
            decisions.marks = {question: mark for question, mark in marks.items() if mark is not None}
    if chance.random() < 0.5:
        sample.rule = draw_rule(chance)


def _teams(chance, platform, people):
    if not platform.has_groups:
        return [[person] for person in people]
    teams = [people[at :: len(GROUPS)] for at in range(len(GROUPS))]
    for name, team in zip(GROUPS, teams, strict=True):
        for person in team:
            person.group = name
    return teams


def _work(chance, platform, team):
    times = [DUE + days * DAY + minutes * MINUTE for days in range(4) for minutes in EDGES]
    count = chance.choice([1, 2, 2, 3]) if platform.has_attempts else 1
    attempts = []
    for time in sorted(chance.sample(times, count)):
        right = frozenset(question for question in POINTS if chance.random() < 0.7)
        attempts.append(Attempt(time, None if chance.random() < 0.06 else right))
    return Work(team, attempts, standing_days=chance.choice([0, 0, 0, 1, 2]))
