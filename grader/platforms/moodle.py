"""Moodle: files or folders named by participant id, and the offline grading worksheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.platforms.hand_in import HandIn
from grader.platforms.listing import Item
from grader.platforms.platform import Column, Layout, Platform, Upload
from grader.tables.table import Line, Table, heading
from grader.tables.values import parse_time

_NAME = re.compile(r"(?P<label>(?P<name>.*?)_(?P<id>\d*)_?assignsubmission)_(?P<plugin>[a-z]+)(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"\s*(?:parti[^\W\d]+|deelnemer|teilnehmer\D*?)\s*(\d+)\s*", re.IGNORECASE)
# The first header, in English and in the translations that keep a Latin root.
IDENTIFIER = "identifi(er|ant|cador|cativo|catie|kator)"


class Moodle(Platform):
    title = "Moodle"
    shares_ids = False  # a participant id belongs to one assignment
    names_may_serve = True
    times_in_grade_file = True
    takes_feedback = True

    def uploads(self, folder: Item, items: Sequence[Item], assignment: str) -> Iterator[Upload]:
        for item in items:
            if found := _NAME.fullmatch(item.name):
                file = found["file"] or ("" if found["plugin"] == "file" else found["plugin"])
                yield Upload(item, found["id"] or found["name"], file, found["name"], label=found["label"])

    def exported(self, table: Table) -> bool:
        ids = table.column(IDENTIFIER)
        return ids is not None and any(_PARTICIPANT.fullmatch(line.cells[ids]) for line in table.lines)

    def layout(self, table: Table, column: str | None) -> Layout:
        ids, grade = table.column(IDENTIFIER) or 0, table.column("grade")
        if grade is None:
            grade = table.column(heading(column)) if column else None
        if grade is None:
            raise table.fault(table.header, "no column is called Grade. Name its translation with --column.")
        if table.column("scale") is not None:
            raise table.fault(table.header, "the assignment is graded on a scale. Set its grade type to Point.")
        most = table.column("maximumgrade") or min(grade + 1, len(table.header.cells) - 1)
        keys = []
        for line in table.lines:
            if not (participant := _PARTICIPANT.fullmatch(line.cells[ids])):
                raise table.fault(line, f"{line.cells[ids]!r} is not an identifier like 'Participant 4201'.")
            keys.append(participant[1])
        changeable, first = table.columns("gradecanbechanged"), table.lines[0]
        return Layout(
            students=table.lines,
            columns=[Column(grade, table.header.cells[grade], first.cells[most], first)],
            kept=list(range(len(table.header.cells))),  # all are this assignment's
            ids=[ids, *table.columns("emailaddress|idnumber|username")],
            names=table.columns("fullname"),
            keys=keys,
            locked=frozenset(
                line.number for line in table.lines for at in changeable if heading(line.cells[at]) == "no"
            ),
        )

    def groups(self, table: Table, layout: Layout) -> list[str] | None:
        group = table.column("group|groupe|grupo|gruppo|groep")
        return None if group is None else [line.cells[group] for line in layout.students]

    def with_row(self, submission: HandIn, table: Table, line: Line) -> HandIn:
        status, time = (table.column(name) for name in ("status", "lastmodifiedsubmission"))
        said = "" if status is None else line.cells[status].casefold()
        submission = replace(submission, late=bool(re.search(r"\blate\b", said)))
        if "draft" in said or "reopened" in said:
            submission = replace(submission, attention=(*submission.attention, "Moodle has it as not yet submitted."))
        # Under an extension granted in Moodle, the time says nothing about our due date: only the flag holds.
        if time is not None and "extension" not in said:
            with suppress(ValueError):
                return replace(submission, submitted=parse_time(line.cells[time]))
        return submission

    def feedback_name(self, submission: HandIn) -> str | None:
        return f"{submission.labels[0]}_file/feedback.html" if submission.labels else None
