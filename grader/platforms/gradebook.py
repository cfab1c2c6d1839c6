"""Checks the teacher's grade file before grading, and fills in its scores afterwards."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.model.text import points, printable
from grader.platforms.download import Download
from grader.platforms.known import PLAIN, PLATFORMS
from grader.platforms.matching import Matches, match, name_in
from grader.platforms.moodle import IDENTIFIER
from grader.platforms.plain import PERSON, score_columns
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn
from grader.reports.scores import ScoreRow, as_text
from grader.reports.summary import SummarySection, label
from grader.tables.table import Line, Table, header_key, id_key, read_table
from grader.tables.values import parse_number

ScoreHistory = dict[
    str, tuple[float, ...]
]  # by row: the scores written for it that may be on the platform, oldest first
_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")
_NO_SCORE = ("", "needsgrading", "inprogress")  # as header keys, so "-" is among them


class Gradebook(Struct, frozen=True):
    """Holds a checked grade file, with the column to fill in and each submission's rows."""

    platform: Platform
    table: Table
    layout: GradebookLayout
    column: ScoreColumn
    points: float | None  # what the column is out of, if the file says
    matches: Matches

    @property
    def file_name(self) -> str:
        """Returns the name of the filled-in copy in the output folder."""
        return printable(f"gradebook{self.table.path.suffix}")

    @property
    def column_key(self) -> str:
        """Returns the key under which the output folder remembers the scores that it wrote in this column."""
        return header_key(self.table.header.cells[self.column.index])


class FilledGradebook(Struct, frozen=True):
    """Holds a filled-in grade file, and what to remember and report about it."""

    data: bytes
    history: ScoreHistory
    remark: str  # a line for the summary
    sections: list[SummarySection]


def read_gradebook(
    path: Path, title: str | None, assignment: str, download: Download, typed_ids: Mapping[str, str]
) -> Gradebook:
    """Reads a grade file or roster, chooses its score column and matches the submissions to its rows.

    `title` is from --column, and `typed_ids` from marks.csv. Raises UsageError if the file cannot be filled in.
    """
    expected = "a platform's own headers or, in a roster, a column called student, id, username, email or name"
    table = read_table(path, f"{PERSON}|{IDENTIFIER}", expected)
    platform = next(each for each in PLATFORMS if each.is_own_gradebook(table))
    if platform is not PLAIN and (short := next((line for line in table.lines if line.short), None)):
        raise table.error(short, "it has fewer cells than the header. Export the file again.")
    layout = platform.layout(table, title)
    column = _choose_column(table, layout, title, assignment, platform is PLAIN)
    if column is None:
        table = _with_column(table, as_text(title or assignment))
        layout = platform.layout(table, title)
        column = ScoreColumn(len(table.header.cells) - 1, title or assignment, None, table.header)
    matches = match(download, platform, table, layout, typed_ids)
    if not matches.rows:
        student, why = next(iter(matches.unmatched.items()))
        hint = "" if download.platform.shares_ids or layout.names else " It needs the students' names."
        raise table.error(
            table.header, f"no submission matches a row below (for {student}, {why}). Is it this class's file?{hint}"
        )
    return Gradebook(platform, table, layout, column, _column_points(table, column), matches)


