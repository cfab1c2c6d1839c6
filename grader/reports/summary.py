"""What the terminal says at the end of a class run."""

from collections.abc import Iterator, Sequence
from statistics import fmean, median

from msgspec import Struct

from grader.reports.scores import Row
from grader.reports.text import points, printable

LISTED = 30  # lines of one list; the files hold the rest


class Listing(Struct, frozen=True):
    title: str
    lines: Sequence[str]
    whole_in: str = "report.html"


def label(student: str, name: str) -> str:
    return f"{student} ({name})" if name else student


def needs_a_look(rows: Sequence[Row]) -> Listing:
    ordered = sorted((row for row in rows if row.attention), key=lambda row: row.score is not None)
    return Listing("Needs a look", [f"{label(row.student, row.name)}: {' '.join(row.attention)}" for row in ordered])


def overview(rows: Sequence[Row]) -> str:
    scores = [row.score for row in rows if row.score is not None]
    if not scores:
        return "No score yet."
    blank = f"; {len(rows) - len(scores)} blank" if len(scores) < len(rows) else ""
    return (
        f"Mean {points(fmean(scores))}, median {points(median(scores))}, "
        f"from {points(min(scores))} to {points(max(scores))}, out of {points(rows[0].max_score)}{blank}."
    )


def summary(rows: Sequence[Row], graded: int, listings: Sequence[Listing]) -> str:
    lines = [*_scores(rows), f"Graded {graded} of {len(rows)}; {len(rows) - graded} unchanged. {overview(rows)}"]
    for listing in listings:
        if listing.lines:
            lines += ["", f"{listing.title} ({len(listing.lines)}):", *(f"  {line}" for line in listing.lines[:LISTED])]
        if len(listing.lines) > LISTED:
            lines.append(f"  and {len(listing.lines) - LISTED} more, in {listing.whole_in}")
    return "\n".join(printable(line).replace("\n", " ") for line in lines)


def _scores(rows: Sequence[Row]) -> Iterator[str]:
    if len(rows) <= LISTED:
        labels = [label(row.student, row.name) for row in rows]
        width = min(60, max(map(len, labels)))
        for text, row in zip(labels, rows, strict=True):
            yield f"  {text:{width}}  {points(row.score) or 'blank':>6} / {points(row.max_score)}"
        yield ""
