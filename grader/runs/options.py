"""Defines the options of the commands that work on a whole class."""

from pathlib import Path

from msgspec import Struct

from grader.course.layout import Assignment
from grader.sandbox.opening import Mode


class PublishOptions(Struct, frozen=True):
    """Holds the options that `grader batch` and `grader publish` share. Most fields have their option's name."""

    out: Path
    platform: str | None = None
    gradebook: Path | None = None
    column: str | None = None
    overwrite: bool = False
    zero_missing: bool = False
    # Both as typed, by the option's name. "none" drops one that the output folder remembers.
    late_options: dict[str, str] = {}
    tables: dict[str, str] = {}


class BatchOptions(Struct, frozen=True):
    """Holds what `grader batch` was asked to do."""

    assignment: Assignment
    path: Path  # the download
    publishing: PublishOptions
    sandbox: Mode
    jobs: int | None = None
    cluster: str | None = None
    folder: str | None = None  # the assignment's folder in nbgrader's submitted/
    regrade: bool = False
