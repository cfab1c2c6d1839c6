"""The output folder. At every moment, whatever it shows as current is whole and current."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from grader.disk import write_whole
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.runs.names import file_stems
from grader.runs.state import STATE, State, read_state

CLASS_FILES = ("scores.csv", "report.html", "feedback.zip")
_KINDS = ("earlier", "results")
_decode = msgspec.json.Decoder(Result).decode


class OutputFolder:
    def __init__(self, root: Path, state: State, students: Collection[str]) -> None:
        self.root = root
        self.state = state
        self.stems = file_stems(students)
        self._class_files_removed = False

    def remember(self, **changes: object) -> None:
        self.state = msgspec.structs.replace(self.state, **changes)
        self.publish(STATE, msgspec.json.encode(self.state))

    def publish(self, name: str, data: bytes) -> None:
        path = self.root / name
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data)

    def stored(self, student: str) -> Result | None:
        """The student's last result, current or not."""
        current = f"{self.root}/results/{self.stems[student]}.json"
        result = _read(current if os.path.exists(current) else f"{self.root}/earlier/{self.stems[student]}.json")
        return result if result and result.student == student else None

    def page(self, student: str) -> str:
        return f"{self.root}/feedback/{self.stems[student]}.html"

    def is_complete(self, student: str) -> bool:
        return os.path.exists(self.page(student)) and os.path.exists(f"{self.root}/results/{self.stems[student]}.json")

    def is_new(self, student: str) -> bool:
        return not any(os.path.exists(f"{self.root}/{kind}/{self.stems[student]}.json") for kind in _KINDS)

    def save(self, result: Result) -> None:
        from grader.reports.feedback import page

        self.remove_class_files()
        _remove(self.page(result.student))  # first out and last in, so a page never disagrees with its result
        write_whole(f"{self.root}/results/{self.stems[result.student]}.json", msgspec.json.encode(result) + b"\n")
        write_whole(self.page(result.student), page(result).encode(errors="backslashreplace"))

    def set_aside(self, stem: str) -> None:
        """Keep a result that is no longer current where nothing counts it."""
        if os.path.exists(f"{self.root}/results/{stem}.json"):
            self.remove_class_files()
            _remove(f"{self.root}/feedback/{stem}.html")
            (self.root / "earlier").mkdir(exist_ok=True)
            os.replace(f"{self.root}/results/{stem}.json", f"{self.root}/earlier/{stem}.json")

    def absent(self) -> dict[str, str]:
        """File stems, with their students, of results whose work is not in this download."""
        stems = set(self.stems.values())
        found = {}
        for kind in _KINDS:
            for name in _listing(self.root / kind):
                stem = name.removesuffix(".json")
                if stem not in stems and (result := _read(f"{self.root}/{kind}/{name}")):
                    found[stem] = result.student
        return found

    def remove_class_files(self) -> None:
        """Called before the first change, so that a run that is cut short leaves no stale scores to upload."""
        if not self._class_files_removed:
            for name in (*CLASS_FILES, *self.state.gradebooks):
                _remove(f"{self.root}/{os.path.basename(name)}")
            self._class_files_removed = True


@contextmanager
def open_output(root: Path, assignment: str, students: Collection[str]) -> Iterator[OutputFolder]:
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"Another run is writing to {root}. Wait for it to end, or give another --out.") from None
    try:
        folder = OutputFolder(root, read_state(root, assignment) or _first_state(root, assignment), students)
        folder.remember()
        for place in (root, root / "results", root / "feedback"):
            place.mkdir(exist_ok=True)
            for name in _listing(place):
                if name.startswith(".") and name.endswith(".part"):  # left by a run that was killed
                    os.unlink(place / name)
        yield folder
    finally:
        lock.release()


def _first_state(root: Path, assignment: str) -> State:
    for name in (*CLASS_FILES, "results", "feedback", "earlier", "changes.csv"):
        if (root / name).is_file() or _listing(root / name):
            raise UsageError(f"{root / name} is in the way, and the grader has no record of it. Give another --out.")
    return State(assignment=assignment)


def _read(path: str) -> Result | None:
    try:
        with open(path, "rb", buffering=0) as file:
            return _decode(file.read())
    except (FileNotFoundError, IsADirectoryError, msgspec.DecodeError, UnicodeDecodeError):
        return None  # graded afresh


def _listing(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
