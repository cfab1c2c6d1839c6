"""Defines the record of one student's work as a platform delivered it."""

from datetime import datetime

from msgspec import Struct

from grader.submission.entry import Entry


class HandIn(Struct, frozen=True):
    """Holds where one student's work lies, and what the platform says about it."""

    entry: Entry
    name: str = ""
    submitted: datetime | None = None  # without a zone where the platform states none
    late: bool = False  # the platform's flag
    labels: tuple[str, ...] = ()  # the download's names for this work, which a feedback upload must reuse
    notes: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()

    @property
    def student(self) -> str:
        return self.entry.student
