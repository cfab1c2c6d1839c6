"""Supports Brightspace: files or folders named by student and time, and the grades export. They may share no id."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Skipped, Upload, Wanted
from grader.tables.table import Table
from grader.tables.values import parse_time

_FIELD = r"(?:(?!- ).)*"  # some sites leave out the space before a dash
_TIME = rf"(?={_FIELD}\d[^\d-]+\d){_FIELD}\b20\d\d\b{_FIELD}?"  # a year, and at least one more number
_NAME = re.compile(rf"(?P<label>(?P<user>\d+)-\d+ - (?P<who>.+?) ?- (?P<time>{_TIME}))(?: - (?P<file>.+))?")
_LOGIN = re.compile(r"\S*\d\S*")
_CLOCK = re.compile(r"(?<=\s)(\d\d?)[_:]?(\d\d)(?=\s*([AP]M)?$)", re.IGNORECASE)  # 915 AM is 9:15
_COLUMN = re.compile(r"(?P<title>.*?)\s*Points Grade\s*(?:<(?P<about>.*)>)?\s*", re.IGNORECASE)
_POINTS = re.compile(r"Max\W*Points\W*(\d[\d.,]*)", re.IGNORECASE)
_IDS = "orgdefinedid|username|email"
_NAMES = "firstname|lastname"


class Brightspace(Platform):
    """Reads files named like `123-456 - Ann Lee - Mar 2, 2026 915 AM - hw.py`."""

    key = "brightspace"
    title = "Brightspace"
    shares_ids = False
    may_match_by_name = True
    takes_feedback = True
    may_cap_bonus = True

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted
    ) -> Iterator[Upload | Skipped]:
        """Yields each file or folder with its student and time, and skips the download's index page."""
        for item in items:
            if item.name == "index.html":
                yield Skipped(item, "Brightspace's list of the files")
            elif (found := _NAME.fullmatch(item.name)) and (found["file"] or item.is_folder):
                label = found["label"] + (" - " if found["file"] else "/")
                time, (name, login) = found["time"], _name_and_login(found["who"])
                yield Upload(
                    item, found["user"], found["file"] or "", name, time, _time(time), label=label, login=login
                )

    def is_own_gradebook(self, table: Table) -> bool:
        return bool(table.columns("orgdefinedid|username") and table.columns("endoflineindicator|.*pointsgrade.*"))

    def layout(self, table: Table) -> GradebookLayout:
        """Finds the score columns, whose headers are like `HW1 Points Grade <Numeric MaxPoints:10>`."""
        columns = []
        for index, cell in enumerate(table.header.cells):
            if found := _COLUMN.fullmatch(cell):
                points = _POINTS.search(found["about"] or "")
                columns.append(ScoreColumn(index, found["title"], points[1] if points else None, table.header))
        kept = table.columns(f"{_IDS}|{_NAMES}|endoflineindicator")
        return GradebookLayout(table.lines, columns, kept, table.columns(_IDS), table.columns(_NAMES))

    def feedback_name(self, submission: HandIn) -> str | None:
        return f"{submission.labels[0]}feedback.html" if submission.labels else None


def _name_and_login(who: str) -> tuple[str, str]:
    """Parts the student's name from the id that some sites write beside it, as in "N0123456 - Ann Lee"."""
    fields = who.split(" - ")
    logins = [field for field in fields if _LOGIN.fullmatch(field)]
    if len(logins) != 1:
        return who, ""
    return " - ".join(field for field in fields if field != logins[0]), logins[0]


def _time(text: str) -> datetime | None:
    """Parses the time in a file's name, or returns None if it cannot be read."""
    try:
        return parse_time(_CLOCK.sub(r"\1:\2", text))
    except ValueError:
        return None
