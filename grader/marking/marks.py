"""Reads marks.csv, the TA's own table."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.marking.columns import COLUMNS, IGNORED_HEADERS, NUMBER_OR_DATE, title_of, with_question_titles
from grader.marking.entries import Seen
from grader.marking.lateness import MAX_DAYS, Extension, LateRule, parse_amount, parse_days
from grader.marking.students import STUDENT_HEADERS, StudentLookup
from grader.model.errors import UsageError
from grader.model.findings import Finding
from grader.model.result import Remarks
from grader.tables.table import Line, Table, header_key, is_garbled, read_table
from grader.tables.values import parse_deadline

MARKS = "marks.csv"


class Marks(Struct, frozen=True):
    """Holds one student's row of marks.csv, to which the marking app's entries may have been added."""

    scores: dict[str, float] = {}  # by question
    override: float | None = None
    days_late: float | None = None
    extension: Extension = 0.0
    comment: str = ""
    gradebook_id: str = ""
    bonus: float = 0.0
    checked: str = ""
    # Only the app gives these.
    remarks: dict[str, Remarks] = {}  # by question
    seen: dict[str, Seen] = {}  # for each of its entries, by the title of its column in marks.csv
    hinted: dict[str, tuple[Seen, str]] = {}  # by question: what a group's hint was for, and the comment without it
    settled: tuple[str, ...] = ()  # the keys of items
    conflicts: tuple[Finding, ...] = ()


NO_MARKS = Marks()


class MarkSheet(Struct, frozen=True):
    """Holds all that was read from marks.csv, to which the marking app's entries may have been added."""

    marks: dict[str, Marks] = {}  # by student
    unused: Sequence[str] = ()  # rows and columns that count for nothing
    without_work: dict[str, Extension] = {}  # the extensions of students who have no submission, by their id
    settled: Sequence[str] = ()  # former students whose row is checked

    def row(self, student: str) -> Marks:
        """Returns a student's row, which is empty if they have no entries."""
        return self.marks.get(student, NO_MARKS)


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
    are listed as unused until they are checked. Raises UsageError, naming the row, if an entry is wrong.
    """
    _refuse_newer_workbook(folder / MARKS)
    table = read_if_present(folder / MARKS)
    if table is None:
        return MarkSheet()
    fields, unused = _mark_columns(table, max_points, rule)
    _refuse_split_comments(table, fields)
    known = StudentLookup([*students, *former])
    id_column = table.columns(STUDENT_HEADERS)[0]
    marks, rows, without_work = {}, dict[str, int](), dict[str, Extension]()
    settled = []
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
        elif entered.checked:
            settled.append(student)
        else:
            without_work[student] = entered.extension
            unused.append(f"row {line.number}: {typed} has no submission (for a group, use the group's row)")
    return MarkSheet(marks, tuple(unused), without_work, tuple(settled))  # equal to an absent file's, if blank


def read_if_present(path: Path) -> Table | None:
    """Returns marks.csv as a table, or None if there is no such file."""
    return read_table(path, STUDENT_HEADERS, "a column called student") if path.exists() else None


def column_parsers(max_points: Mapping[str, float], rule: LateRule) -> dict[str, Callable[[str], Any]]:
    """Returns the function that parses a cell of each column that is not a question's. Each may raise ValueError."""
    full_marks = round(sum(max_points.values()), 6)
    return {
        "override": partial(_parse_score, maximum=full_marks),
        "bonus": partial(parse_amount, maximum=full_marks),
        "days_late": partial(parse_amount, maximum=MAX_DAYS),
        "extension": partial(_parse_extension, rule=rule),
        "gradebook_id": _parse_text,
        "checked": _parse_text,
        "comment": _parse_text,
    }


def _refuse_newer_workbook(path: Path) -> None:
    """Raises UsageError if the TA seems to have saved their marks as a workbook, where they would be ignored."""
    for workbook in map(path.with_suffix, (".xlsx", ".xls", ".ods", ".numbers")):
        if workbook.exists() and (not path.exists() or workbook.stat().st_mtime > path.stat().st_mtime):
            raise UsageError(f"{workbook} is newer than {MARKS}, which is what counts. Save it as {MARKS} (CSV UTF-8).")


