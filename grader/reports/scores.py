"""Builds scores.csv, and the short form of a result that class-wide outputs keep for every student."""

import csv
import io
from collections.abc import Iterable, Sequence

from msgspec import Struct

from grader.judge.findings import SubmissionCode
from grader.model.result import Marking, Result
from grader.model.text import points, printable
from grader.model.totals import score_so_far

_OTHER_WORK = (SubmissionCode.OTHER_ASSIGNMENT.key, SubmissionCode.OTHER_COURSE.key)


class ScoreRow(Struct, frozen=True):
    """Holds the part of one student's result that class-wide outputs need."""

    student: str
    name: str
    score: float | None
    max_score: float
    questions: dict[str, float | None]
    marking: Marking
    fault: str
    attention: tuple[str, ...]  # what still needs a look
    unmarked: tuple[str, ...]  # written answers that keep the total blank
    answered_nothing: bool = False  # it was read, and answers none of this assignment's questions
    so_far: float | None = None  # the provisional total, while it only waits for marks
    has_plots: bool = False

    @property
    def total(self) -> float | None:
        """Returns the score, or else the provisional one."""
        return self.so_far if self.score is None else self.score


def row_of(result: Result) -> ScoreRow:
    """Reduces a result to its row."""
    marking, attention = result.marking or Marking(), result.attention
    if result.fault:
        others = (line for line in attention if line != result.fault)  # the result has it under `attention` too
        attention = (f"Not graded, through no fault of the student's: {result.fault}", *others)
    unmarked = [each.name for each in result.questions if each.score is None and each.written is not None]
    return ScoreRow(
        result.student,
        result.name,
        result.score,
        result.max_score,
        {question.name: question.score for question in result.questions},
        marking,
        result.fault,
        attention,
        tuple(unmarked) if marking.override is None else (),
        _answered_nothing(result),
        score_so_far(result) if unmarked and result.score is None and not result.fault else None,
        any(question.images for question in result.questions),
    )


def _answered_nothing(result: Result) -> bool:
    if result.questions:
        return not any(question.is_answered for question in result.questions)
    return any(finding.code in _OTHER_WORK for finding in result.findings)


def as_text(cell: str) -> str:
    """Makes a cell safe for a spreadsheet, by putting ' before text that it would run as a formula."""
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """Formats rows as UTF-8 CSV with Unix line ends."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def scores_csv(rows: Sequence[ScoreRow], questions: Sequence[str]) -> bytes:
    """Returns the content of scores.csv, with a column for each of `questions`."""
    header = ["student", "score", "max_score", *questions]
    header += [
        "name",
        "raw_score",
        "submitted",
        "late",
        "days_late",
        "penalty",
        "override",
        "comment",
        "bonus",
        "section",
    ]
    return csv_bytes([header]) + csv_bytes(_cells(row, questions) for row in rows)


def _cells(row: ScoreRow, questions: Sequence[str]) -> list[str]:
    """Returns one student's cells, in the order of the header."""
    marking = row.marking
    return [
        as_text(row.student),
        *map(points, (row.score, row.max_score, *map(row.questions.get, questions))),
        as_text(row.name),
        points(marking.raw_score),
        marking.submitted,
        "yes" if marking.late else "",
        *map(points, (marking.days_late, marking.penalty, marking.override)),
        as_text(marking.comment),
        points(marking.bonus or None),
        as_text(marking.section),
    ]
