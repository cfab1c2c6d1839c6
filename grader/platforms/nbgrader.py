"""Supports nbgrader's submitted/<student>/<assignment>/ folders, with the hand-in time in timestamp.txt."""

from collections.abc import Iterator, Sequence
from datetime import timezone, tzinfo

from grader.model.errors import UsageError
from grader.platforms.listing import DownloadItem
from grader.platforms.platform import Platform, Skipped, Upload, Wanted
from grader.tables.values import parse_time

TIMESTAMP = "timestamp.txt"


class Nbgrader(Platform):
    """Reads one assignment out of nbgrader's `submitted` folder. It has no grade file or feedback upload."""

    key = "nbgrader"
    title = "nbgrader"

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted
    ) -> Iterator[Upload | Skipped]:
        """Yields each student's files for the assignment, or nothing if the folder is not laid out as nbgrader's."""
        if folder.name != "submitted" and not _has_timestamps(items):
            return
        students = [(item, item.children()) for item in items if item.is_folder]
        students = [(item, found) for item, found in students if all(each.is_folder for each in found)]
        names = {each.name for _, found in students for each in found}
        if len(students) * 2 < len(items) or not names:
            return
        chosen = [name for name in names if name.casefold() == wanted.assignment.casefold()] or sorted(names)
        if len(chosen) > 1:
            raise UsageError(f"{folder.name} holds several assignments. Give --folder, one of: {', '.join(chosen)}.")
        for item, found in students:
            work = [each for each in found if each.name == chosen[0]]
            if not work:
                yield Skipped(item, f"it has no folder {chosen[0]}")
            for each in work:
                yield from _uploads(item, each, wanted.zone)


def _has_timestamps(items: Sequence[DownloadItem]) -> bool:
    """Says whether most of the first few items have a timestamp, as in a renamed `submitted` folder."""
    sample = items[:20]
    return sum(map(_has_timestamp, sample)) * 2 > len(sample)


def _has_timestamp(student: DownloadItem) -> bool:
    """Says whether any of a student's first few assignment folders has a timestamp."""
    try:
        return any(file.name == TIMESTAMP for each in student.children()[:20] for file in each.children())
    except OSError:
        return False  # reported when that student is graded


def _uploads(student: DownloadItem, work: DownloadItem, zone: tzinfo | None) -> Iterator[Upload]:
    """Yields a record of the hand-in, then each of its files. A timestamp without a zone is in UTC."""
    files = work.children()
    submitted, problem = None, ""
    for stamp in (file for file in files if file.name == TIMESTAMP):
        try:
            time = parse_time(stamp.read_start(), zone)
            submitted = time if time.tzinfo else time.replace(tzinfo=timezone.utc)
        except ValueError as error:
            problem = f"Its {TIMESTAMP} was not used: {error}."
    yield Upload(student, student.stem, None, submitted=submitted, attention=problem)
    for file in files:
        if file.name != TIMESTAMP:
            yield Upload(file, student.stem, file.name, submitted=submitted)
