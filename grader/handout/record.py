"""Writes files again without losing anyone's work, by keeping a record of what was last written."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from grader.disk import write_files, write_whole


class Foreign(Exception):
    """A file that is in the way was not written by us, or has been changed since. The argument is its path."""


def recorded_paths(record: Path) -> set[str]:
    """Returns the paths that were last written."""
    return {line.partition(" ")[2] for line in _lines(record)}


def rewrite(folder: Path, files: Mapping[str, bytes], record: Path) -> None:
    """Writes files below a folder, and removes any that were written last time and are no longer wanted.

    It replaces or removes only what the record shows to be unchanged. Raises Foreign before it writes anything.
    """
    written = _lines(record)
    paths = (path for path in {*files, *recorded_paths(record)} if (folder / path).exists())
    present = {path: (folder / path).read_bytes() for path in paths}
    ours = {path for path, data in present.items() if _line(path, data) in written or data == files.get(path)}
    if foreign := sorted((present.keys() & files.keys()) - ours):
        raise Foreign(folder / foreign[0])
    record.parent.mkdir(parents=True, exist_ok=True)
    lines = {_line(path, data) for path, data in files.items()}
    write_whole(record, "\n".join(sorted(written | lines)).encode())  # so that an interrupted run can be redone
    for path in ours - files.keys():
        (folder / path).unlink()
    write_files(folder, files)
    write_whole(record, "\n".join(sorted(lines)).encode())


def _lines(record: Path) -> set[str]:
    return set(record.read_text("utf-8").splitlines()) if record.exists() else set()


def _line(path: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()} {path}"
