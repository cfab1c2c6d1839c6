"""Whose score moved since their last result, and why."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from grader.disk import write_whole
from grader.marking.apply import entries
from grader.model.result import Marking, Result
from grader.model.text import points
from grader.reports.scores import as_text, csv_bytes
from grader.reports.summary import Listing

CHANGES = "changes.csv"


class Move(Struct, frozen=True, order=True):
    student: str
    before: str
    after: str
    why: str


def move(before: Result, after: Result) -> Move | None:
    if before.score == after.score:
        return None
    was, now = before.marking or Marking(), after.marking or Marking()
    changed = {
        "the submission": before.digests.submission != after.digests.submission,
        "the course": before.digests.course != after.digests.course,
        "the grader": before.digests.grader != after.digests.grader,
        "its marks": entries(was)[:2] != entries(now)[:2],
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
    return Move(after.student, points(before.score), points(after.score), why)


def log_moves(folder: Path, moves: Sequence[Move]) -> None:
    if moves:
        path, now = folder / CHANGES, datetime.now().astimezone().isoformat(timespec="seconds")
        earlier = path.read_bytes() if path.exists() else csv_bytes([("time", "student", "before", "after", "why")])
        rows = ((now, as_text(each.student), each.before, each.after, each.why) for each in sorted(moves))
        write_whole(path, earlier + csv_bytes(rows))


def listing(moves: Sequence[Move]) -> Listing:
    lines = [
        f"{each.student}: {each.before or 'blank'} -> {each.after or 'blank'}, as {each.why}" for each in sorted(moves)
    ]
    return Listing("Scores that moved", lines, CHANGES)
