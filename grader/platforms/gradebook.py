"""The teacher's own grade file: checked before grading, and afterwards given back with the graded cells filled in."""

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
from grader.platforms.platform import Column, Layout, Platform
from grader.reports.scores import Row, as_text
from grader.reports.summary import Listing, label
from grader.tables.table import Line, Table, heading, id_key, read_table
from grader.tables.values import parse_number

History = dict[str, tuple[float, ...]]  # by row: the scores written for it that may be on the platform, oldest first
_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")
_NO_SCORE = ("", "needsgrading", "inprogress")  # as headings, so "-" is among them


class Gradebook(Struct, frozen=True):
    platform: Platform
    table: Table
    layout: Layout
    column: Column
    points: float | None
    matches: Matches

    @property
    def file_name(self) -> str:
        return printable(f"gradebook{self.table.path.suffix}")

    @property
    def column_key(self) -> str:
        return heading(self.table.header.cells[self.column.index])


class Filled(Struct, frozen=True):
    data: bytes
    history: History
    said: str
    listings: list[Listing]


def read_gradebook(
    path: Path, title: str | None, assignment: str, download: Download, given: Mapping[str, str]
) -> Gradebook:
    expected = "a platform's own headers or, in a roster, a column called student, id, username, email or name"
    table = read_table(path, f"{PERSON}|{IDENTIFIER}", expected)
    platform = next(each for each in PLATFORMS if each.exported(table))
    if platform is not PLAIN and (short := next((line for line in table.lines if line.short), None)):
        raise table.fault(short, "it has fewer cells than the header. Export the file again.")
    layout = platform.layout(table, title)
    column = _choose(table, layout, title, assignment, platform is PLAIN)
    if column is None:
        table = _with_column(table, as_text(title or assignment))
        layout = platform.layout(table, title)
        column = Column(len(table.header.cells) - 1, title or assignment, None, table.header)
    matches = match(download, platform, table, layout, given)
    if not matches.rows:
        student, why = next(iter(matches.unmatched.items()))
        hint = "" if download.platform.shares_ids or layout.names else " It needs the students' names."
        raise table.fault(
            table.header, f"no submission matches a row below (for {student}, {why}). Is it this class's file?{hint}"
        )
    return Gradebook(platform, table, layout, column, _points(table, column), matches)


def fill(book: Gradebook, rows: Sequence[Row], history: History, overwrite: bool) -> Filled:
    by_line = {line.number: row for row in rows for line in book.matches.rows.get(row.student, ())}
    history, cells, mark = dict(history), {}, _decimal_mark(book)
    excused, absent, blank, kept = (list[str]() for _ in range(4))
    for line in book.layout.students:
        row, cell = by_line.get(line.number), line.cells[book.column.index].strip()
        key = next((text for at in book.layout.ids if (text := line.cells[at].strip())), "")
        who = printable(label(key, name_in(line, book.layout)) if key else name_in(line, book.layout))
        key = printable(id_key(key)) or who
        if heading(cell) in _EXCUSED or line.number in book.layout.locked:
            excused.append(f"{who}: {cell or 'locked'}")
        elif row is None:
            absent.append(who)
        elif row.score is None:
            blank.append(who)
        else:
            score = round(row.score * book.points / row.max_score if book.points and row.max_score else row.score, 2)
            old, ours = _number(cell), history.get(key, ())
            if old == score:
                history[key] = (score,) if old in ours else ours
            elif heading(cell) in _NO_SCORE or old in ours or overwrite:
                cells[line.number] = f"{score:.2f}".replace(".", mark)
                since = ours[ours.index(old) :] if old in ours else ours  # earlier ones have been replaced for good
                history[key] = (*(each for each in since if each != score), score)
            else:
                kept.append(f"{who}: has {cell}, and would get {points(score)}")

    columns = sorted({*book.layout.kept, book.column.index})
    lines = [_with_cell(line, book.column.index, cells) for line in (book.table.header, *book.table.lines)]
    names = {row.student: row.name for row in rows}
    unmatched = [f"{label(student, names[student])}: {why}" for student, why in sorted(book.matches.unmatched.items())]
    scale = f"scaled to {points(book.points)} points" if book.points else "not scaled, as the file gives no points"
    return Filled(
        book.table.style.file([line[index] for index in columns] for line in lines),
        history,
        f"{book.file_name}: {len(cells)} filled in under {book.column.title!r}, {scale}.",
        [
            Listing("Not in the gradebook; enter a gradebook_id in marks.csv", unmatched),
            Listing("Kept a score from elsewhere; --overwrite replaces it", kept),
            Listing("Kept the cell: no score yet", blank),
            Listing("Kept the cell: excused, not assigned or locked", excused),
            Listing("Kept the cell: no submission", absent),
        ],
    )


def with_rows(download: Download, book: Gradebook) -> Download:
    """The download, with the times and flags that only its own platform's grade file has."""
    rows = book.matches.rows if book.platform is download.platform else {}
    submissions = [
        book.platform.with_row(each, book.table, rows[each.student][0]) if each.student in rows else each
        for each in download.submissions
    ]
    return replace(download, submissions=submissions)


def _choose(table: Table, layout: Layout, title: str | None, assignment: str, is_roster: bool) -> Column | None:
    """None where a roster needs a new column."""
    exact = [each for each in layout.columns if title in (each.title, table.header.cells[each.index])]
    found = exact or [
        each
        for each in layout.columns
        if _loose(title or assignment) in (_loose(each.title), _loose(table.header.cells[each.index]))
    ]
    if not found and title is None:
        found = score_columns(layout) if is_roster else layout.columns
    if len(found) == 1 or (is_roster and not found):
        return next(iter(found), None)
    if not layout.columns:
        raise table.fault(table.header, "no column takes points. Create the assignment there and export again.")
    problem = "several columns could take the scores" if found else f"no column is called {title!r}"
    choices = ", ".join(repr(table.header.cells[each.index]) for each in found or layout.columns)
    raise UsageError(f"{table.path}, row {table.header.number}: {problem}. Give --column, one of: {choices}.")


def _loose(title: str) -> str:
    return "".join(title.casefold().split())


def _points(table: Table, column: Column) -> float | None:
    if column.points is None:
        return None
    most = _number(column.points)
    if most is None or most <= 0:
        raise table.fault(column.points_line, f"{column.title!r} is worth {column.points!r}, not a number above 0.")
    return most


def _number(cell: str) -> float | None:
    try:
        return parse_number(cell)
    except ValueError:
        return None


def _decimal_mark(book: Gradebook) -> str:
    """That of the file's own scores. Without any, semicolons are the sign of a decimal comma."""
    scores = (line.cells[column.index] for column in (book.column, *book.layout.columns) for line in book.table.lines)
    for cell in (book.column.points or "", *scores):
        if found := re.fullmatch(r"\s*[\d.,]*\d([.,])(\d\d?|\d{4,})\s*", cell):
            return found[1]
    return "," if book.table.style.delimiter == ";" else "."


def _with_column(table: Table, title: str) -> Table:
    lines = [replace(line, cells=[*line.cells, ""]) for line in table.lines]
    return replace(table, header=replace(table.header, cells=[*table.header.cells, title]), lines=lines)


def _with_cell(line: Line, index: int, cells: Mapping[int, str]) -> list[str]:
    return [*line.cells[:index], cells.get(line.number, line.cells[index]), *line.cells[index + 1 :]]
