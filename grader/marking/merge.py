"""Merges the marking app's entries into the rows of marks.csv. Where two disagree, neither counts."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from grader.marking.columns import title_of
from grader.marking.entries import AnswerMark, Entry, Key, RubricItem, Seen, Version
from grader.marking.findings import ReviewCode
from grader.marking.lateness import LateRule
from grader.marking.marks import NO_MARKS, Marks, MarkSheet, column_parsers
from grader.marking.store import MarkStore, differing
from grader.model.findings import Finding
from grader.model.result import Remarks, RubricLine
from grader.model.text import listed


class Merger:
    """Works out students' decisions from the store and marks.csv. `max_points` gives each question's points."""

    def __init__(self, store: MarkStore, max_points: Mapping[str, float], rule: LateRule) -> None:
        self.store, self.max_points, self.parsers = store, max_points, column_parsers(max_points, rule)

    def sheet(self, table: MarkSheet, students: Collection[str]) -> MarkSheet:
        """Returns the sheet that was read from marks.csv, with the app's entries."""
        if not self.store.actions:
            return table
        rows = {student: self.row(student, table.row(student)) for student in students}
        replaced = [
            f"{student}: {title}, which a TA replaced in the marking app"
            for student, typed in table.marks.items()
            for title in _replaced(typed, rows[student])
        ]
        marks = {student: row for student, row in rows.items() if row != NO_MARKS}
        return replace(table, marks=marks, unused=[*table.unused, *replaced])

    def row(self, student: str, typed: Marks) -> Marks:
        """Returns a student's row of marks.csv, with the app's entries."""
        scores, remarks, seen = dict(typed.scores), dict[str, Remarks](), dict[str, Seen]()
        columns: dict[str, Any] = {}
        hinted: dict[str, tuple[Seen, str]] = {}
        conflicts: list[Finding] = []
        for question, versions in self.store.of("mark", student).items():
            if question not in self.max_points:
                continue
            entry = versions[-1].entry
            if conflict := self._conflict(versions, typed) or self._disputed_item(entry):
                conflicts.append(conflict)
                scores.pop(question, None)
            elif isinstance(entry.value, AnswerMark):
                if entry.value.items or entry.value.whole_comment:
                    remarks[question] = Remarks(self.lines(question, entry.value), entry.value.whole_comment)
                if entry.value.group:
                    hinted[question] = entry.seen, entry.value.own_comment
                if (score := self.score(entry)) is not None:
                    out_of = self.max_points[question] if _is_full_marks(entry) else entry.seen.out_of
                    scores[question], seen[title_of(question)] = score, replace(entry.seen, out_of=out_of)
        for column, versions in self.store.of("column", student).items():
            entry = versions[-1].entry
            try:
                if conflict := self._conflict(versions, typed):
                    conflicts.append(conflict)
                    columns[column] = getattr(NO_MARKS, column)
                elif entry.value is not None:
                    columns[column], seen[column] = self.parsers[column](str(entry.value)), entry.seen
            except ValueError as error:  # as when the deadline has moved past an extension
                conflicts.append(ReviewCode.UNUSABLE_ENTRY.found(column=column, reason=str(error)))
        if "comment" in columns:
            columns["comment"] = "\n".join(dict.fromkeys(filter(None, [typed.comment, columns["comment"]])))
        settled = self.store.of("settled", student)
        keys = tuple(sorted(key for key, versions in settled.items() if all(each.entry.value for each in versions)))
        row = replace(typed, scores=scores, remarks=remarks, seen=seen, hinted=hinted, settled=keys, **columns)
        if row.bonus and row.override is not None:
            conflicts.append(ReviewCode.BONUS_AND_OVERRIDE.found())
        return replace(row, conflicts=tuple(sorted(conflicts, key=str))) if conflicts else row

    def score(self, entry: Entry, lines: Sequence[RubricLine] | None = None) -> float | None:
        """Returns the score that an entry gives its answer, or None if it gives none. `lines` replace its items."""
        mark, question = entry.value, entry.key.subject
        if not isinstance(mark, AnswerMark) or not mark.gives_score:
            return None
        if _is_full_marks(entry):
            return self.max_points[question]
        lines = self.lines(question, mark) if lines is None else lines
        total = entry.seen.automatic + sum(line.points for line in lines) + (mark.adjustment or 0)
        return round(min(max(total, 0.0), self.max_points[question]), 6)

    def lines(self, question: str, mark: AnswerMark) -> tuple[RubricLine, ...]:
        """Returns the wording and the points that a mark's rubric items have now."""
        rubric = self.store.of("item", question)
        items = (rubric[each][-1].entry.value for each in mark.items if rubric.get(each))
        return tuple(RubricLine(item.text, item.points) for item in items if isinstance(item, RubricItem))

    def disagrees_with_table(self, entry: Entry, typed: Marks) -> bool:
        """Says whether marks.csv has another value than the entry, which the TA who made the entry did not see."""
        other = table_value(entry.key, typed)
        if other is None or entry.value is None or str(other) == entry.seen.in_table:
            return False
        own = self.score(entry) if entry.key.kind == "mark" else self.parsers[entry.key.subject](str(entry.value))
        return own is not None and own != other

    def _conflict(self, versions: list[Version], typed: Marks) -> Finding | None:
        sides = [each.action.by for each in differing(versions)]
        sides += ["marks.csv"] * any(self.disagrees_with_table(each.entry, typed) for each in differing(versions))
        if len(sides) < 2:
            return None
        return ReviewCode.CONFLICT.found(name=versions[0].entry.key.subject, sides=listed(sorted(set(sides))))

    def _disputed_item(self, entry: Entry) -> Finding | None:
        question = entry.key.subject
        for item in entry.value.items if isinstance(entry.value, AnswerMark) else ():
            versions = self.store.of("item", question).get(item)
            if not versions:
                return ReviewCode.ITEM_MISSING.found(name=question)
            if len(differing(versions)) > 1:
                return ReviewCode.ITEM_CONFLICT.found(name=question)
        return None

    def unused(self, students: Collection[str]) -> Iterator[str]:
        """Yields a line for each student or question that has entries, and is no longer in the class or the course."""
        gone = set[str]()
        for student in sorted({*self.store.owners("mark"), *self.store.owners("column")}):
            marks, columns = self.store.of("mark", student), self.store.of("column", student)
            gone.update(name for name in marks if name not in self.max_points and marks[name][-1].entry.value)
            if student not in students and any(each[-1].entry.value for each in (*marks.values(), *columns.values())):
                yield f"{student} has no submission"
        yield from (f"{name} is no longer a question" for name in sorted(gone))


def _is_full_marks(entry: Entry) -> bool:
    """Says whether a mark gave all the points that there were. One with rubric items follows those instead."""
    mark, seen = entry.value, entry.seen
    if not isinstance(mark, AnswerMark) or mark.items or mark.adjustment is None or not seen.out_of:
        return False
    return round(seen.automatic + mark.adjustment - seen.out_of, 5) >= 0


def table_value(key: Key, typed: Marks) -> object:
    """Returns what a row of marks.csv has for a key, or None. Comments never compete: the student gets both."""
    if key.kind == "mark":
        return typed.scores.get(key.subject)
    if key.kind != "column" or key.subject == "comment":
        return None
    value = getattr(typed, key.subject)
    return None if value == getattr(NO_MARKS, key.subject) else value


def _replaced(typed: Marks, row: Marks) -> Iterator[str]:
    """Yields the columns in which an entry of the app has taken the place of another in marks.csv."""
    for name, score in typed.scores.items():
        if row.scores.get(name, score) != score:
            yield name
    for column in ("override", "bonus", "days_late", "extension"):
        if column in row.seen and table_value(Key("column", "", column), typed) not in (None, getattr(row, column)):
            yield column
