"""Defines the record of one student's work as a platform delivered it, and counts the days that it is late."""

import math
from datetime import datetime, timedelta
from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from grader.submission.entry import Entry

DAY = timedelta(days=1)


class TimeSource(Enum):
    """Says where the time of a student's latest attempt comes from. The values are stored, and shown in messages."""

    DOWNLOAD = "download"
    GRADE_FILE = "grade file"
    TABLE = "table of times"


class Attempt(Struct, frozen=True):
    """Holds one version of a student's work, and when it was handed in."""

    entry: Entry
    submitted: datetime | None  # without a zone where the platform states none
    label: str  # names it to a reader, as in "2026-03-02 09:15" or "commit 1a2b3c4"; may be empty for an only attempt


class HandIn(Struct, frozen=True):
    """Holds where one student's work lies, and what the platform says about it.

    `entry` and `submitted` are those of the latest attempt.
    """

    entry: Entry
    name: str = ""
    submitted: datetime | None = None  # without a zone where the platform states none
    late: bool = False  # the platform's flag
    labels: tuple[str, ...] = ()  # the download's names for this work, which a feedback upload must reuse
    notes: tuple[str, ...] = ()
    attention: tuple[str, ...] = ()
    attempts: tuple[Attempt, ...] = ()  # those with files, oldest first; if none has files, the last one alone
    due: datetime | None = None  # the student's own deadline on the platform, to the end of its minute; no zone
    section: str = ""
    login: str = ""  # an id that the download gives beside `student`, and that a grade file may share
    time_source: TimeSource = TimeSource.DOWNLOAD
    missing_from: str = ""  # the name of the table of times, if that leaves the work with no time
    commits_chosen_by: str = ""  # the deadline and grace by which a repository's earlier commits were chosen
    members: tuple[str, ...] = ()  # for a team's work, an id of each member that a grade file may share

    @property
    def student(self) -> str:
        return self.entry.student

    def at(self, submitted: datetime | None, source: TimeSource | None = None) -> "HandIn":
        """Returns the record with another time for the latest attempt and, if one is given, another source for it."""
        latest = [replace(attempt, submitted=submitted) for attempt in self.attempts[-1:]]
        attempts = (*self.attempts[:-1], *latest)
        return replace(self, submitted=submitted, attempts=attempts, time_source=source or self.time_source)

    def flagged(self, *reasons: str) -> "HandIn":
        """Returns the record with more reasons for a TA to look."""
        return replace(self, attention=(*self.attention, *reasons))


def started_days(past_deadline: timedelta, grace: timedelta) -> int:
    """Returns the number of started days in a delay, or 0 if it is within the grace."""
    return 0 if past_deadline <= grace else math.ceil(past_deadline / DAY)
