"""Reads the files of a source, and tells which of them may hold a secret."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from grader.importing.draft import Draft, Note
from grader.model.settings import MB

MAX_FILE_MB = 100
_LITTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini", "node_modules")
_MARKER = re.compile(rb"BEGIN (?:SOLUTION|HIDDEN TESTS|MARK SCHEME|QUESTION)|# ?SOLUTION\b")
_SECRET_NAME = re.compile(r"solution|answer|hidden|secret|private|expected|rubric|(?<![a-z])(?:sol|soln|key)s?\b", re.I)
_TELLING_LENGTH = 12  # a shorter line of a solution could be anywhere by chance


def list_files(folder: Path, course: Path) -> list[str]:
    """Lists the files and linked folders below a folder, less tools' litter and the course that is being written."""
    found = []
    halves = {course.resolve() / "exercises", course.resolve() / "reference"}
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = [
            name
            for name in folders
            if (name == ".meta" or _is_wanted(name))  # where Exercism keeps a solution
            and not (here / name / "pyvenv.cfg").exists()
            and not ((here / name).resolve() in halves and (course / "reference" / "course.toml").exists())
        ]
        found += [here / name for name in names if _is_wanted(name) and (here / name).is_file()]
        found += [here / name for name in folders if (here / name).is_symlink()]
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _is_wanted(name: str) -> bool:
    return not name.startswith(".") and not name.endswith(("~", ".pyc")) and name not in _LITTER


def read_files(folder: Path, paths: Iterable[str], draft: Draft) -> dict[str, bytes]:
    """Reads some listed files, and notes those that it cannot take."""
    files = {}
    for path in paths:
        if (folder / path).is_dir():
            draft.note(path, Note.LINKED_FOLDER)
        elif (folder / path).stat().st_size > MAX_FILE_MB * MB:
            draft.note(path, Note.LARGE_FILE, limit=MAX_FILE_MB)
        else:
            files[path] = (folder / path).read_bytes()
    return files


def is_named_in(path: str, text: str) -> bool:
    """Says whether some text names a file, or imports it."""
    file = PurePosixPath(path)
    if file.suffix == ".py" and re.search(
        rf"\b(?:import|from) +{re.escape(file.parts[0].removesuffix('.py'))}\b", text
    ):
        return True
    return any(
        re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", text)
        for name in (file.name, file.name.replace(" ", "%20"))
    )


class Secrets:
    """Knows the lines that are in solutions or hidden tests, and not in anything that students are shown."""

    def __init__(self, secret: Collection[bytes], public: Collection[bytes]) -> None:
        self.shown = b"\n".join(public).decode(errors="replace")
        lines = _lines(b"\n".join(secret)) - _lines(b"\n".join(public))
        self.lines = {
            line
            for line in lines
            if len(line) >= _TELLING_LENGTH and not line.startswith((b"import ", b"from ", b"#", b"if __name__"))
        }

    def may_be_in(self, path: str, data: bytes) -> bool:
        """Says whether a file has a solution's marker or lines, or a telling name that students are not given."""
        if _MARKER.search(data) or (_SECRET_NAME.search(path) and not is_named_in(path, self.shown)):
            return True
        is_given_module = path.endswith(".py") and is_named_in(path, self.shown)  # which may share a line by chance
        return not is_given_module and not self.lines.isdisjoint(_lines(data))


def _lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.splitlines()}
