"""What the terminal says at the end of a class run."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from msgspec import Struct

from grader.model.text import points, printable
from grader.reports.scores import Row

LISTED = 30  # lines of one list; the files hold the rest


class Listing(Struct, frozen=True):
    title: str
    lines: Sequence[str]
    whole_in: str = "report.html"


def label(student: str, name: str) -> str:
    return f"{student} ({name})" if name else student


def row_listings(rows: Sequence[Row]) -> list[Listing]:
    flagged = sorted((row for row in rows if row.attention), key=lambda row: row.score is not None)
    unmarked = [row for row in rows if row.unmarked]
    late = [row for row in rows if row.marking.late and row.marking.days_late is None]
    return [
        Listing("Needs a look", [f"{label(row.student, row.name)}: {' '.join(row.attention)}" for row in flagged]),
        Listing(
            "Blank until marked in marks.csv; the answers are in report.html",
            [f"{label(row.student, row.name)}: {', '.join(row.unmarked)}" for row in unmarked],
        ),
        Listing(
            "Flagged late, with no penalty until you enter days_late in marks.csv",
            [label(row.student, row.name) for row in late],
        ),
    ]


def overview(rows: Sequence[Row]) -> str:
    scores = [row.score for row in rows if row.score is not None]
    if not scores:
        return "No score yet."
    blank = f"; {len(rows) - len(scores)} blank" if len(scores) < len(rows) else ""
    return (
        f"Mean {points(fmean(scores))}, median {points(median(scores))}, "
        f"from {points(min(scores))} to {points(max(scores))}, out of {points(rows[0].max_score)}{blank}."
    )


def summary(rows: Sequence[Row], graded: int, said: Sequence[str], listings: Sequence[Listing]) -> str:
    lines = list(_scores(rows))
    for listing in listings:
        if listing.lines:
            lines += [f"{listing.title} ({len(listing.lines)}):", *(f"  {line}" for line in listing.lines[:LISTED])]
            more = len(listing.lines) - LISTED
            lines += [f"  and {more} more, in {listing.whole_in}", ""] if more > 0 else [""]
    lines += [f"Graded {graded} of {len(rows)}; {len(rows) - graded} unchanged. {overview(rows)}", *said]
    return "\n".join(printable(line).replace("\n", " ") for line in lines)


def _scores(rows: Sequence[Row]) -> Iterator[str]:
    if len(rows) <= LISTED:
        labels = [label(row.student, row.name) for row in rows]
        width = min(60, max(map(len, labels)))
        for text, row in zip(labels, rows, strict=True):
            yield f"  {text:{width}}  {points(row.score) or 'blank':>6} / {points(row.max_score)}"
        yield ""
