"""Keeps a test suite's working folder and a student's alike, by sending the files that change.

The two never share a folder, where a link of the student's could lead the suite to a secret.
"""

import os
import shutil
from builtins import sorted  # a test may patch it
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import FileIO
from os import scandir  # a test may patch `os` and `open`


class SyncedFolder:
    """One of the two folders. A name is a path within it; that of a folder ends in a slash."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.known = dict(self.listing(""))

    def listing(self, inner: str) -> Iterator[tuple[str, object]]:
        for entry in sorted(scandir(f"{self.path}/{inner}"), key=lambda entry: entry.name):
            if entry.is_symlink() or entry.name in ("__pycache__", ".hypothesis") or not entry.name.isprintable():
                continue
            if entry.is_dir():
                yield f"{inner}{entry.name}/", None
                yield from self.listing(f"{inner}{entry.name}/")
            elif entry.is_file():
                status = entry.stat()
                # Two writes can fall within one tick of the file system's clock, so a small file's content counts.
                is_small = status.st_size < 2**14
                yield (
                    inner + entry.name,
                    self.read(inner + entry.name) if is_small else (status.st_mtime_ns, status.st_size),
                )

    def read(self, name: str) -> bytes:
        with suppress(OSError), FileIO(f"{self.path}/{name}") as file:
            return file.readall()
        return b""

    def changes(self) -> dict[str, bytes | None]:
        """Returns the files that have changed since the last time. One that has gone is None."""
        before, self.known = self.known, dict(self.listing(""))
        gone: dict[str, bytes | None] = dict.fromkeys(name for name in before if name not in self.known)
        return gone | {name: self.read(name) for name, state in self.known.items() if before.get(name, 0) != state}

    def apply(self, changes: Mapping[str, bytes | None]) -> None:
        """Makes the other folder's changes here. A name that leads outside is passed over."""
        for name, data in changes.items():
            with suppress(OSError, ValueError):
                path = os.path.realpath(f"{self.path}/{name}")
                if not path.startswith(self.path + os.sep):
                    continue
                if data is None:
                    remove = shutil.rmtree if name.endswith("/") else os.remove
                    remove(path)
                    continue
                os.makedirs(path if name.endswith("/") else os.path.dirname(path), exist_ok=True)
                if not name.endswith("/"):
                    with FileIO(path, "w") as file:
                        file.write(data)
        if changes:
            self.known = dict(self.listing(""))
