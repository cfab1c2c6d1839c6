"""Fills in a checked grade file, and lists every cell that is left alone."""

from __future__ import annotations

import html
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING

from msgspec import Struct

from grader.model.text import points, printable
from grader.platforms.matching import name_in
from grader.reports.scores import ScoreRow
from grader.reports.summary import SummarySection, label
from grader.tables.table import Line, header_key, id_key, is_garbled
from grader.tables.values import number_or_none

if TYPE_CHECKING:
    from grader.platforms.gradebook import Gradebook

# By row, the scores written for it that may be on the platform, oldest first. A row's comments have a key of their
# own, and are remembered by their checksums.
ScoreHistory = dict[str, tuple[float, ...]]
_EXCUSED = ("ex", "excused", "exempt", "exempted", "na")
_AWAITS_SCORE = ("needsgrading", "inprogress")
_NO_SCORE = ("", *_AWAITS_SCORE)  # as header keys, so "-" is among them


class Listed(Enum):
    """Gives the title under which a row is listed in the summary."""

    UNMATCHED = "Not in the gradebook; enter or correct its gradebook_id in marks.csv"
    STRAY = "Has a score from this folder, but no work matches the row now; correct it on the platform"
    NOT_DOWNLOADED = "Kept the cell: the grade file shows work that the download lacks; download again"
    KEPT = "Kept a score from elsewhere; --overwrite replaces it"
    LOWERED = "Lowers a score that this folder wrote earlier; if it was set back on purpose, enter an override"
    KEPT_COMMENT = "Kept a comment from elsewhere; --overwrite replaces it"
    CAPPED = "Capped at the column's points, as the platform takes no more"
    MAY_BE_CAPPED = "Above the column's points; the platform caps these unless the item may exceed them"
    BLANK = "Kept the cell: no score yet"
    EXCUSED = "Kept the cell: excused, not assigned or locked"
    ABSENT = "Kept the cell: no submission"
    NOT_ZEROED = "Not given 0, as they may have handed in"
    ZEROED = "Given 0: no submission"


class LoweredCell(Struct, frozen=True):
    """Describes a cell that gets less than this output folder last wrote in it, in the column's points."""

    who: str  # the row's student
    work: ScoreRow  # whose score the cell now gets
    before: float
    after: float


class FilledGradebook(Struct, frozen=True):
    """Holds a filled-in grade file, and what to remember and report about it."""

    data: bytes
    history: ScoreHistory
    remark: str  # a line for the summary
    sections: list[SummarySection]
    lowered: list[LoweredCell]


def fill(
    book: Gradebook,
    rows: Sequence[ScoreRow],
    history: ScoreHistory,
    overwrite: bool,
    zero_missing: bool = False,
    held: Mapping[int, str] | None = None,
) -> FilledGradebook:
    """Writes the scores into a copy of the grade file, scaled to the column's points, and comments where it takes them.

    A score or comment that is already there is replaced only if `history` shows that this output folder wrote it, or
    with `overwrite`. With `zero_missing`, an empty cell gets 0 if its student certainly handed in nothing. `held`
    gives, by row number, any reason from outside the grade file to wait with that.
    """
    by_line = {line.number: row for row in rows for line in book.matches.rows.get(row.student, ())}
    names, filler = {row.student: row.name for row in rows}, _Filler(book, history, overwrite, held or {})
    for student, why in sorted(book.matches.unmatched.items()):
        filler.listed[Listed.UNMATCHED].append(printable(f"{label(student, names.get(student, ''))}: {why}"))
    for line in book.layout.students:
        filler.fill_row(line, by_line.get(line.number), zero_missing)

    columns = sorted({*book.layout.kept, book.column.index})
    lines = (book.table.header, *book.table.lines)
    data = book.table.style.file(
        [filler.cells.get((line.number, at), line.cells[at]) for at in columns] for line in lines
    )
    count = sum(at == book.column.index for _, at in filler.cells)
    scale = f"scaled to {points(book.points)} points" if book.points else "not scaled, as the file gives no points"
    return FilledGradebook(
        data,
        filler.history,
        f"{book.file_name}: {count} filled in under {book.column.title!r}, {scale}.",
        [SummarySection(kind.value, filler.listed[kind]) for kind in Listed],
        filler.lowered,
    )


