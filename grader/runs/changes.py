"""Works out whose score changed since their last result, and why."""

import csv
import io
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.apply import typed_marks
from grader.model.result import Marking, Result
from grader.model.text import points
from grader.platforms.filling import LoweredCell
from grader.reports.scores import as_text, csv_bytes
from grader.reports.summary import SummarySection, label
from grader.tables.values import number_or_none

CHANGES = "changes.csv"


class ScoreChange(Struct, frozen=True):
    """Describes a change in one student's score. The scores are text, which is empty for a blank score."""

    student: str
    before: str
    after: str
    why: str


def score_change(before: Result, after: Result) -> ScoreChange | None:
    """Compares two results of one student, and returns None if the score is the same."""
    if before.score == after.score:
        return None
    was, now = before.marking or Marking(), after.marking or Marking()
    worth = {question.name: question.max_score for question in before.questions}
    repriced = {each.name for each in after.questions if worth.get(each.name, each.max_score) != each.max_score}
    changed = {
        "the attempt that counts" if _is_another_attempt(before, after) else "the submission": (
            before.digests.submission != after.digests.submission
        ),
        "the course": before.digests.course != after.digests.course,
        "the grader": before.digests.grader != after.digests.grader,
        "its marks": _decided(was, repriced) != _decided(now, repriced),
        "its bonus": was.bonus != now.bonus,
        "the late penalty": was.penalty != now.penalty,
    }
    causes = [cause for cause, holds in changed.items() if holds]
    if before.fault or after.fault:
        why = "the grader failed " + ("this time" if after.fault else "last time")
    else:
        why = f"{' and '.join(causes)} changed" if causes else "it was graded again"
    scores = {question.name: question.score for question in before.questions}
    if moved := [each.name for each in after.questions if scores.get(each.name, each.score) != each.score]:
        why += f" ({', '.join(moved[:3])}{', ...' * (len(moved) > 3)})"
    return ScoreChange(after.student, points(before.score), points(after.score), why)


def _decided(marking: Marking, repriced: set[str]) -> tuple[dict[str, float | None], float | None]:
    """Returns the marks and the override. A mark is None if its question is `repriced`: worth other points now."""
    scores, override, _ = typed_marks(marking)
    return {name: None if name in repriced else score for name, score in scores.items()}, override


def _is_another_attempt(before: Result, after: Result) -> bool:
    """Says whether the work that counts now was already among the student's attempts."""
    return any(each.verdict and each.verdict.digests.submission == after.digests.submission for each in before.attempts)


class ChangeLog:
    """Appends each change to changes.csv as it happens, so that a run that is killed loses none."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / CHANGES
        self.changes: list[ScoreChange] = []  # of this run

    @cached_property
    def _last_moves(self) -> dict[str, list[str]]:
        """Returns each student's last recorded scores, before and after. It also makes the file ready for new rows."""
        data = self.path.read_bytes() if self.path.exists() else b""
        if not data.endswith(b"\n"):
            data += b"\n" if data else csv_bytes([("time", "student", "before", "after", "why")])
            write_whole(self.path, data)
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(data.decode(errors="replace"), newline=""))
            return {row[1]: row[2:4] for row in rows if len(row) >= 4}
        return {}

    def add(self, change: ScoreChange) -> None:
        """Records a change with the current time, unless a run that was killed just afterwards has recorded it."""
        self.changes.append(change)
        student, move = as_text(change.student), [change.before, change.after]
        if self._last_moves.get(student) != move:
            self._last_moves[student] = move
            now = datetime.now().astimezone().isoformat(timespec="seconds")
            with open(self.path, "ab") as file:
                file.write(csv_bytes([(now, student, *move, change.why)]))

    def add_lowered(self, cells: Sequence[LoweredCell], column_points: float | None) -> None:
        """Records each lowered cell of the grade file, unless the log has that fall already as a change of score."""
        for cell in cells:
            work = cell.work
            scale = column_points / work.max_score if column_points and work.max_score else 1
            move = self._last_moves.get(as_text(work.student), [])
            before = number_or_none(move[0]) if move[1:] == [points(work.score)] else None
            if before is None or abs(before * scale - cell.before) > 0.01 * max(scale, 1):
                score = f"{points(work.score)} out of {points(work.max_score)}"
                why = (
                    f"its cell in the grade file now stands for {score}, the score of {label(work.student, work.name)}"
                )
                self.add(ScoreChange(cell.who, points(cell.before), points(cell.after), why))

    def summary_section(self) -> SummarySection:
        """Lists this run's changes for the summary."""
        lines = [
            f"{each.student}: {each.before or 'blank'} -> {each.after or 'blank'}, as {each.why}"
            for each in sorted(self.changes, key=lambda each: each.student)
        ]
        return SummarySection("Scores that moved", lines, CHANGES)
