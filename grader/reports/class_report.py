"""Builds report.html, which shows how the class did and what to teach or fix next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from grader.model.result import CheckResult, Counterexample, QuestionResult, Result
from grader.model.rounding import tidy_pair
from grader.model.text import points, printable
from grader.reports.scores import ScoreRow
from grader.reports.summary import SummarySection, overview

BINS = 10
MAX_GROUPS = 25  # of each kind, the largest first
MAX_EXCERPT = 600  # characters of an example
MAX_WRITTEN = 5000  # characters of a written answer


@dataclass
class MistakeGroup:
    """Holds the students who made the same mistake on one question."""

    question: str
    name: str
    example: CheckResult  # the first student's
    first_student: str
    students: list[str] = field(default_factory=list)


class WrittenAnswer(Struct, frozen=True, order=True):
    """Holds one student's answer to a written question, and its mark if it has one."""

    student: str
    text: str
    score: float | None


@dataclass
class PassRate:
    """Counts the students with full, part and no marks on one question."""

    question: str
    max_points: float
    kind: str  # "extra credit", "dropped" or ""
    full: int = 0
    part: int = 0
    nothing: int = 0
    scores: Counter[float] = field(default_factory=Counter)

    def add(self, question: QuestionResult) -> None:
        if question.score is not None:
            self.scores[question.score] += 1
            if question.has_full_marks:
                self.full += 1
            elif question.score:
                self.part += 1
            else:
                self.nothing += 1

    @property
    def mean(self) -> float:
        return fmean(self.scores.elements())

    @property
    def percent(self) -> float:
        """Returns the share with full marks, to one decimal. It is 100 only if everyone has them."""
        return min(round(100 * self.full / self.scores.total(), 1), 99.9 if self.part or self.nothing else 100)


class Tally:
    """Collects mistakes and written answers from one result at a time. Their order does not affect the report."""

    def __init__(self) -> None:
        self.rates: dict[str, PassRate] = {}
        self.mistakes: dict[tuple[str, str], MistakeGroup] = {}
        self.behaviours: dict[tuple[str, str], MistakeGroup] = {}
        self.written: dict[str, list[WrittenAnswer]] = defaultdict(list)

    def add(self, result: Result) -> None:
        """Adds one student's result."""
        for question in result.questions:
            if question.name not in self.rates:
                kind = "dropped" if question.is_dropped else "extra credit" if question.is_extra_credit else ""
                self.rates[question.name] = PassRate(question.name, question.max_score, kind)
            self.rates[question.name].add(question)
            if question.written:
                self.written[question.name].append(
                    WrittenAnswer(result.student, _shorten(question.written, MAX_WRITTEN), question.score)
                )
            elif question.is_dropped or not question.has_full_marks:
                self._add_failure(result.student, question)

    def _add_failure(self, student: str, question: QuestionResult) -> None:
        """Groups a wrong answer under each of its named mistakes, or else with others that behave alike."""
        named = {check.mistake: check for check in reversed(question.checks) if check.mistake}
        for name, check in named.items():
            _add_to_group(self.mistakes, question.name, name, check, student)
        # A fault inherited from another answer is counted there.
        if not named and not question.fix_first:
            for check in [each for each in question.checks if each.behaviour][:1]:
                _add_to_group(self.behaviours, question.name, f"{check.name}/{check.behaviour}", check, student)


def class_report(
    title: str,
    rows: Sequence[ScoreRow],
    tally: Tally,
    stems: Mapping[str, str],
    remarks: Sequence[str],
    sections: Sequence[SummarySection],
) -> bytes:
    """Returns the content of report.html. `stems` gives each student's file name, for the links to their feedback."""
    from grader.reports.templating import render

    page = render(
        "report.html",
        title=title,
        overview=overview(rows),
        remarks=remarks,
        rows=rows,
        links={student: f"feedback/{quote(stem)}.html" for student, stem in stems.items()},
        plots={row.student: f"results/{quote(stems[row.student])}.html" for row in rows if row.has_plots},
        bins=_histogram(rows),
        passes_full_marks=any((row.total or 0) > row.max_score for row in rows),
        rates=[rate for rate in tally.rates.values() if rate.scores],
        mistakes=_largest(tally.mistakes, 1),
        behaviours=_largest(tally.behaviours, 2),
        written=[
            (name, rate.max_points, sorted(tally.written[name]))
            for name, rate in tally.rates.items()
            if name in tally.written
        ],
        sections=[section for section in sections if section.lines],
        points=points,
    )
    return printable(page).encode()


def _add_to_group(
    groups: dict[tuple[str, str], MistakeGroup], question: str, name: str, check: CheckResult, student: str
) -> None:
    """Adds a student to a group. Its example comes from the lowest id, so that grading order does not matter."""
    group = groups.get((question, name))
    if group is None or student < group.first_student:
        group = groups[question, name] = MistakeGroup(
            question, name, _excerpt(check), student, group.students if group else []
        )
    group.students.append(student)


def _excerpt(check: CheckResult) -> CheckResult:
    """Shortens a check's message and counterexample for the report."""
    example = check.counterexample
    if example:
        code, got, expected = map(_shorten, (example.code, *tidy_pair(example.got, example.expected)))
        transcript, difference = _shorten(example.transcript), _shorten(example.difference)
        example = Counterexample(code, got, expected, transcript=transcript, difference=difference)
    return replace(check, message=_shorten(check.message), counterexample=example)


def _shorten(text: str, most: int = MAX_EXCERPT) -> str:
    return text if len(text) <= most else f"{text[:most]} [cut short; the rest is in results/]"


def _largest(groups: Mapping[tuple[str, str], MistakeGroup], fewest: int) -> list[MistakeGroup]:
    """Returns the largest groups that have at least `fewest` students."""
    large = (group for group in groups.values() if len(group.students) >= fewest)
    return sorted(large, key=lambda group: (-len(group.students), group.question, group.name))[:MAX_GROUPS]


def _histogram(rows: Sequence[ScoreRow]) -> list[tuple[float, int]]:
    """Returns each bin's lowest score and its count. The last bin is for full marks and above."""
    most = rows[0].max_score or 1
    counts = Counter(min(BINS, int(round(row.total / most * BINS, 9))) for row in rows if row.total is not None)
    return [(most * index / BINS, counts[index]) for index in range(BINS + 1)] if counts else []
