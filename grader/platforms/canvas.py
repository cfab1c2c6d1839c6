"""Supports Canvas: a flat zip named by user and attachment id, and the gradebook export."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from grader.model.result import Result
from grader.platforms.claims import Claim
from grader.platforms.file_types import as_file, writable_type
from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Upload, Wanted
from grader.tables.table import Line, Table, header_key, id_key

_ATTACHMENT = r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_{_ATTACHMENT}")
_NAMED = re.compile(rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<user>[1-9]\d*)_{_ATTACHMENT}")
_ASSIGNMENT = re.compile(r"(.*)\(\d+\)\s*", re.DOTALL)
_IDS = "id|sisuserid|sisloginid|integrationid"
_NAMES = "student|lastname|firstname"


class Canvas(Platform):
    """Reads files named like `leeann_1001_71_hw.py`, where 1001 is the user's id and 71 the attachment's."""

    key = "canvas"
    title = "Canvas"
    takes_feedback = True
    shortens_names = True

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted) -> Iterator[Upload]:
        """Yields each file with its user's id, and flags a name in which the id had to be guessed."""
        named = [(item, readings) for item in items if (readings := _readings(item.name))]
        # One site's ids have much the same length, so the clear names show how to read the ambiguous ones.
        unambiguous = [_id_lengths(readings[0]) for _, readings in named if len(readings) == 1]
        usual = Counter(unambiguous).most_common(1)[0][0] if unambiguous else None
        for item, readings in named:
            found = min(readings, key=lambda reading: math.dist(_id_lengths(reading), usual) if usual else 0)
            doubt = ""
            if len(readings) > 1:
                doubt = f"{item.name} has several numbers; {found['user']} was taken as the id."
            label = item.name if found["attachment"] else ""
            file = found["file"] or found["typed"]
            name = item.name[: found.end("name")]
            yield Upload(item, found["user"], file, name, late=bool(found["late"]), label=label, attention=doubt)

    def is_own_gradebook(self, table: Table) -> bool:
        titled = table.columns("section|sisuserid") and any(map(_ASSIGNMENT.fullmatch, table.header.cells))
        return bool(table.columns("id") and (titled or _points_line(table)))

    def layout(self, table: Table) -> GradebookLayout:
        """Finds the score columns, whose headers are like `HW1 (12345)`, above a row of Points Possible."""
        ids, names = table.columns("id")[0], table.columns(_NAMES)
        points = _points_line(table)
        columns = []
        for index, cell in enumerate(table.header.cells):
            if not (titled := _ASSIGNMENT.fullmatch(cell)):
                continue
            if points is None:
                raise table.error(table.header, "the Points Possible row below it is gone. Export the gradebook again.")
            if header_key(points.cells[index]) != "readonly":
                columns.append(ScoreColumn(index, titled[1].strip(), points.cells[index], points))
        students = [line for line in table.lines if line is not points and line.cells[ids].strip()]
        kept = table.columns(f"{_NAMES}|{_IDS}|rootaccount|section")
        return GradebookLayout(
            students, columns, kept, table.columns(_IDS), names, [line.cells[ids] for line in students]
        )

    def claims(self, submissions: Sequence[HandIn], table: Table, layout: GradebookLayout) -> dict[str, Claim]:
        """Matches by id. Work that is not under the name of its row may be a group's, with one member's id."""
        claims = super().claims(submissions, table, layout) or {}
        known = set(map(id_key, layout.keys or ()))
        for each in submissions:
            claim = claims.get(each.student)
            if claim is None or _is_spelling_of(each.name, "".join(claim.rows[0].cells[at] for at in layout.names)):
                continue
            rivals = {found["user"] for label in each.labels for found in _readings(label)} & known - {each.student}
            problem = f"its file's name also has the id {min(rivals)}" if rivals else ""
            claims[each.student] = Claim(claim.rows, problem, may_be_shared=True)
        return claims

    def feedback_name(self, submission: HandIn) -> str | None:
        """Names the feedback after whichever of the student's files has the best type for reading it."""
        # Canvas shows the file under the name of the student's own, so it must be of that type.
        choices = []
        for label in submission.labels:
            found = next((each for each in _readings(label) if each["user"] == submission.student), None)
            if found and (kind := writable_type(found["file"])):
                choices.append((kind, label[: found.start("file")]))
        if not choices:
            return None
        (_, extension), prefix = min(choices)
        return f"{prefix}feedback{extension}"

    def feedback_file(self, name: str, result: Result, page: bytes) -> bytes:
        return as_file(name, result, page)


def _readings(name: str) -> list[re.Match[str]]:
    """Returns every way to read a file's name as Canvas's.

    There are several where three numbers are adjacent: the first may end a group's name, or the last begin the file's.
    """
    first = _ANONYMOUS.fullmatch(name) or _NAMED.fullmatch(name)
    readings = [first] if first else []
    while first and first["attachment"] and (first := _NAMED.fullmatch(name, first.end("user"))) and not first["name"]:
        readings.append(first)
    return readings


def _is_spelling_of(short: str, name: str) -> bool:
    """Says whether a name in the download, such as garcadev or garciadev, is how Canvas shortens "García, Dev"."""

    def letters(text: str, form: Literal["NFC", "NFD"]) -> str:
        return re.sub("[^a-z0-9]", "", unicodedata.normalize(form, text).lower())

    return letters(short, "NFC") in (letters(name, "NFC"), letters(name, "NFD"))


def _id_lengths(reading: re.Match[str]) -> tuple[int, int]:
    return len(reading["user"]), len(reading["attachment"] or "")


def _points_line(table: Table) -> Line | None:
    """Returns the Points Possible row, if the table has one."""
    return next((line for line in table.lines[:5] if "pointspossible" in map(header_key, line.cells)), None)
