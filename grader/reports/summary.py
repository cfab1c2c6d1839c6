"""Builds the summary that the terminal shows at the end of a class run."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from msgspec import Struct

from grader.model.text import points, printable
from grader.reports.scores import ScoreRow

MAX_LISTED = 30  # lines of one section; the files hold the rest


class SummarySection(Struct, frozen=True):
    """Holds a titled list for the summary and the report. A section without lines is not shown."""

    title: str
    lines: Sequence[str]
    full_list_in: str = "report.html"
    advice: str = ""  # what to do about the lines


def label(student: str, name: str) -> str:
    """Returns a student's id, with their name if it is known."""
    return f"{student} ({name})" if name else student


def attention_sections(rows: Sequence[ScoreRow]) -> list[SummarySection]:
    """Lists the students who need a TA: those flagged, those unmarked, and those late by an unknown time."""
    flagged = sorted((row for row in rows if row.attention), key=lambda row: row.score is not None)
    unmarked = [row for row in rows if row.unmarked]
    late = [row for row in rows if row.marking.late and row.marking.days_late is None]
    return [
        SummarySection(
            "Needs a look",
            [f"{label(row.student, row.name)}: {' '.join(row.attention)}" for row in flagged],
            advice="To settle a student's items without changing the score, type anything under checked in marks.csv.",
        ),
        SummarySection(
            "Blank until marked in marks.csv; the answers are in report.html",
            [f"{label(row.student, row.name)}: {', '.join(row.unmarked)}" for row in unmarked],
        ),
        SummarySection(
            "Flagged late, with no penalty until you enter days_late in marks.csv",
            [label(row.student, row.name) for row in late],
        ),
    ]


def overview(rows: Sequence[ScoreRow]) -> str:
    """Returns a sentence with the mean, median and range of the scores."""
    scores = [row.score for row in rows if row.score is not None]
    if not scores:
        return "No score yet."
    blank = f"; {len(rows) - len(scores)} blank" if len(scores) < len(rows) else ""
    return (
        f"Mean {points(fmean(scores))}, median {points(median(scores))}, "
        f"from {points(min(scores))} to {points(max(scores))}, out of {points(rows[0].max_score)}{blank}."
    )


def summary(
    rows: Sequence[ScoreRow], graded: int | None, remarks: Sequence[str], sections: Sequence[SummarySection]
) -> str:
    """Returns the whole summary. `remarks` come last.

    `graded` counts the students whose work this run graded, and is None for a command that never grades.
    """
    lines = list(_score_lines(rows))
    for section in sections:
        if section.lines:
            lines += [f"{section.title} ({len(section.lines)}):", *(f"  {line}" for line in section.lines[:MAX_LISTED])]
            more = len(section.lines) - MAX_LISTED
            lines += [f"  and {more} more, in {section.full_list_in}"] if more > 0 else []
            lines += [f"  {section.advice}", ""] if section.advice else [""]
    done = (
        f"Published {len(rows)}"
        if graded is None
        else f"Graded {graded} of {len(rows)}; {len(rows) - graded} unchanged"
    )
    lines += [f"{done}. {overview(rows)}", *remarks]
    return "\n".join(printable(line).replace("\n", " ") for line in lines)


def _score_lines(rows: Sequence[ScoreRow]) -> Iterator[str]:
    """Yields a line for each student's score, if the class is small enough to list."""
    if len(rows) <= MAX_LISTED:
        labels = [label(row.student, row.name) for row in rows]
        width = min(60, max(map(len, labels)))
        for text, row in zip(labels, rows, strict=True):
            yield f"  {text:{width}}  {points(row.score) or 'blank':>6} / {points(row.max_score)}"
        yield ""
