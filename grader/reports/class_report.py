"""Builds report.html, which shows how the class did and what to teach or fix next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from grader.model.result import CheckResult, Counterexample, QuestionResult, Result
from grader.model.text import printable
from grader.reports.scores import ScoreRow, cached_points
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


class Tally:
    """Collects mistakes and written answers from one result at a time. Their order does not affect the report."""

    def __init__(self) -> None:
        self.max_points: dict[str, float] = {}
        self.mistakes: dict[tuple[str, str], MistakeGroup] = {}
        self.behaviours: dict[tuple[str, str], MistakeGroup] = {}
        self.written: dict[str, list[WrittenAnswer]] = defaultdict(list)

    def add(self, result: Result) -> None:
        """Adds one student's result."""
        if result.questions and not self.max_points:
            self.max_points = {question.name: question.max_score for question in result.questions}
        for question in result.questions:
            if question.written:
                self.written[question.name].append(
                    WrittenAnswer(result.student, _shorten(question.written, MAX_WRITTEN), question.score)
                )
            elif question.score != question.max_score:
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


class PassRate(Struct, frozen=True):
    """Counts the students with full, part and no marks on one question."""

    question: str
    max_points: float
    full: int
    part: int
    nothing: int
    mean: float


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
        bins=_histogram(rows),
        rates=[rate for name, max_points in tally.max_points.items() if (rate := _pass_rate(name, max_points, rows))],
        mistakes=_largest(tally.mistakes, 1),
        behaviours=_largest(tally.behaviours, 2),
        written=[
            (name, max_points, sorted(tally.written[name]))
            for name, max_points in tally.max_points.items()
            if name in tally.written
        ],
        sections=[section for section in sections if section.lines],
        points=cached_points,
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
        example = Counterexample(_shorten(example.code), _shorten(example.got), _shorten(example.expected))
    return replace(check, message=_shorten(check.message), counterexample=example)


def _shorten(text: str, most: int = MAX_EXCERPT) -> str:
    return text if len(text) <= most else f"{text[:most]} [cut short; the rest is in results/]"


def _largest(groups: Mapping[tuple[str, str], MistakeGroup], fewest: int) -> list[MistakeGroup]:
    """Returns the largest groups that have at least `fewest` students."""
    large = (group for group in groups.values() if len(group.students) >= fewest)
    return sorted(large, key=lambda group: (-len(group.students), group.question, group.name))[:MAX_GROUPS]


def _histogram(rows: Sequence[ScoreRow]) -> list[tuple[float, int]]:
    """Returns each bin's lowest score and its count. Full marks have the last bin to themselves."""
    most = rows[0].max_score or 1
    counts = Counter(min(BINS, int(round(row.score / most * BINS, 9))) for row in rows if row.score is not None)
    return [(most * index / BINS, counts[index]) for index in range(BINS + 1)] if counts else []


def _pass_rate(question: str, max_points: float, rows: Sequence[ScoreRow]) -> PassRate | None:
    """Returns a question's pass rate, or None if nobody has a score for it."""
    scores = [score for row in rows if (score := row.questions.get(question)) is not None]
    if not scores:
        return None
    full, nothing = sum(score >= max_points for score in scores), scores.count(0) if max_points else 0
    return PassRate(question, max_points, full, len(scores) - full - nothing, nothing, sum(scores) / len(scores))
