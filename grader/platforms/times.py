"""Reads a TA's table of submission times, for a download that has none of its own."""

import re
from datetime import datetime, tzinfo
from pathlib import Path

from msgspec.structs import replace

from grader.model.text import printable
from grader.platforms.claims import by_id, index_ids
from grader.platforms.download import Download
from grader.platforms.hand_in import TimeSource
from grader.platforms.plain import IDS, id_columns
from grader.tables.table import Line, Table, header_key, read_table
from grader.tables.values import parse_time

_TIMES = (
    "submitted(at|on|date|time)?|submission(date|time|datetime|timestamp)|(date|time)submitted",
    "time|timestamp|datetime|date",
)  # the second kind counts only if there is none of the first
_EXPECTED = "a column called student or id, and one called submitted"
_NO_TIME = ("", "na", "none", "null")  # as header keys, so "-" is among them


def with_times(download: Download, table_path: Path, zone: tzinfo | None = None) -> Download:
    """Returns the download with the table's time for the latest attempt of each student that it lists.

    The table has a column of ids and a column of times. A submission that is left with no time notes that. `zone` is
    that of --due, and gives meaning to an abbreviation such as EST.

    Raises UsageError if the table is wrong or ambiguous.
    """
    table, times, lines = _read_times(table_path)
    lines = list({tuple(line.cells): line for line in lines}.values())  # a row that is only repeated does no harm
    columns = [index_ids((line.cells[at] for line in lines), lines) for at in id_columns(table)]
    own_ids = {each.student: each.student for each in download.submissions}
    claims = by_id([own_ids, *download.platform.id_kinds(download.submissions)], columns, table)
    if not claims:
        example = download.submissions[0].student
        raise table.error(table.header, f"no row below has a time and the id of a submission, such as {example}.")
    submissions = []
    for each in download.submissions:
        claim = claims.get(each.student)
        if claim and claim.problem:
            raise table.error(claim.rows[0], f"for {each.student}, {claim.problem}. Keep one column of ids.")
        if claim:
            each = each.at(_time(table, claim.rows[0], times, zone), TimeSource.TABLE)
        elif each.submitted is None:
            each = replace(each, missing_from=printable(table_path.name))
        submissions.append(each)
    return replace(download, submissions=submissions)


def ids_with_times(table_path: Path) -> list[list[str]]:
    """Returns the ids in each row of the table that has a time."""
    table, _, lines = _read_times(table_path)
    ids = id_columns(table)
    return [[line.cells[at] for at in ids] for line in lines]


def _read_times(path: Path) -> tuple[Table, int, list[Line]]:
    """Returns the table, its column of times, and the rows that have a time."""
    table = read_table(path, IDS, _EXPECTED)
    times = _time_column(table)
    return table, times, [line for line in table.lines if header_key(line.cells[times]) not in _NO_TIME]


def _time_column(table: Table) -> int:
    """Returns the one column of times."""
    found = table.columns(_TIMES[0]) or table.columns(_TIMES[1])
    if not found:
        raise table.error(table.header, "no column holds the times. Call it submitted.")
    if len(found) > 1:
        titles = " or ".join(repr(table.header.cells[at]) for at in found)
        raise table.error(table.header, f"the times could be under {titles}. Keep one column, with date and time.")
    return found[0]


def _time(table: Table, line: Line, column: int, zone: tzinfo | None) -> datetime:
    """Reads a row's time. A date alone is refused, since it could lie on either side of a deadline."""
    text = line.cells[column]
    try:
        time = parse_time(text, zone)
    except ValueError as error:
        raise table.error(line, f"{error}.") from None
    if not (time.hour or time.minute or re.search(r"\d:\d\d|\d\s*am", text, re.IGNORECASE)):
        raise table.error(line, f"{text!r} has no time of day. Write it like 2026-03-05 17:00.")
    return time
