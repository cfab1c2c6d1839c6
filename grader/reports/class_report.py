"""report.html: how the class did, and what to teach or fix next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from grader.model.result import CheckResult, Counterexample, QuestionResult, Result
from grader.model.text import printable
from grader.reports.scores import Row, cached_points
from grader.reports.summary import Listing, overview

BINS = 10
GROUPS = 25  # of each kind, the largest first
EXCERPT = 600  # characters of an example
WRITTEN = 5000  # characters of a written answer


@dataclass
class Group:
    """Students who made one mistake on one question."""

    question: str
    name: str
    example: CheckResult  # the first student's
    first: str
    students: list[str] = field(default_factory=list)


class Written(Struct, frozen=True, order=True):
    student: str
    text: str
    score: float | None


class Tally:
    """Gathers results one at a time. Their order makes no difference to the report."""

    def __init__(self) -> None:
        self.worth: dict[str, float] = {}
        self.mistakes: dict[tuple[str, str], Group] = {}
        self.behaviours: dict[tuple[str, str], Group] = {}
        self.written: dict[str, list[Written]] = defaultdict(list)

    def add(self, result: Result) -> None:
        if result.questions and not self.worth:
            self.worth = {question.name: question.max_score for question in result.questions}
        for question in result.questions:
            if question.written:
                self.written[question.name].append(
                    Written(result.student, _cut(question.written, WRITTEN), question.score)
                )
            elif question.score != question.max_score:
                self._add_failure(result.student, question)

    def _add_failure(self, student: str, question: QuestionResult) -> None:
        named = {check.mistake: check for check in reversed(question.checks) if check.mistake}
        for name, check in named.items():
            _join(self.mistakes, question.name, name, check, student)
        # A fault inherited from another answer is counted there.
        if not named and not question.fix_first:
            for check in [each for each in question.checks if each.behaviour][:1]:
                _join(self.behaviours, question.name, f"{check.name}/{check.behaviour}", check, student)


class Rate(Struct, frozen=True):
    question: str
    worth: float
    full: int
    part: int
    nothing: int
    mean: float


def class_report(
    title: str,
    rows: Sequence[Row],
    tally: Tally,
    stems: Mapping[str, str],
    said: Sequence[str],
    listings: Sequence[Listing],
) -> bytes:
    from grader.reports.templating import render

    page = render(
        "report.html",
        title=title,
        overview=overview(rows),
        said=said,
        rows=rows,
        links={student: f"feedback/{quote(stem)}.html" for student, stem in stems.items()},
        bins=_bins(rows),
        rates=[rate for name, worth in tally.worth.items() if (rate := _rate(name, worth, rows))],
        mistakes=_largest(tally.mistakes, 1),
        behaviours=_largest(tally.behaviours, 2),
        written=[
            (name, worth, sorted(tally.written[name])) for name, worth in tally.worth.items() if name in tally.written
        ],
        listings=[listing for listing in listings if listing.lines],
        points=cached_points,
    )
    return printable(page).encode()


def _join(groups: dict[tuple[str, str], Group], question: str, name: str, check: CheckResult, student: str) -> None:
    group = groups.get((question, name))
    if group is None or student < group.first:
        group = groups[question, name] = Group(
            question, name, _excerpt(check), student, group.students if group else []
        )
    group.students.append(student)


def _excerpt(check: CheckResult) -> CheckResult:
    example = check.counterexample
    if example:
        example = Counterexample(_cut(example.code), _cut(example.got), _cut(example.expected))
    return replace(check, message=_cut(check.message), counterexample=example)


def _cut(text: str, most: int = EXCERPT) -> str:
    return text if len(text) <= most else f"{text[:most]} [cut short; the rest is in results/]"


def _largest(groups: Mapping[tuple[str, str], Group], fewest: int) -> list[Group]:
    large = (group for group in groups.values() if len(group.students) >= fewest)
    return sorted(large, key=lambda group: (-len(group.students), group.question, group.name))[:GROUPS]


def _bins(rows: Sequence[Row]) -> list[tuple[float, int]]:
    """The lowest score of each bin, and its count. Full marks have the last to themselves."""
    most = rows[0].max_score or 1
    counts = Counter(min(BINS, int(round(row.score / most * BINS, 9))) for row in rows if row.score is not None)
    return [(most * index / BINS, counts[index]) for index in range(BINS + 1)] if counts else []


def _rate(question: str, worth: float, rows: Sequence[Row]) -> Rate | None:
    scores = [score for row in rows if (score := row.questions.get(question)) is not None]
    if not scores:
        return None
    full, nothing = sum(score >= worth for score in scores), scores.count(0) if worth else 0
    return Rate(question, worth, full, len(scores) - full - nothing, nothing, sum(scores) / len(scores))
