"""Reads marks.csv, the TA's own table. The grader starts it and adds rows for new students, but never edits a row."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.lateness import MAX_DAYS, Extension, LateRule, parse_amount
from grader.model.errors import UsageError
from grader.reports.scores import as_text
from grader.tables.table import Line, Table, TableFormat, header_key, id_key, is_garbled, read_table
from grader.tables.values import parse_deadline

MARKS = "marks.csv"
COLUMNS = ("override", "days_late", "extension", "comment", "gradebook_id")
_STUDENT_HEADERS = "student|studentid|id"
_IGNORED_HEADERS = "name|notes?"
_NUMBER_OR_DATE = re.compile(r"\W*\d.*|\w+ \d+,? \d{4}.*")


class Marks(Struct, frozen=True):
    """Holds one student's row of marks.csv."""

    scores: dict[str, float] = {}  # by question
    override: float | None = None
    days_late: float | None = None
    extension: Extension = 0.0
    comment: str = ""
    gradebook_id: str = ""


class MarkSheet(Struct, frozen=True):
    """Holds all that was read from marks.csv."""

    marks: dict[str, Marks] = {}  # by student
    unused: Sequence[str] = ()  # rows and columns that count for nothing


class _MarkColumn(Struct, frozen=True):
    """Describes a column that marks.csv may have, and how to parse its cells."""

    name: str
    parse: Callable[[str], Any]
    is_question: bool = False


def read_marks(
    folder: Path, max_points: Mapping[str, float], rule: LateRule, students: Collection[str], former: Collection[str]
) -> MarkSheet:
    """Reads and checks the marks.csv in `folder`. A missing file gives an empty sheet.

    `max_points` gives each question's points. `former` names the students whose work has left the download: their rows
    are listed as unused. Raises UsageError, naming the row, if an entry is wrong.
    """
    _refuse_newer_workbook(folder / MARKS)
    table = _read_if_present(folder / MARKS)
    if table is None:
        return MarkSheet()
    fields, unused = _mark_columns(table, max_points, rule)
    known = _StudentLookup([*students, *former])
    id_column = table.columns(_STUDENT_HEADERS)[0]
    marks, rows = {}, dict[str, int]()
    for line in table.lines:
        if not any(line.cells[index].strip() for index in fields):
            continue
        typed = line.cells[id_column].strip()
        entered, found = _parse_row(table, line, fields), known.find(typed)
        if len(found) > 1:
            raise table.error(line, f"{typed!r} could be {' or '.join(found)}. Write the id as it is in scores.csv.")
        # An extension or a comment may come before the work does. A score for nobody is a mistyped id.
        if not found and (not typed or entered != Marks(extension=entered.extension, comment=entered.comment)):
            raise table.error(line, f"no submission is from {typed!r}. Write the id as it is in scores.csv.")
        student = found[0] if found else typed
        if rows.setdefault(student, line.number) != line.number:
            raise table.error(line, f"{student} has entries in row {rows[student]} too. Keep one row.")
        if student in students:
            marks[student] = entered
        else:
            unused.append(f"row {line.number}: {typed} has no submission")
    return MarkSheet(marks, unused)


def add_students(folder: Path, written: Sequence[str], names: Mapping[str, str], new: Collection[str]) -> None:
    """Creates marks.csv with a row for each student in `names`, or appends the `new` students that it lacks.

    `names` maps ids to names. `written` names the written questions, which each get a column.
    """
    path = folder / MARKS
    if not path.exists():
        header = ["student", "name", *written, *COLUMNS]
        rows = ([as_text(student), as_text(name)] + [""] * (len(header) - 2) for student, name in names.items())
        write_whole(path, TableFormat().file([header, *rows]))
    elif new and (table := _read_if_present(path)):
        id_column, name, known = table.columns(_STUDENT_HEADERS)[0], table.column("name"), _StudentLookup(names)
        present = {student for line in table.lines for student in known.find(line.cells[id_column])}
        added = [{id_column: as_text(each), name: as_text(names[each])} for each in new if each not in present]
        if added:
            text = table.style.text([row.get(index, "") for index in range(len(table.header.cells))] for row in added)
            ended = table.data.endswith((table.style.encode("\n"), table.style.encode("\r")))
            write_whole(path, table.data + table.style.encode(text if ended else table.style.newline + text))


