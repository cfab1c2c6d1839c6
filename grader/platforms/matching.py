"""Finding each submission's row in a grade file: by id, and by name only where no id is shared."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from grader.platforms.download import Download
from grader.platforms.platform import Layout, Platform
from grader.tables.table import Line, Table, id_key, is_garbled

Index = dict[str, list[Line]]


class Matches(Struct, frozen=True):
    rows: dict[str, list[Line]]  # by student; a group has several
    unmatched: dict[str, str]  # by student, the reason


def match(download: Download, platform: Platform, table: Table, layout: Layout, given: Mapping[str, str]) -> Matches:
    """`platform` is the grade file's; `given` holds the ids that the TA typed for some students."""
    by_id = [_index(layout, [id_key(line.cells[column]) for line in layout.students]) for column in layout.ids]
    by_own_id = _index(layout, list(map(id_key, layout.keys))) if layout.keys else {}
    ids = {each.student: id_key(each.student) for each in download.submissions}
    names = {each.student: _name_key(each.name or each.student) for each in download.submissions}
    own = platform is download.platform
    groups = platform.groups(table, layout) if own else None
    if groups is not None:  # the download's ids are then groups', and may equal a student's by chance
        kind, keys, index = "group", names, _index(layout, list(map(_name_key, groups)))
    elif own and layout.keys is not None:
        kind, keys, index = "id", ids, by_own_id
    else:
        shared = by_id if download.platform.shares_ids else []
        kind, keys, index = "id", ids, max(shared, key=lambda each: len(each.keys() & ids.values()), default={})
        if download.platform.names_may_serve and not index.keys() & ids.values():
            if garbled := next((line for line in layout.students if is_garbled(name_in(line, layout))), None):
                raise table.fault(
                    garbled, "the name is not UTF-8, so it cannot be matched. Save the file as CSV UTF-8."
                )
            kind, keys = "name", names
            index = _index(layout, [_name_key(name_in(line, layout)) for line in layout.students])

    rows, unmatched = {}, {}
    for student, key in keys.items():
        found = _given_rows(given[student], [by_own_id, *by_id]) if student in given else index.get(key, [])
        if len(found) > 1 and kind == "id" and student not in given:
            raise table.fault(found[1], f"{student} is in row {found[0].number} too. Keep one row.")
        if not found:
            unmatched[student] = f"no row has the id {given[student]}" if student in given else f"no row has its {kind}"
        elif len(found) > 1 and kind == "name" and student not in given:
            unmatched[student] = f"rows {', '.join(str(line.number) for line in found)} have its name"
        else:
            rows[student] = found
    claims = Counter(line.number for found in rows.values() for line in found)
    for student, found in list(rows.items()):
        if shared_rows := [line.number for line in found if claims[line.number] > 1]:
            unmatched[student] = f"another submission matches row {shared_rows[0]} too"
            del rows[student]
    return Matches(rows, unmatched)


def name_in(line: Line, layout: Layout) -> str:
    return " ".join(line.cells[column].strip() for column in layout.names).strip()


def _given_rows(typed: str, by_id: Sequence[Index]) -> list[Line]:
    """One row for each of the ids typed, as for the members of a group; none if any is unknown or ambiguous."""
    rows: dict[int, Line] = {}
    for key in map(id_key, typed.split(";")):
        found = {line.number: line for index in by_id for line in index.get(key, [])}
        if len(found) != 1:
            return []
        rows |= found
    return list(rows.values())


def _index(layout: Layout, keys: Sequence[str]) -> Index:
    index = defaultdict(list)
    for key, line in zip(keys, layout.students, strict=True):
        if key:
            index[key].append(line)
    return dict(index)


def _name_key(name: str) -> str:
    """The same for "Sample, Sam" and "sam sample"."""
    return " ".join(sorted(re.split(r"[\s,._]+", unicodedata.normalize("NFKC", name).casefold()))).strip()
