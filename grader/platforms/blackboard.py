"""Supports Blackboard: a flat zip named by user name and attempt time, and the Grade Center's offline file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Upload, Wanted
from grader.tables.table import Table

_NAME = re.compile(r"(?P<head>.+?_.+?)_(?P<word>[^_\d]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_RECEIPT = re.compile(r"[^:\uff1a\n]+[:\uff1a] *(?P<name>.*?) *\((?P<user>[^()]+)\)\s*$", re.MULTILINE)
_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<about>[^\[]*)\])?\s*\|\d+\s*")
_POINTS = re.compile(r"[:\uff1a]\D*(\d[\d.,]*)")
_PERCENTAGE = re.compile(r"p[eo]u?rcent|pro[czs]ent|百分|%", re.IGNORECASE)
_USER_COLUMN = 2  # after the last and the first name, in any language


class Blackboard(Platform):
    """Reads files named like `HW1_alee_attempt_2026-03-02-17-05-00_hw.py`, and each attempt's receipt."""

    key = "blackboard"
    title = "Blackboard"
    translates_headers = True

    def is_own_download(self, items: Sequence[DownloadItem]) -> bool:
        """Says whether the names share a title and one word before the time, which is "attempt" in English."""
        named = [found for item in items if (found := _NAME.fullmatch(item.name))]
        words = {found["word"] for found in named}
        return "attempt" in words or (len(words) == 1 and bool(_title(named)))

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted) -> Iterator[Upload]:
        """Yields each file with its user and attempt. A receipt gives the student's name, and is not graded."""
        named = [(item, found) for item in items if (found := _NAME.fullmatch(item.name))]
        # A title and a user name may both hold "_". A receipt says where they part; so does what all names share.
        title = _title([found for _, found in named])
        people = {}
        for item, found in named:
            receipt = None if found["file"] else _RECEIPT.match(item.read_start())
            if receipt and found["head"].endswith(f"_{receipt['user']}"):
                people[found["head"]] = receipt["user"], receipt["name"]
        for item, found in named:
            head = found["head"]
            user, name = people.get(head) or (head[len(title) + 1 :] if title else head.rpartition("_")[2], "")
            with suppress(ValueError):
                submitted = datetime.fromisoformat(f"{found['time'][:10]}T{found['time'][11:].replace('-', ':')}")
                yield Upload(item, user, found["file"], name, found["time"], submitted)

    def is_own_gradebook(self, table: Table) -> bool:
        scores = [index for index, cell in enumerate(table.header.cells) if _COLUMN.fullmatch(cell)]
        return bool(scores and (table.columns("username") or scores[0] > _USER_COLUMN))

    def layout(self, table: Table) -> GradebookLayout:
        """Finds the score columns, whose headers are like `HW1 [Total Pts: 10 Score] |12345`."""
        columns, kept = [], []
        for index, cell in enumerate(table.header.cells):
            if not (found := _COLUMN.fullmatch(cell)):
                kept.append(index)
            elif not re.search("up to|letter|text|complete", found["about"] or "", re.IGNORECASE):  # totals, no scores
                points = _POINTS.search(found["about"] or "")
                maximum = "100" if _PERCENTAGE.search(found["about"] or "") else points[1] if points else ""
                maximum = re.sub(r",(?=\d{3}\b)", "", maximum)  # as in 1,000
                columns.append(ScoreColumn(index, found["title"], maximum, table.header))
        user = next(iter(table.columns("username")), _USER_COLUMN)
        ids = sorted({user, *table.columns("studentid")})
        names = table.columns("firstname|lastname") or ([0, 1] if user == _USER_COLUMN else [])
        return GradebookLayout(table.lines, columns, kept, ids, names, [line.cells[user] for line in table.lines])


def _title(named: Sequence[re.Match[str]]) -> str:
    """Returns the assignment's title, as far as all the names share it."""
    return os.path.commonprefix([found["head"] for found in named]).rpartition("_")[0]
