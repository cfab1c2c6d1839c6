"""Reads a TA's table of submission times, for a download that has none of its own."""

import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from grader.platforms.download import Download
from grader.platforms.hand_in import HandIn
from grader.platforms.plain import IDS, id_columns
from grader.tables.table import Line, Table, header_key, id_key, read_table
from grader.tables.values import parse_time

_TIMES = (
    "submitted(at|on|date|time)?|submission(date|time|datetime|timestamp)|(date|time)submitted",
    "time|timestamp|datetime|date",
)  # the second kind counts only if there is none of the first
_NO_TIME = ("", "na", "none", "null")  # as header keys, so "-" is among them


def with_times(download: Download, table_path: Path) -> Download:
    """Returns the download with the table's time for the latest attempt of each student that it lists.

    The table has a column of ids and a column of times. A submission that is left with no time is flagged. Raises
    UsageError if the table is wrong or ambiguous.
    """
    table = read_table(table_path, IDS, "a column called student or id, and one called submitted")
    ids, times = _id_column(table, download), _time_column(table)
    rows = defaultdict(list)
    for line in table.lines:
        if header_key(line.cells[times]) not in _NO_TIME:
            rows[id_key(line.cells[ids])].append(line)
    submissions = []
    for each in download.submissions:
        if lines := [line for key in _keys(each) for line in rows.get(key, ())]:
            if other := next((line for line in lines if line.cells[times] != lines[0].cells[times]), None):
                raise table.error(other, f"{each.student} has another time in row {lines[0].number}. Keep one row.")
            each = each.at(_time(table, lines[0], times))
        elif each.submitted is None:
            each = each.flagged(f"{table_path.name} has no time for it.")
        submissions.append(each)
    return replace(download, submissions=submissions)


def _keys(submission: HandIn) -> set[str]:
    """Returns the ids under which the table may list a submission."""
    return {id_key(submission.student), id_key(submission.login)} - {""}


def _id_column(table: Table, download: Download) -> int:
    """Returns the id column that lists the most submissions."""
    wanted = {key for each in download.submissions for key in _keys(each)}
    cells = {at: [id_key(line.cells[at]) for line in table.lines] for at in id_columns(table)}
    counts = {at: len(wanted.intersection(keys)) for at, keys in cells.items()}
    if not any(counts.values()):
        example = download.submissions[0].student
        raise table.error(table.header, f"no row below has the id of a submission, such as {example}.")
    best = [at for at, count in counts.items() if count == max(counts.values())]
    if any(cells[at] != cells[best[0]] for at in best):
        raise table.error(table.header, f"the ids could be under {_titles(table, best)}. Keep one of these columns.")
    return best[0]


def _time_column(table: Table) -> int:
    """Returns the one column of times."""
    found = table.columns(_TIMES[0]) or table.columns(_TIMES[1])
    if not found:
        raise table.error(table.header, "no column holds the times. Call it submitted.")
    if len(found) > 1:
        raise table.error(table.header, f"the times could be under {_titles(table, found)}. Keep one, with both parts.")
    return found[0]


def _time(table: Table, line: Line, column: int) -> datetime:
    """Reads a row's time. A date alone is refused, since it could lie on either side of a deadline."""
    text = line.cells[column]
    try:
        time = parse_time(text)
    except ValueError as error:
        raise table.error(line, f"{error}.") from None
    if not (time.hour or time.minute or re.search(r"\d:\d\d|\d\s*am", text, re.IGNORECASE)):
        raise table.error(line, f"{text!r} has no time of day. Write it like 2026-03-05 17:00.")
    return time


def _titles(table: Table, columns: list[int]) -> str:
    return " or ".join(repr(table.header.cells[at]) for at in columns)
