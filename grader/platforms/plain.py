"""No platform: one file, folder or repository a student, and a roster that someone typed."""

import re
from collections.abc import Iterator, Sequence

from grader.platforms.listing import Item
from grader.platforms.platform import Column, Layout, Platform, Upload
from grader.tables.table import Table, heading

_IDS = (
    r"student|(student|user|net|canvas|login|university|matric\w*?|orgdefined|s|u|uni)?(id|number|no)|identifier"
    r"|(github)?username|user|login|github|e?mail(address)?"
)
_NAMES = "(full|student|first|last|given|family|sur)?name"
PERSON = f"{_IDS}|{_NAMES}"
_SCORES = "score|grade|mark|points"


class Plain(Platform):
    title = "plain"
    names_may_serve = True

    def uploads(self, folder: Item, items: Sequence[Item], assignment: str) -> Iterator[Upload]:
        return (Upload(item, item.stem, "" if item.is_folder else item.name) for item in items)

    def exported(self, table: Table) -> bool:
        return True

    def layout(self, table: Table, column: str | None) -> Layout:
        # A bare "No." or "Number" counts the rows.
        ids = [index for index in table.columns(_IDS) if heading(table.header.cells[index]) not in ("no", "number")]
        names = table.columns(_NAMES)
        kept = list(range(len(table.header.cells)))
        most = table.columns("max(imum)?(score|points|grade|mark)?|pointspossible|outof")
        first = next(iter(table.lines), table.header)
        columns = [
            Column(index, table.header.cells[index], first.cells[most[0]] if most else None, first)
            for index in kept
            if index not in ids + names + most
        ]
        return Layout(table.lines, columns, kept, ids, names or table.columns("student"))


def score_columns(layout: Layout) -> list[Column]:
    return [column for column in layout.columns if re.fullmatch(_SCORES, heading(column.title))]
