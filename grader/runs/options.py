"""Defines the options of a class run."""

from pathlib import Path

from msgspec import Struct

from grader.course.layout import Assignment
from grader.sandbox.opening import Mode


class BatchOptions(Struct, frozen=True):
    """Holds what `grader batch` was asked to do. Most fields are the command's options of the same name."""

    assignment: Assignment
    path: Path  # the download
    out: Path
    sandbox: Mode
    jobs: int | None = None
    cluster: str | None = None
    platform: str | None = None
    folder: str | None = None  # the assignment's folder in nbgrader's submitted/
    gradebook: Path | None = None
    column: str | None = None
    overwrite: bool = False
    late_options: dict[str, str] = {}  # as typed; "none" drops one that the output folder remembers
