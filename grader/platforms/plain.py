"""Reads work that came from no platform: one file, folder or repository a student, and a typed roster."""

import re
from collections.abc import Iterator, Sequence

from grader.platforms.listing import DownloadItem
from grader.platforms.platform import GradebookLayout, Platform, ScoreColumn, Skipped, Upload, Wanted
from grader.tables.table import Table, header_key

IDS = (
    r"student|(student|user|net|canvas|login|university|matric\w*?|orgdefined|s|u|uni)?(id|number|no)|identifier"
    r"|(github)?username|user|login|github|e?mail(address)?"
)
_NAMES = "(full|student|first|last|given|family|sur)?name"
PERSON = f"{IDS}|{_NAMES}"
_SCORES = "score|grade|mark|points"


class PlainPlatform(Platform):
    """Takes each item's name as a student's id, and any table as a roster."""

    key = "plain"
    title = "plain"
    may_match_by_name = True
    is_roster = True

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted
    ) -> Iterator[Upload | Skipped]:
        return (Upload(item, item.stem, "" if item.is_folder else item.name) for item in items)

    def is_own_gradebook(self, table: Table) -> bool:
        return True

    def layout(self, table: Table) -> GradebookLayout:
        """Guesses the id and name columns from their headers. Any other column can take scores."""
        ids, names = id_columns(table), table.columns(_NAMES)
        kept = list(range(len(table.header.cells)))
        maximum_columns = table.columns("max(imum)?(score|points|grade|mark)?|pointspossible|outof")
        first = next(iter(table.lines), table.header)
        columns = [
            ScoreColumn(
                index, table.header.cells[index], first.cells[maximum_columns[0]] if maximum_columns else None, first
            )
            for index in kept
            if index not in ids + names + maximum_columns
        ]
        return GradebookLayout(table.lines, columns, kept, ids, names or table.columns("student"))


def id_columns(table: Table) -> list[int]:
    """Returns the columns whose headers name an id. A bare "No." or "Number" only counts the rows."""
    return [index for index in table.columns(IDS) if header_key(table.header.cells[index]) not in ("no", "number")]


def score_columns(layout: GradebookLayout) -> list[ScoreColumn]:
    """Returns the roster's columns that have a usual title for scores, such as "Grade"."""
    return [column for column in layout.columns if re.fullmatch(_SCORES, header_key(column.title))]
