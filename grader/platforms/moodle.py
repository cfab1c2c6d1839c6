"""Supports Moodle: files or folders named by participant id, and the offline grading worksheet."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.model.text import printable
from grader.platforms.claims import Claim, by_group, by_id, index_ids
from grader.platforms.hand_in import HandIn, TimeSource
from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Upload, Wanted
from grader.platforms.worksheet import PARTICIPANT, Worksheet, find_worksheet
from grader.tables.table import Line, Table, header_key
from grader.tables.written_times import has_time, read_written_time

_NAME = re.compile(r"(?P<label>(?P<name>.*?)_(?P<id>\d*)_?assignsubmission)_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?")
_REMOVED = re.compile(r"amp;|[&<>\"'`:|\\/]")  # from a name in the download; some versions first write & as &amp;
_NO = ("no", "nein", "non", "não", "nee", "nej", "nei", "нет")  # in other languages, Moodle still skips a locked row
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
_REST_OF_MINUTE = timedelta(minutes=1, microseconds=-1)


class Moodle(Platform):
    """Reads files and folders named like `Ann Lee_4201_assignsubmission_file_hw.py`."""

    key = "moodle"
    title = "Moodle"
    shares_ids = False  # a participant id belongs to one assignment
    may_match_by_name = True
    times_in_grade_file = True
    takes_feedback = True
    takes_bonus = False  # it skips a grade above the maximum
    translates_headers = True

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted) -> Iterator[Upload]:
        for item in items:
            if found := _NAME.fullmatch(item.name):
                file = found["file"] or ("" if found["plugin"] == "file" else found["plugin"])
                yield Upload(item, found["id"] or found["name"], file, found["name"], label=found["label"])

    def is_own_gradebook(self, table: Table) -> bool:
        return find_worksheet(table) is not None

    def layout(self, table: Table) -> GradebookLayout:
        """Finds the worksheet's one grade column, and each row's participant id."""
        sheet = _worksheet(table)
        if table.column("scale") is not None:
            raise table.error(table.header, "the assignment is graded on a scale. Set its grade type to Point.")
        keys = []
        for line in table.lines:
            if not (participant := PARTICIPANT.fullmatch(line.cells[sheet.ids])):
                raise table.error(line, f"{line.cells[sheet.ids]!r} is not an identifier like 'Participant 4201'.")
            keys.append(participant["id"])
        first = table.lines[0]
        return GradebookLayout(
            students=table.lines,
            columns=[ScoreColumn(sheet.grade, table.header.cells[sheet.grade], first.cells[sheet.maximum], first)],
            kept=list(range(len(table.header.cells))),  # all are this assignment's
            ids=[sheet.ids, *_other_id_columns(table, sheet)],
            names=[] if sheet.name is None else [sheet.name],
            keys=keys,
            locked=frozenset(line.number for line in table.lines if header_key(_cell(line, sheet.changeable)) in _NO),
            handed_in=frozenset(line.number for line in table.lines if has_time(_cell(line, sheet.submitted))),
            comments=sheet.comments,
        )

    def claims(self, submissions: Sequence[HandIn], table: Table, layout: GradebookLayout) -> dict[str, Claim]:
        """Matches by participant id or, where the download's numbers are those of groups, by the group's name."""
        sheet = _worksheet(table)
        names = {each.student: each.name for each in submissions}
        ids = index_ids(layout.keys or (), layout.students)
        own = by_id([{student: student for student in names}], [ids], table)
        group = _group_column(table, sheet, submissions)
        if group is None:
            # In a translation, a column of groups can go unnoticed, and a group's id can equal a participant's.
            confirmed = any(_is_named(names[student], claim.rows[0], sheet) for student, claim in own.items())
            is_blind = len(names) > 1 and len(set(names.values())) == 1
            return own if sheet.is_english or confirmed or is_blind else {}
        claims = dict.fromkeys(names, Claim([], "no row has its group"))
        claims |= {student: claim for student, claim in own.items() if _is_member(names[student], claim.rows[0], group)}
        return claims | by_group(names, layout.students, group, _cleaned)

    def with_rows(self, submissions: Sequence[HandIn], table: Table, rows: Mapping[str, list[Line]]) -> list[HandIn]:
        """Adds the hand-in time, the student's own deadline, the late flag and the draft status."""
        sheet = _worksheet(table)
        if sheet.status is None and not sheet.is_english:
            group = _group_column(table, sheet, submissions)
            sheet = replace(sheet, status=_translated_status(table, sheet.grade if group is None else group))
        states = Counter(_state(lines[0], sheet) for lines in rows.values())
        usual = max(states, key=states.__getitem__, default="")
        return [
            _with_times(_with_status(each, rows[each.student][0], sheet, usual), rows[each.student], sheet)
            if each.student in rows
            else each
            for each in submissions
        ]

    def own_deadlines(self, table: Table) -> dict[int, datetime]:
        sheet = _worksheet(table)
        if sheet.status is None and not sheet.is_english:
            sheet = replace(sheet, status=_translated_status(table, sheet.grade))
        times = {line.number: read_written_time(_deadline_text(line, sheet)) for line in table.lines}
        return {number: time + _REST_OF_MINUTE for number, time in times.items() if time}

    def groups(self, submissions: Sequence[HandIn], table: Table) -> dict[int, str]:
        column = _group_column(table, _worksheet(table), submissions)
        return {line.number: name for line in table.lines if (name := _cell(line, column))}

    def comment_cell(self, comment: str) -> str:
        """Escapes a comment, since Moodle shows this cell as HTML. The result never starts as a formula does."""
        text = "<br>".join(html.escape(line, quote=False) for line in comment.strip().splitlines())
        return re.sub(r"^[=+@-]", lambda found: f"&#{ord(found[0])};", text)

    def feedback_name(self, submission: HandIn) -> str | None:
        return f"{submission.labels[0]}_file/feedback.html" if submission.labels else None


