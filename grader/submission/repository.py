"""Reads the commits and files in a student's git repository, as data.

Git is never run and the repository's configuration is never opened, so no hook, filter or alias can take effect.
Nothing outside the repository's own `.git` folder is read.
"""

import os
import stat
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timezone
from typing import Any

from msgspec import Struct

from grader.model.settings import MB

MAX_COMMITS = 5000
_MAX_OBJECT_BYTES = 200 * MB  # twice the size of the largest file that GitHub accepts


class UnreadableHistory(Exception):
    """The folder has no git history that can be read. The message says why, as a clause."""


class Commit(Struct, frozen=True):
    """Names one commit, with the time at which the committer's own clock says that it was made."""

    id: str
    time: datetime


class TreeEntry(Struct, frozen=True):
    """Names one file, folder or link in a commit."""

    name: str
    id: str
    is_folder: bool
    is_file: bool


class Repository:
    """Reads the objects of one repository. Each method raises UnreadableHistory if what it needs is damaged."""

    def __init__(self, objects: Any, references: Any) -> None:
        self._objects, self._references = objects, references

    def head(self) -> Commit:
        """Returns the commit that is checked out."""
        with _reading():
            return _commit(self._objects[self._references[b"HEAD"]])

    def history(self) -> tuple[list[Commit], bool]:
        """Returns the checked-out commit and then its ancestors, and whether these are all of them."""
        head = self.head().id.encode()
        commits: list[Commit] = []
        waiting, seen = deque([head]), {head}
        with _reading():
            while waiting and len(commits) < MAX_COMMITS:
                if (name := waiting.popleft()) in self._objects:  # a shallow clone lacks the older ones
                    found = self._objects[name]
                    commits.append(_commit(found))
                    waiting += [parent for parent in dict.fromkeys(found.parents) if parent not in seen]
                    seen.update(found.parents)
        return commits, len(commits) == len(seen)

    def listing(self, name: str) -> list[TreeEntry]:
        """Returns what is in a folder, or at the top of a commit, in order of name."""
        with _reading():
            found = self._objects[name.encode()]
            tree = self._objects[found.tree] if found.type_name == b"commit" else found
            entries = [
                TreeEntry(path.decode(errors="replace"), each.decode(), stat.S_ISDIR(mode), stat.S_ISREG(mode))
                for path, mode, each in tree.items()
            ]
        return sorted(entries, key=lambda entry: entry.name)

    def content(self, name: str) -> bytes:
        """Returns the bytes of a file."""
        with _reading():
            return bytes(self._objects[name.encode()].data)


@contextmanager
def open_repository(folder: str) -> Iterator[Repository]:
    """Gives the repository whose working folder this is. Raises UnreadableHistory if there is none to trust."""
    from dulwich.object_store import DiskObjectStore
    from dulwich.refs import DiskRefsContainer

    git = os.path.join(folder, ".git")
    if not os.path.lexists(git):
        raise UnreadableHistory("it has no .git folder")
    with _reading():
        leads_elsewhere = _leads_elsewhere(git)
    if leads_elsewhere:  # perhaps to the course's own history, or to a classmate's
        raise UnreadableHistory("its .git leads to files elsewhere. Clone it again")
    with closing(DiskObjectStore(os.path.join(git, "objects"), loose_object_size_limit=_MAX_OBJECT_BYTES)) as objects:
        yield Repository(objects, DiskRefsContainer(git))


def _leads_elsewhere(git: str) -> bool:
    """Says whether a `.git` borrows another's objects, or is or holds anything but plain files and folders."""
    if not stat.S_ISDIR(os.lstat(git).st_mode) or os.path.lexists(os.path.join(git, "objects", "info", "alternates")):
        return True
    for folder, subfolders, files in os.walk(git):
        if folder == git and "hooks" in subfolders:  # never read, and often links
            subfolders.remove("hooks")
        modes = (os.lstat(os.path.join(folder, name)).st_mode for name in (*subfolders, *files))
        if not all(stat.S_ISDIR(mode) or stat.S_ISREG(mode) for mode in modes):
            return True
    return False


@contextmanager
def _reading() -> Iterator[None]:
    """Turns any failure to read into UnreadableHistory."""
    try:
        yield
    except Exception:  # a damaged repository raises a dozen kinds
        raise UnreadableHistory("its .git is empty or damaged") from None


def _commit(found: Any) -> Commit:
    time = datetime.fromtimestamp(found.commit_time, timezone.utc)
    if not 1970 <= time.year < 3000:
        raise ValueError(time)
    return Commit(found.id.decode(), time)
