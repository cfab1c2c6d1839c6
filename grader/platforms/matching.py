"""Finds each submission's row in a grade file: by id, and by name only where no id is shared."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct

from grader.platforms.claims import Claim, RowIndex, by_id, by_name, index_ids
from grader.platforms.download import Download
from grader.platforms.platform import GradebookLayout, Platform
from grader.tables.table import Line, Table, id_key, is_garbled

NO_ROW = "none"  # as a gradebook_id, it says that the work belongs to nobody in the grade file


class Matches(Struct, frozen=True):
    """Holds the rows that were found for each submission, and the reason where none was."""

    rows: dict[str, list[Line]]  # by student; a group has several
    unmatched: dict[str, str]  # by student, the reason
    rivals: dict[int, str]  # by row number, a student whose work might belong in that row
    unplaced: list[str]  # the students whose work might belong in any row


def match(
    download: Download, platform: Platform, table: Table, layout: GradebookLayout, typed_ids: Mapping[str, str]
) -> Matches:
    """Finds the rows of the grade file that each submission's score belongs in.

    `platform` is the grade file's, which may differ from the download's. `typed_ids` holds the `gradebook_id` entries
    of marks.csv, which overrule any other match.
    """
    columns = [index_ids((line.cells[at] for line in layout.students), layout.students) for at in layout.ids]
    is_own = platform is download.platform or (platform.is_roster and download.platform.is_roster)
    found = platform.claims(download.submissions, table, layout) if is_own else None
    if found is None:
        found = _general_claims(download, platform if is_own else download.platform, table, layout, columns)
    if layout.keys:
        columns.append(index_ids(layout.keys, layout.students))
    claims = {}
    for student in (each.student for each in download.submissions):
        if student not in typed_ids:
            claims[student] = found.get(student, Claim([], "no row has its id"))
        elif id_key(typed_ids[student]) != NO_ROW:
            claims[student] = _typed_claim(typed_ids[student], columns)
    return _settle(claims)


def _general_claims(
    download: Download, platform: Platform, table: Table, layout: GradebookLayout, columns: Sequence[RowIndex]
) -> dict[str, Claim]:
    """Matches a download to a grade file that does not have the download's own ids in a known place."""
    submissions = download.submissions
    if members := {member: member for each in submissions for member in each.members}:
        found = by_id([members], columns, table)
        return {each.student: _team_claim(each.members, found) for each in submissions if each.members}
    kinds = [kind for each in dict.fromkeys((download.platform, platform)) for kind in each.id_kinds(submissions)]
    claims = by_id(kinds, columns, table)
    if claims or not download.platform.may_match_by_name:
        return claims
    if garbled := next((line for line in layout.students if is_garbled(name_in(line, layout))), None):
        raise table.error(garbled, "the name is not UTF-8, so it cannot be matched. Save the file as CSV UTF-8.")
    rows = (([line.cells[at] for at in layout.names], line) for line in layout.students)
    return by_name({each.student: each.name or each.student for each in submissions}, rows)


def _team_claim(members: Sequence[str], found: Mapping[str, Claim]) -> Claim:
    """Claims the row of each member of a team, with a problem unless they all have one."""
    rows = {line.number: line for member in members if member in found for line in found[member].rows}
    lost = [member for member in members if member not in found or found[member].problem]
    return Claim(list(rows.values()), f"no single row has the id of its member {lost[0]!r}" if lost else "")


def _typed_claim(typed: str, columns: Sequence[RowIndex]) -> Claim:
    """Claims a row for each id in a list like "s1;s2". Each must be the id of just one row."""
    rows: dict[int, Line] = {}
    for key in typed.split(";"):
        found = {line.number: line for column in columns for line in column.get(id_key(key), [])}
        if not found:
            return Claim([], f"no row has the id {key.strip()}")
        if len(found) > 1:
            numbers = " and ".join(map(str, sorted(found)))
            return Claim([], f"the id {key.strip()} fits rows {numbers}; use another id from its row, such as a login")
        rows |= found
    return Claim(list(rows.values()))


def _settle(claims: Mapping[str, Claim]) -> Matches:
    """Grants the claims that have no problem. Two claims to one row both fail, as either score could be wrong."""
    counts = Counter(line.number for claim in claims.values() if not claim.problem for line in claim.rows)
    matches = Matches({}, {}, {}, [])
    for student, claim in claims.items():
        contested = [line.number for line in claim.rows if counts[line.number] > 1]
        if claim.problem or contested:
            matches.unmatched[student] = claim.problem or f"another submission matches row {contested[0]} too"
            matches.rivals.update((line.number, student) for line in claim.rows)
        else:
            matches.rows[student] = claim.rows
        # Of two submissions with a claim to one row, one may belong anywhere.
        if claim.may_be_shared or contested or not claim.rows:
            matches.unplaced.append(student)
    return matches


def name_in(line: Line, layout: GradebookLayout) -> str:
    """Returns the student's name in a row, which may be spread over several columns."""
    return " ".join(line.cells[column].strip() for column in layout.names).strip()