def _worksheet(table: Table) -> Worksheet:
    """Returns the columns of a table that is known to be a worksheet."""
    sheet = find_worksheet(table)
    assert sheet is not None
    return sheet


def _other_id_columns(table: Table, sheet: Worksheet) -> list[int]:
    """Returns the columns of ids that hold across assignments. E-mail addresses are known by their shape."""
    filled = {at: [cell for line in table.lines if (cell := _cell(line, at))] for at in range(sheet.grade)}
    addresses = [at for at, cells in filled.items() if cells and all(map(_EMAIL.fullmatch, cells))]
    return sorted({*table.columns("emailaddress|idnumber|username"), *addresses})


def _cell(line: Line, column: int | None) -> str:
    return "" if column is None else line.cells[column].strip()


def _cleaned(name: str) -> str:
    """Returns a name as Moodle writes it in a download."""
    return " ".join(_REMOVED.sub("", unicodedata.normalize("NFC", name)).replace("_", " ").split())


def _is_named(name: str, line: Line, sheet: Worksheet) -> bool:
    """Says whether a name in the download has the row's name or, under blind marking, its word for a participant."""
    word = _cell(line, sheet.ids).rstrip("0123456789")
    return any(each and each in _cleaned(name) for each in map(_cleaned, (_cell(line, sheet.name), word)))


def _is_member(name: str, line: Line, group: int) -> bool:
    """Says whether a name is like "Owls-Ann Lee" for the row's group, as each member's is before Moodle 4.1."""
    return _cleaned(name).startswith(_cleaned(f"{line.cells[group]}-"))


def _group_column(table: Table, sheet: Worksheet, submissions: Sequence[HandIn]) -> int | None:
    """Returns the column of groups, if there is one. In a translation it must explain most of the download's names."""
    if sheet.is_english:
        return next(iter(sheet.groups), None)
    for column in sheet.groups:
        groups = {_cleaned(line.cells[column]) for line in table.lines} - {""}
        starts = tuple(f"{group}-" for group in groups)
        names = [_cleaned(each.name) for each in submissions]
        if sum(name in groups or name.startswith(starts) for name in names) * 2 > len(names):
            return column
    return None


def _translated_status(table: Table, before: int) -> int:
    """Returns the status column: the last before the grade or group, unless a column of markers lies between."""
    cells = {at: [line.cells[at].strip() for line in table.lines] for at in (before - 1, before - 2) if at > 0}
    # A marker's name has no dash between spaces, and may be missing. A status that says more than the usual has one.
    return max(cells, key=lambda at: (any(" - " in cell for cell in cells[at]), all(cells[at])), default=before - 1)


def _state(line: Line, sheet: Worksheet) -> str:
    """Returns the first part of a status, which says whether the work was submitted."""
    return _cell(line, sheet.status).partition(" - ")[0]


def _with_status(submission: HandIn, line: Line, sheet: Worksheet, usual: str) -> HandIn:
    """Adds the late flag, and flags a draft. `usual` is the state of most submissions."""
    status = _cell(line, sheet.status).casefold()
    if sheet.is_english:
        submission = replace(submission, late=bool(re.search(r"\blate\b", status)))
        is_draft = "draft" in status or "reopened" in status
        return submission.flagged("Moodle has it as not yet submitted.") if is_draft else submission
    # Apart from an extension's date, only the length of a delay puts a number in a status.
    is_late = any(re.search(r"\d", part) and not has_time(part) for part in status.split(" - "))
    submission, state = replace(submission, late=is_late), _state(line, sheet)
    return submission if state == usual else submission.flagged(printable(f"Its status in Moodle is {state!r}."))


def _with_times(submission: HandIn, lines: Sequence[Line], sheet: Worksheet) -> HandIn:
    """Adds the hand-in time and the deadline. If a deadline cannot be read, the time is left out as well."""
    texts = {_deadline_text(line, sheet) for line in lines} - {"", "-"}
    deadlines = [time for text in texts if (time := read_written_time(text))]
    if len(deadlines) < len(texts):
        return submission.at(None, TimeSource.GRADE_FILE)
    if len(set(deadlines)) > 1:
        submission = submission.flagged("Its members have different deadlines in Moodle. The latest one counts.")
    submission = replace(submission, due=max(deadlines) + _REST_OF_MINUTE if deadlines else None)
    submitted = read_written_time(_cell(lines[0], sheet.submitted))
    return submission.at(submitted, TimeSource.GRADE_FILE)


def _deadline_text(line: Line, sheet: Worksheet) -> str:
    """Returns the text of a row's own deadline: an extension in its status, or else its due date."""
    parts = _cell(line, sheet.status).split(" - ")
    extensions = (part for part in parts if has_time(part) or "extension" in part.casefold())
    return next(extensions, _cell(line, sheet.due))
