"""Reads marks.csv, the TA's own table. The grader starts it and adds rows for new students, but never edits a row."""

import csv
import io
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.lateness import MAX_DAYS, Extension, LateRule, parse_amount, parse_days
from grader.marking.students import STUDENT_HEADERS, StudentLookup
from grader.model.errors import UsageError
from grader.platforms.hand_in import HandIn
from grader.reports.scores import as_text
from grader.tables.table import Line, Table, TableFormat, header_key, is_garbled, read_table
from grader.tables.values import parse_deadline

MARKS = "marks.csv"
# The comment comes last, where an unquoted comma in it cannot fill another column.
COLUMNS = ("override", "bonus", "days_late", "extension", "gradebook_id", "checked", "comment")
_IGNORED_HEADERS = "name|section|notes?"
_FIRST_RELEASE_COLUMNS = ("student", "name", "override", "days_late", "extension", "comment", "gradebook_id")
_NUMBER_OR_DATE = re.compile(r"\W*\d.*|\w+ \d+,? \d{4}.*")


class Marks(Struct, frozen=True):
    """Holds one student's row of marks.csv."""

    scores: dict[str, float] = {}  # by question
    override: float | None = None
    days_late: float | None = None
    extension: Extension = 0.0
    comment: str = ""
    gradebook_id: str = ""
    bonus: float = 0.0
    checked: str = ""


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
    _refuse_split_comments(table, fields)
    known = StudentLookup([*students, *former])
    id_column = table.columns(STUDENT_HEADERS)[0]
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


def add_students(
    folder: Path, questions: Collection[str], written: Collection[str], hand_ins: Sequence[HandIn], new: Collection[str]
) -> None:
    """Creates marks.csv with a row for each student, or appends the `new` students that it lacks.

    The `written` ones among the questions each get a column. A table that is still as the grader made it is made
    again, so that it gains the names and sections of a grade file that was given later.
    """
    path, table = folder / MARKS, _read_if_present(folder / MARKS)
    titles = [_title_of(name) for name in questions if name in written or _title_of(name) != name]
    about = {
        each.student: {"student": as_text(each.student), "name": as_text(each.name), "section": as_text(each.section)}
        for each in hand_ins
    }
    if table is None or _is_untouched(table, [*titles, *COLUMNS], about):
        header = ["student", "name", *["section"] * any(each.section for each in hand_ins), *titles, *COLUMNS]
        data = TableFormat().file([header, *([cells.get(title, "") for title in header] for cells in about.values())])
        if table is None or table.data != data:
            write_whole(path, data)
    elif new:
        id_column, known = table.columns(STUDENT_HEADERS)[0], StudentLookup(about)
        present = {student for line in table.lines for student in known.find(line.cells[id_column])}
        keys = [header_key(title) if title not in questions else "" for title in table.header.cells]
        keys[id_column] = "student"
        if added := [[about[each].get(key, "") for key in keys] for each in new if each not in present]:
            text = table.style.text(added)
            ended = table.data.endswith((table.style.encode("\n"), table.style.encode("\r")))
            write_whole(path, table.data + table.style.encode(text if ended else table.style.newline + text))


def _is_untouched(table: Table, titles: list[str], about: Mapping[str, Mapping[str, str]]) -> bool:
    """Says whether the table has the grader's own columns and rows, and nothing that making it again would lose."""
    header = table.header.cells
    if table.style != TableFormat() or header not in (
        ["student", "name", *titles],
        ["student", "name", "section", *titles],
    ):
        return False
    if table.header.number != 1 or len(table.lines) != len(about):
        return False
    # The download's form of a name, such as "samplea" for "Sample, A", has no spaces or capitals. A typed one has.
    return all(
        not cell or cell == cells.get(title) or (title == "name" and cells["name"] and cell == header_key(cell))
        for line, cells in zip(table.lines, about.values(), strict=True)
        for title, cell in zip(header, line.cells, strict=True)
    )


def _title_of(question: str) -> str:
    """Returns the title of a question's column, which differs from its name if another column has that name."""
    is_taken = re.fullmatch(f"{STUDENT_HEADERS}|{_IGNORED_HEADERS}|comments", header_key(question))
    return f"{question} (question)" if is_taken or header_key(question) in map(header_key, COLUMNS) else question


def _read_if_present(path: Path) -> Table | None:
    return read_table(path, STUDENT_HEADERS, "a column called student") if path.exists() else None


def _refuse_newer_workbook(path: Path) -> None:
    """Raises UsageError if the TA seems to have saved their marks as a workbook, where they would be ignored."""
    for workbook in map(path.with_suffix, (".xlsx", ".xls", ".ods", ".numbers")):
        if workbook.exists() and (not path.exists() or workbook.stat().st_mtime > path.stat().st_mtime):
            raise UsageError(f"{workbook} is newer than {MARKS}, which is what counts. Save it as {MARKS} (CSV UTF-8).")


def _mark_columns(
    table: Table, max_points: Mapping[str, float], rule: LateRule
) -> tuple[dict[int, _MarkColumn], list[str]]:
    """Returns the known columns that hold entries, by index, and a description of each column that is ignored."""
    full_marks = round(sum(max_points.values()), 6)
    questions = {
        _title_of(name): _MarkColumn(name, partial(_parse_score, maximum=maximum), True)
        for name, maximum in max_points.items()
    }
    others = [
        _MarkColumn("override", partial(_parse_score, maximum=full_marks)),
        _MarkColumn("bonus", partial(parse_amount, maximum=full_marks)),
        _MarkColumn("days_late", partial(parse_amount, maximum=MAX_DAYS)),
        _MarkColumn("extension", partial(_parse_extension, rule=rule)),
        _MarkColumn("gradebook_id", _parse_text),
        _MarkColumn("checked", _parse_text),
        _MarkColumn("comment", _parse_text),
    ]
    exact = questions | {field.name: field for field in others}
    alike = {header_key(title): field for title, field in exact.items()}
    alike.setdefault("comments", alike["comment"])
    titles = _with_question_titles(table, max_points)
    unread = {index for index, title in enumerate(titles) if re.fullmatch(_IGNORED_HEADERS, header_key(title))}
    unread.add(table.columns(STUDENT_HEADERS)[0])
    fields: dict[int, _MarkColumn] = {}
    ignored = []
    for index, title in enumerate(titles):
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


def _with_question_titles(table: Table, questions: Collection[str]) -> list[str]:
    """Returns the header, with `(question)` added where a question's bare name is also another column's.

    The first release wrote such a question's column under its bare name, beside its own columns. Raises UsageError if
    a column could be either.
    """
    titles = list(table.header.cells)
    for name in questions:
        title = _title_of(name)
        found = [index for index, cell in enumerate(titles) if header_key(cell) == header_key(name)]
        if title == name or not found or header_key(title) in map(header_key, titles):
            continue
        if len(found) > 1 or name not in _FIRST_RELEASE_COLUMNS:
            titles[found[-1 if name in ("student", "name") else 0]] = title
        elif name != "student" and any(_NUMBER_OR_DATE.fullmatch(line.cells[found[0]]) for line in table.lines):
            raise table.error(table.header, f"{name} is also a question. Add a column {title!r} for its marks.")
    return titles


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
