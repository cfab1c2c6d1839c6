"""Supports Blackboard: a flat zip named by user name and attempt time, and the Grade Center's offline file."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Upload
from grader.tables.table import Table

_NAME = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
_RECEIPT = re.compile(r"Name: *(?P<name>.*?) *\((?P<user>[^()]+)\)\s*$", re.MULTILINE)
_COLUMN = re.compile(r"(?P<title>.*?)\s*(?:\[(?P<about>[^\[]*)\])?\s*\|\d+\s*")
_POINTS = re.compile(r"Total Pts:\s*(\d[\d.,]*)", re.IGNORECASE)


class Blackboard(Platform):
    """Reads files named like `HW1_alee_attempt_2026-03-02-17-05-00_hw.py`, and each attempt's receipt."""

    key = "blackboard"
    title = "Blackboard"

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], assignment: str) -> Iterator[Upload]:
        """Yields each file with its user and attempt. A receipt gives the student's name, and is not graded."""
        named = [(item, found) for item in items if (found := _NAME.fullmatch(item.name))]
        # A title and a user name may both hold "_". A receipt says where they part; so does what all names share.
        title = os.path.commonprefix([found["head"] for _, found in named]).rpartition("_")[0]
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
        return bool(table.columns("username")) and any(map(_COLUMN.fullmatch, table.header.cells))

    def layout(self, table: Table, column: str | None) -> GradebookLayout:
        """Finds the score columns, whose headers are like `HW1 [Total Pts: 10 Score] |12345`."""
        columns, kept = [], []
        for index, cell in enumerate(table.header.cells):
            if not (found := _COLUMN.fullmatch(cell)):
                kept.append(index)
            elif not re.search("up to|letter|text|complete", found["about"] or "", re.IGNORECASE):  # totals, no scores
                points = _POINTS.search(found["about"] or "")
                maximum = "100" if "percentage" in (found["about"] or "").casefold() else points[1] if points else ""
                maximum = re.sub(r",(?=\d{3}\b)", "", maximum)  # as in 1,000
                columns.append(ScoreColumn(index, found["title"], maximum, table.header))
        user = table.columns("username")[0]
        ids, names = table.columns("username|studentid"), table.columns("firstname|lastname")
        return GradebookLayout(table.lines, columns, kept, ids, names, [line.cells[user] for line in table.lines])
