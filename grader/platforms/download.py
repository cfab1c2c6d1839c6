"""From a class folder or zip to one submission a student."""

from collections import defaultdict
from pathlib import Path

from grader.errors import UsageError
from grader.platforms.listing import open_download
from grader.platforms.submission import Submission
from grader.submission.entry import Entry, Part


def read_download(path: Path, out: Path) -> list[Submission]:
    root = open_download(path)
    items = root.children()
    if root.members is not None and len(items) == 1 and items[0].is_folder:
        items = items[0].children()
    parts: dict[str, list[Part]] = defaultdict(list)
    for item in items:
        if not item.name.startswith(".") and item.path != str(out.resolve()):
            parts[item.stem] += item.parts("" if item.is_folder else item.name)
    if not parts:
        raise UsageError(f"{path} holds no submissions.")
    return [Submission(Entry(student, tuple(found))) for student, found in parts.items()]
