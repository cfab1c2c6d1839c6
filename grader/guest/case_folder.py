"""Gives each case its own files in the working folder, sees what it writes there, and puts the folder back."""

import io
import os
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import suppress

from grader.guest import scratch
from grader.guest.imports import SOURCE
from grader.wire.encode import PastBudget

# A file's time moves in ticks, so a change within this long of its last one may not show.
_TICK_NANOSECONDS = 50_000_000
_FOLDER = (-1, 0)
Listing = dict[str, tuple[int, int]]  # each entry's size and time, by its path within the folder


class CaseFolder:
    """The working folder, for one round of cases. It remembers what the folder held at the start."""

    def __init__(self) -> None:
        _flush_open_files()
        self.top = os.getcwd()
        self.listed = self.listing()
        self.original = {name: self.read(name) for name, state in self.listed.items() if state != _FOLDER}
        self.recent = {name for name in self.original if self.listed[name][1] > time.time_ns() - _TICK_NANOSECONDS}
        self.placed: dict[str, bytes | None] = {}

    def listing(self, below: str = "") -> Listing:
        """Lists the folder, without the hidden files in which libraries keep their caches."""
        found: Listing = {}
        with os.scandir(os.path.join(self.top, below)) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):
                if entry.is_dir(follow_symlinks=False):
                    found |= {below + entry.name: _FOLDER} | self.listing(f"{below}{entry.name}/")
                else:
                    state = entry.stat(follow_symlinks=False)
                    found[below + entry.name] = state.st_size, state.st_mtime_ns
        return found

    def read(self, name: str) -> bytes:
        with open(os.path.join(self.top, name), "rb", buffering=0) as file:
            return file.readall()

    def put(self, name: str, data: bytes | None) -> None:
        """Writes a file, or removes whatever has its name."""
        path = os.path.join(self.top, name)
        if os.path.isdir(path):
            scratch.remove(path)
        if data is None:
            with suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(path)
            return
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(data)

    def begin(self, files: Mapping[str, bytes], absent: Collection[str]) -> None:
        """Lays out one case's files, and takes away those that must not be there yet."""
        self.placed = {name: None for name in absent if name in self.original} | dict(files)
        for name, data in self.placed.items():
            self.put(name, data)

    def end(self, byte_budget: float) -> dict[str, bytes | None]:
        """Puts the folder back. Returns the files that the case made, changed or, as None, deleted."""
        _flush_open_files()
        os.chdir(self.top)
        now = self.listing()
        moved = {name for name in now.keys() | self.listed.keys() if now.get(name) != self.listed.get(name)}
        changed: dict[str, bytes | None] = {}
        for name in sorted(moved | self.recent | self.placed.keys(), reverse=True):  # a folder after its files
            before, is_file = self.placed.get(name, self.original.get(name)), now.get(name, _FOLDER) != _FOLDER
            data = self.read(name) if is_file else None
            if data != before and byte_budget >= 0:
                changed[name] = data
                byte_budget -= len(data or b"")
            if name in self.original and data != self.original[name]:
                self.put(name, self.original[name])
                self.recent.add(name)
            elif name not in self.listed:
                self.put(name, None)
        if byte_budget < 0:
            raise PastBudget
        return dict(reversed(changed.items()))


def _flush_open_files() -> None:
    """Writes out the files that the student's top-level variables hold open, as Python would at its exit."""
    scopes = [scope for each in list(sys.modules.values()) if SOURCE in (scope := getattr(each, "__dict__", {}))]
    for value in [value for scope in scopes for value in scope.values()]:
        if isinstance(value, io.TextIOWrapper | io.BufferedWriter):
            with suppress(OSError, ValueError):
                value.flush()