class _Filler:
    """Decides each row's new cells, and collects them with what to list and to remember."""

    def __init__(self, book: Gradebook, history: ScoreHistory, overwrite: bool, held: Mapping[int, str]) -> None:
        self.held = held
        self.lowered: list[LoweredCell] = []
        self.book, self.history, self.overwrite = book, dict(history), overwrite
        self.cells: dict[tuple[int, int], str] = {}  # by row number and column index
        self.listed: dict[Listed, list[str]] = defaultdict(list)
        self.decimal_mark = _decimal_mark(book)
        self.is_unicode = not any(is_garbled("".join(line.cells)) for line in (book.table.header, *book.table.lines))

    def fill_row(self, line: Line, row: ScoreRow | None, zero_missing: bool) -> None:
        cell = self.score_cell(line)
        if header_key(cell) in _EXCUSED or line.number in self.book.layout.locked:
            self.list_row(Listed.EXCUSED, line, cell or "locked")
        elif row is None:
            self.fill_row_without_work(line, zero_missing)
        elif row.score is None:
            self.list_row(Listed.BLANK, line)
        else:
            score, ours = self.scaled(line, row.score, row.max_score), self.history.get(self.key(line), ())
            if self.write_score(line, score):
                self.write_comment(line, row.marking.comment)
                if ours and score < ours[-1] and self.history[self.key(line)] != ours:
                    self.lowered.append(LoweredCell(self.who(line), row, ours[-1], score))

    def fill_row_without_work(self, line: Line, zero_missing: bool) -> None:
        """Lists a row that no submission matches, or gives it 0. A 0 of ours is what missing work earns anyway."""
        cell = self.score_cell(line)
        score = number_or_none(cell)
        shows_work = line.number in self.book.layout.handed_in or header_key(cell) in _AWAITS_SCORE
        if score and score in self.history.get(self.key(line), ()):
            self.list_row(Listed.STRAY, line, f"has {cell}")
        elif shows_work and line.number not in self.book.matches.rivals:
            self.list_row(Listed.NOT_DOWNLOADED, line)
        elif zero_missing and score is None:
            self.write_zero(line)
        else:
            self.list_row(Listed.ABSENT, line)

    def scaled(self, line: Line, score: float, max_score: float) -> float:
        """Returns a score in the column's points. A bonus is capped where the platform would refuse it."""
        maximum, platform = self.book.points, self.book.platform
        score = round(score * maximum / max_score if maximum and max_score else score, 2)
        if maximum and score > maximum and not platform.takes_bonus:
            self.list_row(Listed.CAPPED, line, f"earned {points(score)}")
            return int(round(maximum * 100, 6)) / 100  # rounding up would pass the maximum again
        if maximum and score > maximum and platform.may_cap_bonus:
            self.list_row(Listed.MAY_BE_CAPPED, line, points(score))
        return score

    def write_score(self, line: Line, score: float) -> bool:
        """Writes a score, unless the cell has one from elsewhere. Says whether the cell now has this score."""
        cell, key = self.score_cell(line), self.key(line)
        old, ours = number_or_none(cell), self.history.get(key, ())
        if old != score and not (header_key(cell) in _NO_SCORE or old in ours or self.overwrite):
            self.list_row(Listed.KEPT, line, f"has {cell}, and would get {points(score)}")
            return False
        if old is not None and old in ours and score < old:
            self.list_row(Listed.LOWERED, line, f"has {cell}, and gets {points(score)}")
        if old != score:
            self.cells[line.number, self.book.column.index] = f"{score:.2f}".replace(".", self.decimal_mark)
        self.remember(key, old, score)
        return True

    def write_zero(self, line: Line) -> None:
        """Writes 0 for a row with no submission and no score, unless there is any sign of work."""
        cell, matches = self.score_cell(line), self.book.matches
        if header_key(cell) or line.number in self.book.layout.handed_in:
            self.list_row(Listed.NOT_ZEROED, line, "the grade file shows work of theirs")
        elif any(self.history.get(self.key(line), ())):
            self.list_row(Listed.NOT_ZEROED, line, "an earlier run gave them a score")
        elif rival := matches.rivals.get(line.number) or next(iter(matches.unplaced), None):
            self.list_row(Listed.NOT_ZEROED, line, f"the work of {rival} could be theirs; enter its gradebook_id")
        elif line.number in self.held:
            self.list_row(Listed.NOT_ZEROED, line, self.held[line.number])
        else:
            self.write_score(line, 0.0)
            self.list_row(Listed.ZEROED, line)

    def write_comment(self, line: Line, comment: str) -> None:
        """Writes the TA's comment, or clears one that was withdrawn. A comment from elsewhere stays."""
        if (column := self.book.layout.comments) is None:
            return
        text, key = self.book.platform.comment_cell(comment), f"comment for {self.key(line)}"
        if not self.is_unicode:  # the file's encoding is unknown, but any of them has ASCII
            text = text.encode("ascii", "xmlcharrefreplace").decode()
        cell = line.cells[column].strip()
        old, new = _checksum(cell), _checksum(text)
        is_ours = old in self.history.get(key, ())
        if not text and not is_ours:
            return
        if cell and old != new and not is_ours and not self.overwrite:
            self.list_row(Listed.KEPT_COMMENT, line)
            return
        if old != new:
            self.cells[line.number, column] = text
        self.remember(key, old, new)

    def remember(self, key: str, old: float | None, new: float) -> None:
        """Notes which values of ours the platform may have, now that it shows `old` and is to be given `new`."""
        ours = self.history.get(key, ())
        if old == new:  # the platform has it already, so no earlier value of ours is still there
            self.history[key] = (new,) if old in ours else ours
        else:
            since = ours[ours.index(old) :] if old in ours else ours  # earlier ones have been replaced for good
            self.history[key] = (*(each for each in since if each != new), new)

    def list_row(self, kind: Listed, line: Line, detail: str = "") -> None:
        self.listed[kind].append(printable(f"{self.who(line)}: {detail}") if detail else self.who(line))

    def score_cell(self, line: Line) -> str:
        return line.cells[self.book.column.index].strip()

    def first_id(self, line: Line) -> str:
        return next((text for at in self.book.layout.ids if (text := line.cells[at].strip())), "")

    def who(self, line: Line) -> str:
        """Returns the row's student as the summary names them."""
        first_id, name = self.first_id(line), name_in(line, self.book.layout)
        return printable(label(first_id, name) if first_id else name)

    def key(self, line: Line) -> str:
        """Returns the row's key in the history."""
        return printable(id_key(self.first_id(line))) or self.who(line)


def _checksum(comment: str) -> float:
    """Returns a checksum of a comment's words, which stays the same when a platform rewrites its markup."""
    text = html.unescape(re.sub(r"<[^<>]*>", "", comment))
    return float(zlib.crc32("".join(text.split()).encode(errors="replace")))


def _decimal_mark(book: Gradebook) -> str:
    """Returns the decimal mark of the file's own scores. If it has none, semicolons suggest a decimal comma."""
    scores = (line.cells[column.index] for column in (book.column, *book.layout.columns) for line in book.table.lines)
    for cell in (book.column.points or "", *scores):
        if found := re.fullmatch(r"\s*[\d.,]*\d([.,])(\d\d?|\d{4,})\s*", cell):
            return found[1]
    return "," if book.table.style.delimiter == ";" else "."
