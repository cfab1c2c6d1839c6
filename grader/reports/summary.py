"""Builds the summary that the terminal shows at the end of a class run."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from msgspec import Struct

from grader.model.text import counted, points, printable
from grader.reports.scores import ScoreRow

MAX_LISTED = 30  # lines of one section; the files hold the rest


class SummarySection(Struct, frozen=True):
    """Holds a titled list for the summary and the report. A section without lines is not shown."""

    title: str
    lines: Sequence[str]
    full_list_in: str = "report.html"
    advice: str = ""  # what to do about the lines
    students: Sequence[str] = ()  # whose id starts each line, if one does


def label(student: str, name: str) -> str:
    """Returns a student's id, with their name if it is known."""
    return f"{student} ({name})" if name else student


def section_about(title: str, remarks: Sequence[tuple[ScoreRow, str]], advice: str = "") -> SummarySection:
    """Makes a section with a line for each student, and the remark on them if there is one."""
    lines = [": ".join(filter(None, [label(row.student, row.name), remark])) for row, remark in remarks]
    return SummarySection(title, lines, advice=advice, students=[row.student for row, _ in remarks])


def attention_sections(rows: Sequence[ScoreRow]) -> list[SummarySection]:
    """Lists the students who need a TA: those flagged, those unmarked, and those late by an unknown time."""
    flagged = sorted((row for row in rows if row.attention), key=lambda row: row.score is not None)
    unmarked = [row for row in rows if row.unmarked]
    late = [row for row in rows if row.marking.late and row.marking.days_late is None]
    advice = "Settle these with `grader mark`"
    if any(text not in row.marking.conflicts for row in flagged for text in row.attention):
        advice += ", or type anything under checked in marks.csv, which changes no score"
        advice += " and settles no conflict" * any(row.marking.conflicts for row in flagged)
    return [
        section_about("Needs a look", [(row, " ".join(row.attention)) for row in flagged], f"{advice}."),
        section_about(
            "Blank until marked, with `grader mark` or in marks.csv",
            [(row, ", ".join(row.unmarked)) for row in unmarked],
        ),
        section_about(
            "Flagged late, with no penalty until you enter days_late in marks.csv", [(row, "") for row in late]
        ),
    ]


def overview(rows: Sequence[ScoreRow]) -> str:
    """Returns the mean, median and range of the scores. Totals that wait for marks count as they stand."""
    scores = [row.total for row in rows if row.total is not None]
    if not scores:
        return "No score yet."
    blank = f"; {len(rows) - len(scores)} blank" if len(scores) < len(rows) else ""
    waiting = sum(row.so_far is not None for row in rows)
    caveat = (
        f" Provisional: written answers count as 0 until marked, in {counted(waiting, 'total')}." if waiting else ""
    )
    return (
        f"Mean {points(fmean(scores))}, median {points(median(scores))}, "
        f"from {points(min(scores))} to {points(max(scores))}, out of {points(rows[0].max_score)}{blank}.{caveat}"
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
            so_far = "" if row.so_far is None else f"  ({points(row.so_far)} so far)"
            yield f"  {text:{width}}  {points(row.score) or 'blank':>6} / {points(row.max_score)}{so_far}"
        yield ""
