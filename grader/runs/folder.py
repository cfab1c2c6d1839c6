"""Manages the output folder, so that even an interrupted run leaves no partial or stale file in it."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

import msgspec
from filelock import FileLock, Timeout

from grader.disk import write_whole
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.text import printable
from grader.runs.names import file_stems
from grader.runs.state import STATE, LastExport, OutputState, read_state

log = logging.getLogger(__name__)
CLASS_FILES = ("scores.csv", "report.html", "feedback.zip", "feedback-changed.zip")
_RESULT_FOLDERS = ("earlier", "results")
_decode = msgspec.json.Decoder(Result).decode


class OutputFolder:
    """Reads and writes the files of one output folder. Get one from `open_output`, which locks it."""

    def __init__(self, root: Path, state: OutputState) -> None:
        self.root = root
        self.state = state
        self.stems: dict[str, str] = {}  # by student, the name of their files without the extension
        self._class_files_removed = False

    def enrol(self, students: Collection[str]) -> None:
        """Says whose results the folder should hold. It changes no file."""
        self.stems = file_stems(students)
        try:
            os.fsencode("".join(self.stems.values()))
        except UnicodeEncodeError:
            raise UsageError("Some students' ids cannot be file names in this locale. Set PYTHONUTF8=1.") from None

    def prepare(self) -> None:
        """Saves the state, makes the subfolders, and clears away the partial files of a run that was killed."""
        self.remember()
        for place in (self.root, self.root / "results", self.root / "feedback"):
            place.mkdir(exist_ok=True)
        for place in (self.root, self.root / "results", self.root / "feedback", *self.root.glob(".tables/*")):
            for name in _names_in(place):
                if name.startswith(".") and name.endswith(".part"):
                    os.unlink(place / name)

    def table(self, option: str, given: str) -> Path:
        """Returns the table that was given with an option or, where that file is absent, the folder's own copy."""
        for path in (Path(given), self._copy_of(option, given)):
            if path.is_file():
                return path
        raise UsageError(f"{given}, which was given with --{option}, is gone. Give that again, or --{option} none.")

    def keep_tables(self, tables: Mapping[str, str]) -> None:
        """Copies the table of each option into the folder, for use on a machine that lacks the file."""
        for option, given in tables.items():
            copy = self._copy_of(option, given)
            copy.parent.mkdir(parents=True, exist_ok=True)
            self.publish(str(copy.relative_to(self.root)), self.table(option, given).read_bytes())

    def keep_export(self, data: bytes, export: LastExport) -> None:
        """Keeps a copy of the platform's grade file in place of the last, with the options that filled it in."""
        old, copy = self.kept_export(), self._copy_of("gradebook", export.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        self.publish(str(copy.relative_to(self.root)), data)
        self.remember(last_export=export)
        if old and not old.samefile(copy):
            old.unlink()

    def kept_export(self) -> Path | None:
        """Returns the folder's copy of the last grade file that was given, if it has one."""
        copy = self.state.last_export and self._copy_of("gradebook", self.state.last_export.name)
        return copy if copy and copy.is_file() else None

    def _copy_of(self, option: str, given: str) -> Path:
        return self.root / ".tables" / option / PureWindowsPath(given).name  # this reads the paths of any system

    def remember(self, **changes: object) -> None:
        """Changes these fields of the folder's state, and saves it."""
        self.state = msgspec.structs.replace(self.state, **changes)
        self.publish(STATE, msgspec.json.encode(self.state))

    def publish(self, name: str, data: bytes) -> None:
        """Writes a file at the top of the folder, unless it already has this content."""
        path = self.root / name
        if not path.is_file() or path.read_bytes() != data:
            write_whole(path, data)
            log.info("Wrote %s", printable(str(path)))

    def stored(self, student: str) -> Result | None:
        """Returns the student's last result, from results/ or else from earlier/, or None."""
        current = f"{self.root}/results/{self.stems[student]}.json"
        result = read_result(current if os.path.exists(current) else f"{self.root}/earlier/{self.stems[student]}.json")
        return result if result and result.student == student else None

    def earlier(self, student: str) -> Result | None:
        """Returns the student's result in earlier/, or None."""
        return read_result(f"{self.root}/earlier/{self.stems[student]}.json")

    def page(self, student: str) -> str:
        """Returns the path of the student's feedback page."""
        return f"{self.root}/feedback/{self.stems[student]}.html"

    def results(self) -> Iterator[Result]:
        """Yields every result in results/. Raises UsageError if one is damaged."""
        for name in _names_in(self.root / "results"):
            if name.endswith(".json") and not name.startswith("."):
                if (result := read_result(f"{self.root}/results/{name}")) is None:
                    raise UsageError(f"{self.root}/results/{name} is damaged. Run `grader batch` to grade it again.")
                yield result

    def has_result(self, student: str) -> bool:
        """Says whether the student has a result in results/."""
        return self.has_any_result([self.stems[student]])

    def has_any_result(self, stems: Iterable[str]) -> bool:
        """Says whether results/ has a file with any of these stems."""
        return any(os.path.exists(f"{self.root}/results/{stem}.json") for stem in stems)

    def has_results_set_aside(self) -> bool:
        """Says whether any student has a result in earlier/ only."""
        return bool(set(_names_in(self.root / "earlier")) - set(_names_in(self.root / "results")))

    def is_complete(self, student: str) -> bool:
        """Says whether the student has both a current result and a feedback page."""
        return os.path.exists(self.page(student)) and self.has_result(student)

    def is_new(self, student: str) -> bool:
        """Says whether this folder has never stored a result for the student."""
        return not any(
            os.path.exists(f"{self.root}/{subfolder}/{self.stems[student]}.json") for subfolder in _RESULT_FOLDERS
        )

    def save(self, result: Result) -> None:
        """Writes a student's result, their feedback page, and a page of their plots if they drew any."""
        from grader.reports.feedback import page

        self.remove_class_files()
        _remove(self.page(result.student))  # first out and last in, so a page never disagrees with its result
        write_whole(f"{self.root}/results/{self.stems[result.student]}.json", msgspec.json.encode(result) + b"\n")
        if any(question.images for question in result.questions):
            from grader.reports.student_plots import plots_page

            write_whole(f"{self.root}/results/{self.stems[result.student]}.html", plots_page(result).encode())
        write_whole(self.page(result.student), page(result).encode(errors="backslashreplace"))
        log.info("%s: wrote the result and the feedback page", printable(result.student))

    def set_aside(self, stem: str) -> None:
        """Moves a result that is no longer current to earlier/, and removes its pages."""
        if os.path.exists(f"{self.root}/results/{stem}.json"):
            self.remove_class_files()
            _remove(f"{self.root}/feedback/{stem}.html")
            _remove(f"{self.root}/results/{stem}.html")
            (self.root / "earlier").mkdir(exist_ok=True)
            os.replace(f"{self.root}/results/{stem}.json", f"{self.root}/earlier/{stem}.json")

    def bring_back(self, student: str) -> None:
        """Copies a result that is current again from earlier/ to results/."""
        name = f"{self.stems[student]}.json"
        write_whole(self.root / "results" / name, (self.root / "earlier" / name).read_bytes())

    def absent(self) -> dict[str, str]:
        """Returns the student, by file stem, of each stored result whose work is not in this download."""
        stems = set(self.stems.values())
        found = {}
        for subfolder in _RESULT_FOLDERS:
            for name in _names_in(self.root / subfolder):
                stem = name.removesuffix(".json")
                if stem not in stems and (result := read_result(f"{self.root}/{subfolder}/{name}")):
                    found[stem] = result.student
        return found

    def remove_class_files(self) -> None:
        """Removes the class-wide files, once in a run.

        Call it before the first change to a result, so that an interrupted run leaves no stale scores to upload.
        """
        if not self._class_files_removed:
            for name in (*CLASS_FILES, *self.state.gradebooks):
                _remove(f"{self.root}/{os.path.basename(name)}")
            self._class_files_removed = True


@contextmanager
def open_output(root: Path, assignment: str | None) -> Iterator[OutputFolder]:
    """Opens an output folder, and locks it against a second run until the block ends.

    Given an assignment, it makes the folder if need be, and removes it again if nothing was written there.
    """
    if assignment is None:
        output_state(root)
    made = [path for path in (root, *root.parents) if not path.exists()]
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"Another run is writing to {root}. Wait for it to end, or give another --out.") from None
    try:
        yield OutputFolder(root, read_state(root, assignment) or _first_state(root, assignment or ""))
    finally:
        lock.release()
        if made and set(_names_in(root)) <= {".lock"}:
            with suppress(OSError):
                _remove(f"{root}/.lock")
                for path in made:
                    path.rmdir()


def output_state(root: Path) -> OutputState:
    """Returns the state of an output folder, without locking it. Raises UsageError if it is not one."""
    if (state := read_state(root, None)) is None:
        raise UsageError(f"{root} is not an output folder: it has no {STATE}. Give the --out of `grader batch`.")
    return state


def _first_state(root: Path, assignment: str) -> OutputState:
    """Returns the state of a new output folder, after checking that a run would overwrite nobody's files."""
    for name in (*CLASS_FILES, "results", "feedback", "earlier", "changes.csv"):
        if (root / name).is_file() or _names_in(root / name):
            raise UsageError(f"{root / name} is in the way, and the grader has no record of it. Give another --out.")
    return OutputState(assignment=assignment)


def read_result(path: str) -> Result | None:
    """Returns the result in a file, or None if the file is missing or damaged."""
    try:
        with open(path, "rb", buffering=0) as file:
            return _decode(file.read())
    except (FileNotFoundError, IsADirectoryError, msgspec.DecodeError, UnicodeDecodeError):
        return None  # graded afresh


def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
