"""Reads and writes the marking app's store: a folder with one small file for each action.

No file is ever changed, and no two have one name. So writers need no lock, and two copies of the folder are merged by
copying files either way. Each entry names those that it replaces; two that are not replaced, and differ, conflict.
"""

import os
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path

import msgspec

from grader.disk import write_durably
from grader.marking.entries import FORMAT, Action, Entry, Key, Kind, Version
from grader.model.errors import UsageError

STORE = "marking"
_decode = msgspec.json.Decoder(Action).decode


class _Header(msgspec.Struct):
    format: int


class MarkStore:
    """Holds the actions that have been read from an output folder. It is empty until `refresh` is called."""

    def __init__(self, out: Path, assignment: str) -> None:
        self.path, self.assignment = out / STORE, assignment
        self.actions: dict[str, Action] = {}
        self._names: set[str] = set()
        self._replaced: set[tuple[Key, str]] = set()
        self._current: dict[tuple[Kind, str], dict[str, list[Version]]] = defaultdict(dict)
        self._last_time = datetime.min.replace(tzinfo=timezone.utc)

    def refresh(self) -> int:
        """Reads the files that are new, and returns their number. Raises UsageError if one cannot be used."""
        names = set(os.listdir(self.path) if self.path.is_dir() else ()) - self._names
        new = sorted(name for name in names if not name.startswith("."))
        for name in new:
            if os.path.isdir(path := f"{self.path}/{name}"):
                raise UsageError(f"{path} is a folder. Move the files in it up into {self.path}, and remove it.")
            if name.endswith(".json"):
                self._add(self._read(path))
            self._names.add(name)
        return len(new)

    def save(self, entries: Iterable[Entry], by: str, browser: str = "", undoes: str = "") -> Action:
        """Writes entries as one action, which is on the disk when this returns. `refresh` then reads it."""
        action = Action(
            id=self.new_id(),
            assignment=self.assignment,
            by=by,
            time=datetime.now().astimezone().replace(microsecond=0),
            entries=tuple(entries),
            browser=browser,
            undoes=undoes,
        )
        write_durably(self.path / f"{action.id}.json", msgspec.json.encode(action) + b"\n")
        return action

    def new_id(self) -> str:
        """Returns an id that no copy of the folder has. It sorts after the last, however coarse the clock."""
        self._last_time = max(datetime.now(timezone.utc), self._last_time + timedelta(microseconds=1))
        return f"{self._last_time:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(4)}"

    def versions(self, key: Key) -> list[Version]:
        """Returns a key's entries that nothing has replaced, oldest first."""
        return self.of(key.kind, key.owner).get(key.subject, [])

    def of(self, kind: Kind, owner: str) -> Mapping[str, list[Version]]:
        """Returns `versions` for each subject of one owner."""
        return self._current.get((kind, owner), {})

    def owners(self, kind: Kind) -> list[str]:
        """Returns the owners that have an entry of this kind."""
        return [owner for each, owner in self._current if each == kind]

    def _add(self, action: Action) -> None:
        if action.id in self.actions:  # a copy of the file, under another name
            return
        self.actions[action.id] = action
        for entry in action.entries:
            key = entry.key
            self._replaced.update((key, old) for old in entry.replaces)
            versions = [*self.versions(key), Version(entry, action)]
            kept = (each for each in versions if (key, each.action.id) not in self._replaced)
            self._current[key.kind, key.owner][key.subject] = sorted(kept, key=lambda each: each.action.id)

    def _read(self, path: str) -> Action:
        with open(path, "rb", buffering=0) as file:
            data = file.read()
        try:
            if msgspec.json.decode(data, type=_Header).format > FORMAT:
                raise UsageError(f"{path} was written by a later release of the grader. Use that release.")
            action = _decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UsageError(f"{path} is damaged ({error}). Copy it again, or remove it to drop its marks.") from None
        if action.assignment != self.assignment:
            raise UsageError(f"{path} holds marks for {action.assignment!r}, not {self.assignment!r}. Remove it.")
        return action


def differing(versions: list[Version]) -> list[Version]:
    """Returns the newest version with each value. If there are several, they conflict."""
    return versions if len(versions) < 2 else list({each.entry.value: each for each in versions}.values())