def _mark_columns(
    table: Table, max_points: Mapping[str, float], rule: LateRule
) -> tuple[dict[int, _MarkColumn], list[str]]:
    """Returns the known columns that hold entries, by index, and a description of each column that is ignored."""
    questions = {
        title_of(name): _MarkColumn(name, partial(_parse_score, maximum=maximum), True)
        for name, maximum in max_points.items()
    }
    others = [_MarkColumn(name, parse) for name, parse in column_parsers(max_points, rule).items()]
    exact = questions | {field.name: field for field in others}
    alike = {header_key(title): field for title, field in exact.items()}
    alike.setdefault("comments", alike["comment"])
    titles = with_question_titles(table, max_points)
    unread = {index for index, title in enumerate(titles) if re.fullmatch(IGNORED_HEADERS, header_key(title))}
    unread.add(table.columns(STUDENT_HEADERS)[0])
    fields: dict[int, _MarkColumn] = {}
    ignored = []
    for index, title in enumerate(titles):
        field = exact.get(title) or alike.get(header_key(title))
        if index in unread or not any(line.cells[index].strip() for line in table.lines):
            continue
        if field is None and not any(NUMBER_OR_DATE.fullmatch(line.cells[index]) for line in table.lines):
            ignored.append(f"the column {title!r}")
            continue
        if field is None:  # numbers under a misspelt header must not pass for notes
            known = ", ".join(COLUMNS)
            raise table.error(table.header, f"the column {title!r} is not a question's name, notes, or one of {known}.")
        if field in fields.values():
            raise table.error(table.header, f"two columns are called {field.name}. Keep one.")
        fields[index] = field
    return fields, ignored


def _refuse_split_comments(table: Table, fields: Mapping[int, _MarkColumn]) -> None:
    """Raises UsageError if a comment seems to run on into the next column, for want of quotes."""
    for index in (index for index, field in fields.items() if field.name == "comment" and not field.is_question):
        suspects = [
            line for line in table.lines if line.cells[index].strip() and "".join(line.cells[index + 1 :]).strip()
        ]
        if not suspects:
            continue
        text = io.StringIO(table.data.decode(table.style.encoding, "replace"), newline="")
        widths = [len(cells) for cells in csv.reader(text, delimiter=table.style.delimiter)]
        is_spaced = any(line.cells[index].startswith(" ") for line in suspects)
        for line in suspects:
            is_too_wide = line.number <= len(widths) and widths[line.number - 1] > widths[table.header.number - 1]
            if is_too_wide or (
                line.cells[index + 1].startswith(" ") and line.cells[index + 1].strip() and not is_spaced
            ):
                raise table.error(
                    line,
                    f"the comment seems to run on into {table.header.cells[index + 1]}. "
                    f"Put quotes around a comment that holds {table.style.delimiter!r}, and no space before a cell.",
                )


def _parse_score(cell: str, maximum: float) -> float:
    """Parses a mark or an override. One with a plus sign could be meant as points to add, and raises ValueError."""
    if cell.lstrip("'").startswith(("+", "\N{FULLWIDTH PLUS SIGN}")):
        raise ValueError(f"{cell} could be a score or points to add. Write the score itself, or use the column bonus")
    return parse_amount(cell, maximum)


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
    if others.get("bonus") and "override" in others:
        raise table.error(line, "an override is the final score, so the bonus would not count. Keep one of them.")
    return Marks(scores, **others)


def _parse_text(cell: str) -> str:
    """Returns a cell's text with Unix line ends, or raises ValueError if it is not UTF-8."""
    if is_garbled(cell):
        raise ValueError("the text is not UTF-8. Save the table as CSV UTF-8")
    return cell.replace("\r\n", "\n")


def _parse_extension(cell: str, rule: LateRule) -> float | datetime:
    """Parses an extension, which is a number of extra days or a new deadline."""
    if re.fullmatch(r"[-+]?\d*[.,]?\d+\s*(d|days?)?", cell, re.IGNORECASE):
        return parse_days(cell)
    deadline = parse_deadline(cell)
    if rule.due is None:
        raise ValueError("a date needs --due. Give that, or write a number of days")
    if (deadline if deadline.tzinfo else deadline.replace(tzinfo=rule.due.tzinfo)) < rule.due:
        raise ValueError(f"{cell} is before the due date")
    return deadline
