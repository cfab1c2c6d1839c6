"""Reads the table of standing extensions, which holds for every assignment of a term."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from grader.marking.lateness import parse_days
from grader.marking.students import STUDENT_HEADERS, StudentLookup
from grader.tables.table import id_key, read_table

_ID_HEADERS = f"{STUDENT_HEADERS}|username|login|email|emailaddress"
_DAY_HEADERS = "extension|extensiondays|extradays|days"


class StandingExtensions(Struct, frozen=True):
    """Holds all that was read from the table."""

    days: dict[str, float] = {}  # by student
    unused: Sequence[str] = ()  # rows that match no submission
    without_work: dict[str, float] = {}  # the days in those rows, by the id as it was typed


def read_extensions(path: Path, other_ids: Mapping[str, Sequence[str]]) -> StandingExtensions:
    """Reads each student's extra days. A group gets the most that any member has.

    `other_ids` has every student, with their ids in the grade file. Raises UsageError, naming the row, if an entry is
    wrong or could be meant for several students.
    """
    table = read_table(path, _ID_HEADERS, "a column called student, and one called extension")
    id_column = (table.columns("student") or table.columns(_ID_HEADERS))[0]
    if len(day_columns := table.columns(_DAY_HEADERS)) != 1:
        raise table.error(table.header, "it needs one column called extension, with a number of days.")
    known, by_other_id = StudentLookup(other_ids), defaultdict(set)
    for student, ids in other_ids.items():
        for each in ids:
            by_other_id[id_key(each)].add(student)
    days, without_work, unused = dict[str, float](), dict[str, float](), []
    first_rows: dict[str, tuple[int, float]] = {}
    for line in table.lines:
        typed, cell = line.cells[id_column].strip(), line.cells[day_columns[0]].strip()
        if not cell:
            continue
        try:
            extra = parse_days(cell)
        except ValueError as error:
            raise table.error(line, f"under extension, {error}. Write a number of days.") from None
        number, earlier = first_rows.setdefault(typed, (line.number, extra))
        if earlier != extra:
            raise table.error(line, f"{typed} has another extension in row {number}. Keep one row.")
        found = known.find(typed) or sorted(by_other_id.get(id_key(typed), ()))
        if len(found) > 1:
            raise table.error(line, f"{typed!r} could be {' or '.join(found)}. Write the id as it is in scores.csv.")
        if found:
            days[found[0]] = max(extra, days.get(found[0], 0))
        else:
            without_work[typed] = extra
            unused.append(f"row {line.number}: no submission is from {typed!r}")
    return StandingExtensions(days, unused, without_work)
