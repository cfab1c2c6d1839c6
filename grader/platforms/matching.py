"""Finds each submission's row in a grade file: by id, and by name only where no id is shared."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum

from msgspec import Struct

from grader.platforms.download import Download
from grader.platforms.platform import GradebookLayout, Platform
from grader.tables.table import Line, Table, id_key, is_garbled

RowIndex = dict[str, list[Line]]  # the rows that have each key


class MatchBy(Enum):
    """Says what a submission and its row have in common."""

    ID = "id"
    NAME = "name"
    GROUP = "group"


class Matches(Struct, frozen=True):
    """Holds the rows that were found for each submission, and the reason where none was."""

    rows: dict[str, list[Line]]  # by student; a group has several
    unmatched: dict[str, str]  # by student, the reason


def match(
    download: Download, platform: Platform, table: Table, layout: GradebookLayout, typed_ids: Mapping[str, str]
) -> Matches:
    """Finds the rows of the grade file that each submission's score belongs in.

    `platform` is the grade file's, which may differ from the download's. `typed_ids` holds the `gradebook_id` entries
    of marks.csv, which overrule any other match.
    """
    by_id = [_index(layout, [id_key(line.cells[column]) for line in layout.students]) for column in layout.ids]
    by_own_id = _index(layout, list(map(id_key, layout.keys))) if layout.keys else {}
    ids = {each.student: id_key(each.student) for each in download.submissions}
    names = {each.student: _name_key(each.name or each.student) for each in download.submissions}
    own = platform is download.platform
    groups = platform.groups(table, layout) if own else None
    if groups is not None:  # the download's ids are then groups', and may equal a student's by chance
        kind, keys, index = MatchBy.GROUP, names, _index(layout, list(map(_name_key, groups)))
    elif own and layout.keys is not None:
        kind, keys, index = MatchBy.ID, ids, by_own_id
    else:
        # Of the file's id columns, use the one that matches the most submissions.
        shared = by_id if download.platform.shares_ids else []
        kind, keys, index = MatchBy.ID, ids, max(shared, key=lambda each: len(each.keys() & ids.values()), default={})
        if download.platform.may_match_by_name and not index.keys() & ids.values():
            if garbled := next((line for line in layout.students if is_garbled(name_in(line, layout))), None):
                raise table.error(
                    garbled, "the name is not UTF-8, so it cannot be matched. Save the file as CSV UTF-8."
                )
            kind, keys = MatchBy.NAME, names
            index = _index(layout, [_name_key(name_in(line, layout)) for line in layout.students])

    rows, unmatched = {}, {}
    for student, key in keys.items():
        found = (
            _rows_for_typed_ids(typed_ids[student], [by_own_id, *by_id]) if student in typed_ids else index.get(key, [])
        )
        if len(found) > 1 and kind is MatchBy.ID and student not in typed_ids:
            raise table.error(found[1], f"{student} is in row {found[0].number} too. Keep one row.")
        if not found:
            unmatched[student] = (
                f"no row has the id {typed_ids[student]}" if student in typed_ids else f"no row has its {kind.value}"
            )
        elif len(found) > 1 and kind is MatchBy.NAME and student not in typed_ids:
            unmatched[student] = f"rows {', '.join(str(line.number) for line in found)} have its name"
        else:
            rows[student] = found
    return _without_contested_rows(Matches(rows, unmatched))


def _without_contested_rows(matches: Matches) -> Matches:
    """Unmatches the submissions that claim the same row, since either score could be the wrong one."""
    claims = Counter(line.number for found in matches.rows.values() for line in found)
    rows, unmatched = {}, dict(matches.unmatched)
    for student, found in matches.rows.items():
        if contested := [line.number for line in found if claims[line.number] > 1]:
            unmatched[student] = f"another submission matches row {contested[0]} too"
        else:
            rows[student] = found
    return Matches(rows, unmatched)


def name_in(line: Line, layout: GradebookLayout) -> str:
    """Returns the student's name in a row, which may be spread over several columns."""
    return " ".join(line.cells[column].strip() for column in layout.names).strip()


def _rows_for_typed_ids(typed: str, by_id: Sequence[RowIndex]) -> list[Line]:
    """Returns a row for each id in a list like "s1;s2", or no rows if any id is unknown or ambiguous."""
    rows: dict[int, Line] = {}
    for key in map(id_key, typed.split(";")):
        found = {line.number: line for index in by_id for line in index.get(key, [])}
        if len(found) != 1:
            return []
        rows |= found
    return list(rows.values())


def _index(layout: GradebookLayout, keys: Sequence[str]) -> RowIndex:
    """Groups the students' rows by key. `keys` has one for each row, and empty ones are left out."""
    index = defaultdict(list)
    for key, line in zip(keys, layout.students, strict=True):
        if key:
            index[key].append(line)
    return dict(index)


def _name_key(name: str) -> str:
    """Normalises a name for comparison: "Sample, Sam" and "sam sample" give the same key."""
    return " ".join(sorted(re.split(r"[\s,._]+", unicodedata.normalize("NFKC", name).casefold()))).strip()
