"""Reads and checks the teacher's grade file before any grading, and takes from it what the download lacks."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.model.text import printable
from grader.platforms.download import Download
from grader.platforms.hand_in import HandIn
from grader.platforms.known import PLATFORMS
from grader.platforms.matching import Matches, match, name_in
from grader.platforms.plain import PERSON, score_columns
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn
from grader.reports.scores import as_text
from grader.tables.table import Table, header_key, id_key, read_table
from grader.tables.values import number_or_none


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


def read_gradebook(
    path: Path, title: str | None, assignment: str, download: Download, typed_ids: Mapping[str, str]
) -> Gradebook:
    """Reads a grade file or roster, chooses its score column and matches the submissions to its rows.

    `title` is from --column, and `typed_ids` from marks.csv. Raises UsageError if the file cannot be filled in.
    """
    platform, table = _read(path, download.platform)
    if not platform.is_roster and (short := next((line for line in table.lines if line.short), None)):
        raise table.error(short, "it has fewer cells than the header. Export the file again.")
    layout = platform.layout(table)
    column = _choose_column(table, layout, title, assignment, platform.is_roster)
    if column is None:
        table = _with_column(table, as_text(title or assignment))
        layout = platform.layout(table)
        column = ScoreColumn(len(table.header.cells) - 1, title or assignment, None, table.header)
    matches = match(download, platform, table, layout, typed_ids)
    if matches.unmatched and not matches.rows:
        student, why = next(iter(matches.unmatched.items()))
        hint = "" if download.platform.shares_ids or layout.names else " It needs the students' names."
        raise table.error(
            table.header, f"no submission matches a row below (for {student}, {why}). Is it this class's file?{hint}"
        )
    return Gradebook(platform, table, layout, column, _column_points(table, column), matches)


def with_gradebook_details(download: Download, book: Gradebook) -> Download:
    """Returns the download with the names, sections, times and flags that the grade file adds."""
    submissions = download.submissions
    if book.platform is download.platform:
        submissions = book.platform.with_rows(submissions, book.table, book.matches.rows)
    section = book.table.column("section")
    return replace(download, submissions=[_with_name(each, book, section) for each in submissions])


def _with_name(submission: HandIn, book: Gradebook, section: int | None) -> HandIn:
    """Adds the section from the submission's rows, and the name as the grade file spells it. A group keeps its own."""
    lines = book.matches.rows.get(submission.student, [])
    if section is not None:
        sections = dict.fromkeys(filter(None, (line.cells[section].strip() for line in lines)))
        submission = replace(submission, section=printable("; ".join(sections)))
    name = name_in(lines[0], book.layout) if len(lines) == 1 else ""
    is_wanted = not submission.name or book.platform.shortens_names
    if is_wanted and name and id_key(name) != id_key(submission.student):
        return replace(submission, name=printable(name))
    return submission


def _read(path: Path, source: Platform) -> tuple[Platform, Table]:
    """Reads a grade file, and recognises its platform. `source` is the download's."""
    if source.translates_headers:
        with suppress(UsageError):  # the second reading says what is wrong
            if source.is_own_gradebook(table := read_table(path, ".+", "a header")):
                return source, table
    expected = "a platform's own headers or, in a roster, a column called student, id, username, email or name"
    table = read_table(path, PERSON, expected)
    return next(each for each in PLATFORMS if each.is_own_gradebook(table)), table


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
    maximum = number_or_none(column.points)
    if maximum is None or maximum <= 0:
        raise table.error(column.points_line, f"{column.title!r} is worth {column.points!r}, not a number above 0.")
    return maximum


def _with_column(table: Table, title: str) -> Table:
    """Returns the table with an empty column added at the right."""
    lines = [replace(line, cells=[*line.cells, ""]) for line in table.lines]
    return replace(table, header=replace(table.header, cells=[*table.header.cells, title]), lines=lines)