class _StudentLookup:
    """Finds students by an id that a spreadsheet may have altered, as by turning 007 into 7."""

    def __init__(self, students: Collection[str]) -> None:
        self._exact = {as_text(student): student for student in students} | {each: each for each in students}
        self._alike = defaultdict(list)
        for student in students:
            self._alike[id_key(student)].append(student)

    def find(self, typed: str) -> list[str]:
        """Returns the student with exactly this id, or else all whose ids could have become it."""
        return [self._exact[typed]] if typed in self._exact else self._alike.get(id_key(typed), [])


def _read_if_present(path: Path) -> Table | None:
    return read_table(path, _STUDENT_HEADERS, "a column called student") if path.exists() else None


def _refuse_newer_workbook(path: Path) -> None:
    """Raises UsageError if the TA seems to have saved their marks as a workbook, where they would be ignored."""
    for workbook in map(path.with_suffix, (".xlsx", ".xls", ".ods", ".numbers")):
        if workbook.exists() and (not path.exists() or workbook.stat().st_mtime > path.stat().st_mtime):
            raise UsageError(f"{workbook} is newer than {MARKS}, which is what counts. Save it as {MARKS} (CSV UTF-8).")


def _mark_columns(
    table: Table, max_points: Mapping[str, float], rule: LateRule
) -> tuple[dict[int, _MarkColumn], list[str]]:
    """Returns the known columns that hold entries, by index, and a description of each column that is ignored."""
    questions = [
        _MarkColumn(name, partial(parse_amount, maximum=maximum), True) for name, maximum in max_points.items()
    ]
    others = [
        _MarkColumn("override", partial(parse_amount, maximum=round(sum(max_points.values()), 6))),
        _MarkColumn("days_late", partial(parse_amount, maximum=MAX_DAYS)),
        _MarkColumn("extension", partial(_parse_extension, rule=rule)),
        _MarkColumn("comment", _parse_text),
        _MarkColumn("gradebook_id", _parse_text),
    ]
    exact = {field.name: field for field in questions + others}
    alike = {header_key(field.name): field for field in questions + others}
    alike.setdefault("comments", alike["comment"])
    unread = {table.columns(_STUDENT_HEADERS)[0], *table.columns(_IGNORED_HEADERS)}
    fields: dict[int, _MarkColumn] = {}
    ignored = []
    for index, title in enumerate(table.header.cells):
        field = exact.get(title) or alike.get(header_key(title))
        if index in unread or not any(line.cells[index].strip() for line in table.lines):
            continue
        if field is None and not any(_NUMBER_OR_DATE.fullmatch(line.cells[index]) for line in table.lines):
            ignored.append(f"the column {title!r}")
            continue
        if field is None:  # numbers under a misspelt header must not pass for notes
            known = ", ".join(COLUMNS)
            raise table.error(table.header, f"the column {title!r} is not a question's name, notes, or one of {known}.")
        if field in fields.values():
            raise table.error(table.header, f"two columns are called {field.name}. Keep one.")
        fields[index] = field
    return fields, ignored


def _parse_row(table: Table, line: Line, fields: Mapping[int, _MarkColumn]) -> Marks:
    """Parses the cells of one row that are not empty."""
    scores: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for index, field in fields.items():
        if cell := line.cells[index].strip():
            try:
                (scores if field.is_question else others)[field.name] = field.parse(cell)
            except ValueError as error:
                raise table.error(line, f"under {field.name}, {error}.") from None
    return Marks(scores, **others)


def _parse_text(cell: str) -> str:
    """Returns a cell's text with Unix line ends, or raises ValueError if it is not UTF-8."""
    if is_garbled(cell):
        raise ValueError("the text is not UTF-8. Save the table as CSV UTF-8")
    return cell.replace("\r\n", "\n")


def _parse_extension(cell: str, rule: LateRule) -> float | datetime:
    """Parses an extension, which is a number of extra days or a new deadline."""
    if days := re.fullmatch(r"([-+]?\d*[.,]?\d+)\s*(d|days?)?", cell, re.IGNORECASE):
        return parse_amount(days[1], MAX_DAYS)
    deadline = parse_deadline(cell)
    if rule.due is None:
        raise ValueError("a date needs --due. Give that, or write a number of days")
    if (deadline if deadline.tzinfo else deadline.replace(tzinfo=rule.due.tzinfo)) < rule.due:
        raise ValueError(f"{cell} is before the due date")
    return deadline
