"""Works out whose score changed since their last result, and why."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.apply import typed_marks
from grader.model.result import Marking, Result
from grader.model.text import points
from grader.reports.scores import as_text, csv_bytes
from grader.reports.summary import SummarySection

CHANGES = "changes.csv"


class ScoreChange(Struct, frozen=True, order=True):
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
    changed = {
        "the submission": before.digests.submission != after.digests.submission,
        "the course": before.digests.course != after.digests.course,
        "the grader": before.digests.grader != after.digests.grader,
        "its marks": typed_marks(was)[:2] != typed_marks(now)[:2],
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


def record_changes(folder: Path, changes: Sequence[ScoreChange]) -> None:
    """Appends the changes to changes.csv, with the current time."""
    if changes:
        path, now = folder / CHANGES, datetime.now().astimezone().isoformat(timespec="seconds")
        earlier = path.read_bytes() if path.exists() else csv_bytes([("time", "student", "before", "after", "why")])
        rows = ((now, as_text(each.student), each.before, each.after, each.why) for each in sorted(changes))
        write_whole(path, earlier + csv_bytes(rows))


def summary_section(changes: Sequence[ScoreChange]) -> SummarySection:
    """Lists the changes for the summary."""
    lines = [
        f"{each.student}: {each.before or 'blank'} -> {each.after or 'blank'}, as {each.why}"
        for each in sorted(changes)
    ]
    return SummarySection("Scores that moved", lines, CHANGES)
