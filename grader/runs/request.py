"""What a class run is asked to do."""

from pathlib import Path

from msgspec import Struct

from grader.course.layout import Assignment
from grader.sandbox.choose import Mode


class Request(Struct, frozen=True):
    assignment: Assignment
    path: Path
    out: Path
    sandbox: Mode
    jobs: int | None = None
    cluster: str | None = None
    platform: str | None = None
    folder: str | None = None
    gradebook: Path | None = None
    column: str | None = None
    overwrite: bool = False
    late_options: dict[str, str] = {}  # as typed; "none" drops one that the output folder remembers
