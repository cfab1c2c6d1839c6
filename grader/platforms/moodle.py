"""Supports Moodle: files or folders named by participant id, and the offline grading worksheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Upload
from grader.tables.table import Line, Table, header_key
from grader.tables.values import parse_time

_NAME = re.compile(r"(?P<label>(?P<name>.*?)_(?P<id>\d*)_?assignsubmission)_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"\s*(?:parti[^\W\d]+|deelnemer|teilnehmer\D*?)\s*(\d+)\s*", re.IGNORECASE)
# The first header, in English and in the translations that keep a Latin root.
IDENTIFIER = "identifi(er|ant|cador|cativo|catie|kator)"


class Moodle(Platform):
    """Reads files and folders named like `Ann Lee_4201_assignsubmission_file_hw.py`."""

    key = "moodle"
    title = "Moodle"
    shares_ids = False  # a participant id belongs to one assignment
    may_match_by_name = True
    times_in_grade_file = True
    takes_feedback = True

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], assignment: str) -> Iterator[Upload]:
        for item in items:
            if found := _NAME.fullmatch(item.name):
                file = found["file"] or ("" if found["plugin"] == "file" else found["plugin"])
                yield Upload(item, found["id"] or found["name"], file, found["name"], label=found["label"])

    def is_own_gradebook(self, table: Table) -> bool:
        ids = table.column(IDENTIFIER)
        return ids is not None and any(_PARTICIPANT.fullmatch(line.cells[ids]) for line in table.lines)

    def layout(self, table: Table, column: str | None) -> GradebookLayout:
        """Finds the worksheet's one grade column. In a translated worksheet, `column` must name it."""
        ids, grade = table.column(IDENTIFIER) or 0, table.column("grade")
        if grade is None:
            grade = table.column(header_key(column)) if column else None
        if grade is None:
            raise table.error(table.header, "no column is called Grade. Name its translation with --column.")
        if table.column("scale") is not None:
            raise table.error(table.header, "the assignment is graded on a scale. Set its grade type to Point.")
        maximum_column = table.column("maximumgrade") or min(grade + 1, len(table.header.cells) - 1)
        keys = []
        for line in table.lines:
            if not (participant := _PARTICIPANT.fullmatch(line.cells[ids])):
                raise table.error(line, f"{line.cells[ids]!r} is not an identifier like 'Participant 4201'.")
            keys.append(participant[1])
        changeable, first = table.columns("gradecanbechanged"), table.lines[0]
        return GradebookLayout(
            students=table.lines,
            columns=[ScoreColumn(grade, table.header.cells[grade], first.cells[maximum_column], first)],
            kept=list(range(len(table.header.cells))),  # all are this assignment's
            ids=[ids, *table.columns("emailaddress|idnumber|username")],
            names=table.columns("fullname"),
            keys=keys,
            locked=frozenset(
                line.number for line in table.lines for at in changeable if header_key(line.cells[at]) == "no"
            ),
        )

    def groups(self, table: Table, layout: GradebookLayout) -> list[str] | None:
        group = table.column("group|groupe|grupo|gruppo|groep")
        return None if group is None else [line.cells[group] for line in layout.students]

    def with_row(self, submission: HandIn, table: Table, line: Line) -> HandIn:
        """Adds the hand-in time, the late flag and the draft status from the worksheet."""
        status, time = (table.column(name) for name in ("status", "lastmodifiedsubmission"))
        status_text = "" if status is None else line.cells[status].casefold()
        submission = replace(submission, late=bool(re.search(r"\blate\b", status_text)))
        if "draft" in status_text or "reopened" in status_text:
            submission = replace(submission, attention=(*submission.attention, "Moodle has it as not yet submitted."))
        # Under an extension granted in Moodle, the time says nothing about our due date: only the flag holds.
        if time is not None and "extension" not in status_text:
            with suppress(ValueError):
                return submission.at(parse_time(line.cells[time]))
        return submission

    def feedback_name(self, submission: HandIn) -> str | None:
        return f"{submission.labels[0]}_file/feedback.html" if submission.labels else None
