"""Runs `grader demo`, which grades sample submissions as a class."""

import os
import shlex
import subprocess
from pathlib import Path

from grader.course.layout import Assignment, bundled_root, open_course
from grader.model.text import printable
from grader.runs.options import BatchOptions, PublishOptions
from grader.runs.publish import RunOutcome
from grader.runs.run import run_batch


def run_demo(chosen: Assignment, out: Path, jobs: int | None, with_others: bool) -> RunOutcome:
    """Grades an assignment's samples, and says how to open them.

    If it is bundled and `with_others` is true, the other bundled assignments are graded too, each into a subfolder.
    """
    outcome = _grade_samples(chosen, out, jobs)
    lines, is_complete = [outcome.summary, "", f"Open this class in the browser:\n  {_command(out)}"], outcome.complete
    if with_others and chosen.root == bundled_root():
        course = open_course(chosen.root)
        for other in (course.assignment(name) for name in course.assignments() if name != chosen.name):
            is_complete &= _grade_samples(other, out / other.name, jobs).complete
            lines.append(f"Or one with written answers to mark:\n  {_command(out / other.name)}")
    return RunOutcome("\n".join(lines), is_complete)


def _grade_samples(assignment: Assignment, out: Path, jobs: int | None) -> RunOutcome:
    return run_batch(BatchOptions(assignment, assignment.samples, PublishOptions(out, "plain"), "preferred", jobs))


def _command(out: Path) -> str:
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join  # cmd.exe knows no single quotes
    return printable(join(["grader", "mark", str(out)]))
