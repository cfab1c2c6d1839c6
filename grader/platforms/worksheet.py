"""Finds the columns of Moodle's grading worksheet, in any language.

Moodle translates every header but keeps their order. Those in brackets depend on the assignment's settings:

    id, (name, more ids), status, (opens, due, closes), (group), (marker), grade, maximum, (workflow),
    can be changed, (time of submission, online text), time of grade, (comments)

So a column is found by its English header if there is one, and otherwise by its place and the shape of its cells.
"""

import re
from collections.abc import Callable

from msgspec import Struct

from grader.tables.table import Table
from grader.tables.written_times import has_time

PARTICIPANT = re.compile(r"\s*(?P<word>[^\W\d_]\D{2,}?)\s*(?P<id>\d+)\s*")  # as in "Teilnehmer/in101"
_NUMBER = re.compile(r"\s*\d[\d.,]*\s*")


class Worksheet(Struct, frozen=True):
    """Holds the index of each column that matters, or None for one that is absent."""

    is_english: bool
    ids: int
    grade: int
    maximum: int
    name: int | None
    status: int | None
    due: int | None
    groups: list[int]  # where the group could be: in a translation, only the download's names can tell
    changeable: int | None
    submitted: int | None
    comments: int | None


def find_worksheet(table: Table) -> Worksheet | None:
    """Returns the worksheet's columns, or None if the table is not a worksheet."""
    ids, grade = table.column("identifier"), table.column("grade")
    if ids is None or grade is None:
        return _by_shape(table)
    if not any(line.cells[ids].strip().casefold().startswith("participant") for line in table.lines):
        return None
    return Worksheet(
        is_english=True,
        ids=ids,
        grade=grade,
        maximum=table.column("maximumgrade") or min(grade + 1, len(table.header.cells) - 1),
        name=table.column("fullname"),
        status=table.column("status"),
        due=table.column("duedate"),
        groups=table.columns("group"),
        changeable=table.column("gradecanbechanged"),
        submitted=table.column("lastmodifiedsubmission"),
        comments=table.column("feedbackcomments"),
    )


def _by_shape(table: Table) -> Worksheet | None:
    """Finds the columns of a translated worksheet, working outwards from the maximum, which every row repeats."""
    columns = [[line.cells[at].strip() for line in table.lines] for at in range(len(table.header.cells))]
    words = {found and found["word"] for found in map(PARTICIPANT.fullmatch, columns[0])}
    if len(words) != 1 or None in words:
        return None

    def where(test: Callable[[str], object]) -> list[int]:
        return [at for at, cells in enumerate(columns) if all(map(test, cells))]

    times, grades = where(lambda cell: cell in ("-", "'-") or _is_time(cell)), where(_is_grade)
    maximums = [
        at
        for at in where(_NUMBER.fullmatch)
        if at > 2 and len(set(columns[at])) == 1 and at - 1 in grades and any(at < time <= at + 3 for time in times)
    ]
    if not maximums:
        return None
    grade = maximums[-1] - 1
    times = [at for at in times if at > grade][:2]
    dates = _dates(columns[:grade])
    with_times = [at for at in dates if any(columns[at])]
    beside = [at for at in (grade - 1, grade - 2) if at > max(dates, default=1)]
    return Worksheet(
        is_english=False,
        ids=0,
        grade=grade,
        maximum=grade + 1,
        name=1 if grade > 2 else None,
        status=dates[0] - 1 if dates else None,
        due=dates[1] if len(dates) > 2 else with_times[-1] if with_times else None,
        groups=beside,
        changeable=times[0] - 1 if times[0] > grade + 2 else None,
        submitted=times[0] if len(times) > 1 else None,
        comments=times[-1] + 1 if times[-1] + 1 < len(columns) else None,
    )


def _dates(columns: list[list[str]]) -> list[int]:
    """Returns the run of columns that holds each student's own dates. Some of them may be empty throughout."""
    fitting = {at for at, cells in enumerate(columns) if all(cell in ("", "-") or _is_time(cell) for cell in cells)}
    first = last = next((at for at in sorted(fitting) if any(map(_is_time, columns[at]))), -1)
    if first < 0:
        return []
    while first - 1 in fitting:
        first -= 1
    while last + 1 in fitting:
        last += 1
    return list(range(first, last + 1))


def _is_time(cell: str) -> bool:
    """Says whether a cell is a time alone, written out in words. A status may have one too, after a dash."""
    return has_time(cell) and " - " not in cell and any(map(str.isalpha, cell[:8]))


def _is_grade(cell: str) -> bool:
    return not cell or bool(_NUMBER.fullmatch(cell))
