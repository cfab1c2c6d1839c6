"""marks.csv: the TA's own table. The grader starts it and adds rows for new students, and changes nothing in it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.lateness import LONGEST_DAYS, Extension, LateRule, parse_amount
from grader.model.errors import UsageError
from grader.reports.scores import as_text
from grader.tables.table import Line, Style, Table, heading, id_key, is_garbled, read_table
from grader.tables.values import parse_deadline

MARKS = "marks.csv"
COLUMNS = ("override", "days_late", "extension", "comment", "gradebook_id")
_STUDENT = "student|studentid|id"
_UNREAD = "name|notes?"
_FIGURE = re.compile(r"\W*\d.*|\w+ \d+,? \d{4}.*")  # a number or a date


class Marks(Struct, frozen=True):
    """One student's row."""

    scores: dict[str, float] = {}  # by question
    override: float | None = None
    days_late: float | None = None
    extension: Extension = 0.0
    comment: str = ""
    gradebook_id: str = ""


class MarkSheet(Struct, frozen=True):
    marks: dict[str, Marks] = {}  # by student
    unused: Sequence[str] = ()  # rows and columns that count for nothing


class _Field(Struct, frozen=True):
    name: str
    parse: Callable[[str], Any]
    is_question: bool = False


def read_marks(
    folder: Path, worth: Mapping[str, float], rule: LateRule, students: Collection[str], former: Collection[str]
) -> MarkSheet:
    """`worth` is each question's points; `former` are students whose work is no longer in the class."""
    _refuse_newer_workbook(folder / MARKS)
    table = _read(folder / MARKS)
    if table is None:
        return MarkSheet()
    fields, unused = _fields(table, worth, rule)
    known = _Students([*students, *former])
    ids = table.columns(_STUDENT)[0]
    marks, rows = {}, dict[str, int]()
    for line in table.lines:
        if not any(line.cells[index].strip() for index in fields):
            continue
        typed = line.cells[ids].strip()
        entered, found = _marks(table, line, fields), known.find(typed)
        if len(found) > 1:
            raise table.fault(line, f"{typed!r} could be {' or '.join(found)}. Write the id as it is in scores.csv.")
        if not found and (not typed or entered != Marks(extension=entered.extension, comment=entered.comment)):
            raise table.fault(line, f"no submission is from {typed!r}. Write the id as it is in scores.csv.")
        student = found[0] if found else typed
        if rows.setdefault(student, line.number) != line.number:
            raise table.fault(line, f"{student} has entries in row {rows[student]} too. Keep one row.")
        if student in students:
            marks[student] = entered
        else:
            unused.append(f"row {line.number}: {typed} has no submission")
    return MarkSheet(marks, unused)


def add_students(folder: Path, written: Sequence[str], names: Mapping[str, str], new: Collection[str]) -> None:
    """Start the table with everyone in `names`, or append those of `new` whom it lacks."""
    path = folder / MARKS
    if not path.exists():
        header = ["student", "name", *written, *COLUMNS]
        rows = ([as_text(student), as_text(name)] + [""] * (len(header) - 2) for student, name in names.items())
        write_whole(path, Style().file([header, *rows]))
    elif new and (table := _read(path)):
        ids, name, known = table.columns(_STUDENT)[0], table.column("name"), _Students(names)
        present = {student for line in table.lines for student in known.find(line.cells[ids])}
        added = [{ids: as_text(each), name: as_text(names[each])} for each in new if each not in present]
        if added:
            text = table.style.text([row.get(index, "") for index in range(len(table.header.cells))] for row in added)
            ended = table.data.endswith((table.style.encode("\n"), table.style.encode("\r")))
            write_whole(path, table.data + table.style.encode(text if ended else table.style.newline + text))


class _Students:
    def __init__(self, students: Collection[str]) -> None:
        self._exact = {as_text(student): student for student in students} | {each: each for each in students}
        self._alike = defaultdict(list)
        for student in students:
            self._alike[id_key(student)].append(student)

    def find(self, typed: str) -> list[str]:
        return [self._exact[typed]] if typed in self._exact else self._alike.get(id_key(typed), [])


def _read(path: Path) -> Table | None:
    return read_table(path, _STUDENT, "a column called student") if path.exists() else None


def _refuse_newer_workbook(path: Path) -> None:
    for workbook in map(path.with_suffix, (".xlsx", ".xls", ".ods", ".numbers")):
        if workbook.exists() and (not path.exists() or workbook.stat().st_mtime > path.stat().st_mtime):
            raise UsageError(f"{workbook} is newer than {MARKS}, which is what counts. Save it as {MARKS} (CSV UTF-8).")


def _fields(table: Table, worth: Mapping[str, float], rule: LateRule) -> tuple[dict[int, _Field], list[str]]:
    """By column; and the columns of other text, which are left alone."""
    questions = [_Field(name, partial(parse_amount, most=most), True) for name, most in worth.items()]
    others = [
        _Field("override", partial(parse_amount, most=round(sum(worth.values()), 6))),
        _Field("days_late", partial(parse_amount, most=LONGEST_DAYS)),
        _Field("extension", partial(_extension, rule=rule)),
        _Field("comment", _text),
        _Field("gradebook_id", _text),
    ]
    exact = {field.name: field for field in questions + others}
    alike = {heading(field.name): field for field in questions + others}
    alike.setdefault("comments", alike["comment"])
    unread = {table.columns(_STUDENT)[0], *table.columns(_UNREAD)}
    fields: dict[int, _Field] = {}
    ignored = []
    for index, title in enumerate(table.header.cells):
        field = exact.get(title) or alike.get(heading(title))
        if index in unread or not any(line.cells[index].strip() for line in table.lines):
            continue
        if field is None and not any(_FIGURE.fullmatch(line.cells[index]) for line in table.lines):
            ignored.append(f"the column {title!r}")
            continue
        if field is None:  # numbers under a misspelt header must not pass for notes
            known = ", ".join(COLUMNS)
            raise table.fault(table.header, f"the column {title!r} is not a question's name, notes, or one of {known}.")
        if field in fields.values():
            raise table.fault(table.header, f"two columns are called {field.name}. Keep one.")
        fields[index] = field
    return fields, ignored


def _marks(table: Table, line: Line, fields: Mapping[int, _Field]) -> Marks:
    scores: dict[str, Any] = {}
    others: dict[str, Any] = {}
    for index, field in fields.items():
        if cell := line.cells[index].strip():
            try:
                (scores if field.is_question else others)[field.name] = field.parse(cell)
            except ValueError as error:
                raise table.fault(line, f"under {field.name}, {error}.") from None
    return Marks(scores, **others)


def _text(cell: str) -> str:
    if is_garbled(cell):
        raise ValueError("the text is not UTF-8. Save the table as CSV UTF-8")
    return cell.replace("\r\n", "\n")


def _extension(cell: str, rule: LateRule) -> float | datetime:
    if days := re.fullmatch(r"([-+]?\d*[.,]?\d+)\s*(d|days?)?", cell, re.IGNORECASE):
        return parse_amount(days[1], LONGEST_DAYS)
    deadline = parse_deadline(cell)
    if rule.due is None:
        raise ValueError("a date needs --due. Give that, or write a number of days")
    if (deadline if deadline.tzinfo else deadline.replace(tzinfo=rule.due.tzinfo)) < rule.due:
        raise ValueError(f"{cell} is before the due date")
    return deadline
