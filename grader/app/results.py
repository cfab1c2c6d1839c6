"""Keeps an output folder's results in memory, and in step with any run that rewrites them."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.model.result import Result
from grader.runs.folder import read_result

_SETTLING_NS = 2 * 10**9  # some file systems give changes this far apart the same time
Stamp = tuple[int, int, int] | None


def stamp_of(path: str | Path) -> Stamp:
    """Returns something that changes whenever the file does, or None if there is no such file."""
    with suppress(FileNotFoundError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


class StoredResults:
    """Holds each student's last result, without its plots. It takes no lock, and writes nothing."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.by_student: dict[str, Result] = {}
        self._files: dict[str, tuple[str, Stamp]] = {}
        self._scanned: tuple[Stamp, Mapping[str, str]] | None = None

    def refresh(self, stems: Mapping[str, str]) -> bool:
        """Reads the results that have changed, and says whether any has. `stems` gives each student's file name."""
        stamp = stamp_of(self.root / "results")
        if self._scanned == (stamp, stems):
            return False
        is_settled = stamp is None or abs(time.time_ns() - stamp[0]) > _SETTLING_NS
        files, found = dict[str, tuple[str, Stamp]](), dict[str, Result]()
        for student, stem in stems.items():
            for place in ("results", "earlier"):  # a run moves a result to earlier/ while it grades the work again
                path = f"{self.root}/{place}/{stem}.json"
                if file_stamp := stamp_of(path):
                    is_known = self._files.get(student) == (path, file_stamp)
                    if result := self.by_student[student] if is_known else _without_plots(read_result(path)):
                        files[student], found[student] = (path, file_stamp), result
                        break
        has_changed = files != self._files
        self._files, self.by_student, self._scanned = files, found, (stamp, stems) if is_settled else None
        return has_changed

    def whole(self, student: str) -> Result | None:
        """Returns a student's result with its plots."""
        return read_result(self._files[student][0])


def _without_plots(result: Result | None) -> Result | None:
    """Empties each plot, and keeps their number. A class's plots may not fit in memory."""
    if result is None:
        return None
    questions = (replace(each, images=(b"",) * len(each.images)) if each.images else each for each in result.questions)
    attempts = (replace(each, verdict=_without_plots(each.verdict)) for each in result.attempts)
    return replace(result, questions=tuple(questions), attempts=tuple(attempts))