def fill(
    book: Gradebook, rows: Sequence[ScoreRow], history: ScoreHistory, overwrite: bool, zero_missing: bool = False
) -> FilledGradebook:
    """Writes the scores into a copy of the grade file, scaled to the column's points.

    A score that is already there is replaced only if `history` shows that this output folder wrote it, or with
    `overwrite`. Every cell that is left alone is listed with the reason.
    """
    by_line = {line.number: row for row in rows for line in book.matches.rows.get(row.student, ())}
    history, decimal_mark = dict(history), _decimal_mark(book)
    cells: dict[int, str] = {}  # the new scores, by row number
    excused, absent, blank, kept = [], [], [], []
    for line in book.layout.students:
        row, cell = by_line.get(line.number), line.cells[book.column.index].strip()
        key = next((text for at in book.layout.ids if (text := line.cells[at].strip())), "")
        who = printable(label(key, name_in(line, book.layout)) if key else name_in(line, book.layout))
        key = printable(id_key(key)) or who
        if header_key(cell) in _EXCUSED or line.number in book.layout.locked:
            excused.append(f"{who}: {cell or 'locked'}")
        elif row is None:
            absent.append(who)
        elif row.score is None:
            blank.append(who)
        else:
            score = round(row.score * book.points / row.max_score if book.points and row.max_score else row.score, 2)
            old, ours = _number_or_none(cell), history.get(key, ())
            if old == score:  # the platform has it already, so no earlier score of ours is still there
                history[key] = (score,) if old in ours else ours
            elif header_key(cell) in _NO_SCORE or old in ours or overwrite:
                cells[line.number] = f"{score:.2f}".replace(".", decimal_mark)
                since = ours[ours.index(old) :] if old in ours else ours  # earlier ones have been replaced for good
                history[key] = (*(each for each in since if each != score), score)
            else:
                kept.append(f"{who}: has {cell}, and would get {points(score)}")

    columns = sorted({*book.layout.kept, book.column.index})
    lines = [_with_cell(line, book.column.index, cells) for line in (book.table.header, *book.table.lines)]
    names = {row.student: row.name for row in rows}
    unmatched = [f"{label(student, names[student])}: {why}" for student, why in sorted(book.matches.unmatched.items())]
    scale = f"scaled to {points(book.points)} points" if book.points else "not scaled, as the file gives no points"
    return FilledGradebook(
        book.table.style.file([line[index] for index in columns] for line in lines),
        history,
        f"{book.file_name}: {len(cells)} filled in under {book.column.title!r}, {scale}.",
        [
            SummarySection("Not in the gradebook; enter a gradebook_id in marks.csv", unmatched),
            SummarySection("Kept a score from elsewhere; --overwrite replaces it", kept),
            SummarySection("Kept the cell: no score yet", blank),
            SummarySection("Kept the cell: excused, not assigned or locked", excused),
            SummarySection("Kept the cell: no submission", absent),
        ],
    )


def with_gradebook_details(download: Download, book: Gradebook) -> Download:
    """Returns the download with the hand-in times and flags that only its platform's grade file has."""
    rows = book.matches.rows if book.platform is download.platform else {}
    submissions = [
        book.platform.with_row(each, book.table, rows[each.student][0]) if each.student in rows else each
        for each in download.submissions
    ]
    return replace(download, submissions=submissions)


def _choose_column(
    table: Table, layout: GradebookLayout, title: str | None, assignment: str, is_roster: bool
) -> ScoreColumn | None:
    """Returns the column for the scores, or None if a roster needs a new one.

    It prefers the column called `title`, or named after the assignment if no title is given. Raises UsageError if there
    is no single choice.
    """
    exact = [each for each in layout.columns if title in (each.title, table.header.cells[each.index])]
    found = exact or [
        each
        for each in layout.columns
        if _title_key(title or assignment) in (_title_key(each.title), _title_key(table.header.cells[each.index]))
    ]
    if not found and title is None:
        found = score_columns(layout) if is_roster else layout.columns
    if len(found) == 1 or (is_roster and not found):
        return next(iter(found), None)
    if not layout.columns:
        raise table.error(table.header, "no column takes points. Create the assignment there and export again.")
    problem = "several columns could take the scores" if found else f"no column is called {title!r}"
    choices = ", ".join(repr(table.header.cells[each.index]) for each in found or layout.columns)
    raise UsageError(f"{table.path}, row {table.header.number}: {problem}. Give --column, one of: {choices}.")


def _title_key(title: str) -> str:
    return "".join(title.casefold().split())


def _column_points(table: Table, column: ScoreColumn) -> float | None:
    """Returns what the column is out of, or None if the file does not say."""
    if column.points is None:
        return None
    maximum = _number_or_none(column.points)
    if maximum is None or maximum <= 0:
        raise table.error(column.points_line, f"{column.title!r} is worth {column.points!r}, not a number above 0.")
    return maximum


def _number_or_none(cell: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError:
        return None


def _decimal_mark(book: Gradebook) -> str:
    """Returns the decimal mark of the file's own scores. If it has none, semicolons suggest a decimal comma."""
    scores = (line.cells[column.index] for column in (book.column, *book.layout.columns) for line in book.table.lines)
    for cell in (book.column.points or "", *scores):
        if found := re.fullmatch(r"\s*[\d.,]*\d([.,])(\d\d?|\d{4,})\s*", cell):
            return found[1]
    return "," if book.table.style.delimiter == ";" else "."


def _with_column(table: Table, title: str) -> Table:
    """Returns the table with an empty column added at the right."""
    lines = [replace(line, cells=[*line.cells, ""]) for line in table.lines]
    return replace(table, header=replace(table.header, cells=[*table.header.cells, title]), lines=lines)


def _with_cell(line: Line, index: int, cells: Mapping[int, str]) -> list[str]:
    """Returns the row's cells, with the one at `index` replaced if `cells` has a new value for this row."""
    return [*line.cells[:index], cells.get(line.number, line.cells[index]), *line.cells[index + 1 :]]
