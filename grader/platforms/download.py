"""Splits a download into one submission for each student, and accounts for every file that is left over."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.platforms.attempts import hand_in_of
from grader.platforms.hand_in import HandIn
from grader.platforms.known import PLAIN, PLATFORMS
from grader.platforms.listing import DownloadItem, open_download
from grader.platforms.platform import Platform, Skipped, Upload, Wanted

__all__ = ["Download", "Wanted", "read_download"]
ClassifiedItems = list[Upload | Skipped]


class Download(Struct, frozen=True):
    """Holds a class's submissions, and the platform that they came from."""

    platform: Platform
    submissions: list[HandIn]  # by student id
    skipped: list[str]  # each file that is not graded, and why


def read_download(path: Path, wanted: Wanted) -> Download:
    """Reads a folder or zip of a class's work, without unpacking it. Raises UsageError if it holds none."""
    platform, found = _read_folder(open_download(path), wanted)
    uploads, skipped = defaultdict(list), []
    for each in found:
        if isinstance(each, Skipped):
            skipped.append(f"{each.item.name}: {each.why}")
        else:
            uploads[each.student].append(each)
    if not uploads:
        raise UsageError(f"{path} holds no submissions.")
    submissions = [hand_in_of(uploads[student], platform is PLAIN) for student in sorted(uploads)]
    return Download(platform, submissions, skipped)


def _read_folder(folder: DownloadItem, wanted: Wanted) -> tuple[Platform, ClassifiedItems]:
    """Recognises the folder's platform, and classifies each item as a student's upload or as skipped.

    An item that is not named in the platform's way is still graded, under its own name, and flagged.
    """
    excluded = {str(path.resolve()) for path in wanted.excluded}
    items, found = [], ClassifiedItems()
    for item in folder.children():
        if item.name.startswith(".") or not item.name:
            found.append(Skipped(item, "hidden, or outside the download's own folder"))
        elif item.members is not None or item.path not in excluded:
            items.append(item)
    if inner := _wrapped_class_folder(folder, items, wanted):
        platform, within = _read_folder(inner, wanted)
        return platform, found + [Skipped(item, f"not in {inner.name}") for item in items if item is not inner] + within
    platform, named = _recognise(folder, items, wanted)
    claimed = {id(each.item) for each in named}
    strays = PLAIN.uploads(folder, [item for item in items if id(item) not in claimed], wanted)
    flagged = [
        replace(each, attention=f"{each.item.name} is not named in {platform.title}'s way.")
        for each in strays
        if isinstance(each, Upload)
    ]
    return platform, found + named + flagged


def _wrapped_class_folder(folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted) -> DownloadItem | None:
    """Returns the subfolder that holds the class if `folder` only wraps it, and otherwise None."""
    names = {item.name: item for item in items if item.is_folder}
    if "submitted" in names and any(item.name in ("source", "release", "nbgrader_config.py") for item in items):
        return names["submitted"]
    if len(items) != 1 or not names or _recognise(folder, items, replace(wanted, platform=None))[0] is not PLAIN:
        return None
    only = items[0]
    inside = only.children()
    if only.name in ("submitted", "submissions") or _recognise(only, inside, wanted)[0] is not PLAIN:
        return only
    # Zipping a class puts it in a folder, but a folder with the exercises in it is one student's.
    is_work = len(inside) < 2 or any(item.stem in wanted.exercises and not item.is_folder for item in inside)
    return only if folder.members is not None and not is_work else None


def _recognise(folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted) -> tuple[Platform, ClassifiedItems]:
    """Returns the platform that was asked for, or the first that explains half of the items, with its records."""
    for platform in PLATFORMS:
        if wanted.platform not in (None, platform.key) or not (wanted.platform or platform.is_own_download(items)):
            continue
        found = list(platform.uploads(folder, items, wanted))
        uploads = [each for each in found if isinstance(each, Upload)]
        if wanted.platform or (uploads and len(found) * 2 >= len(items) and _one_name_each(uploads)):
            return platform, found
    return PLAIN, []


def _one_name_each(uploads: Sequence[Upload]) -> bool:
    """Says whether each id goes with only one name, as in a real download.

    Files like ann_2026_11_hw.py and bob_2026_11_hw.py only look like a platform's: 2026 is nobody's id.
    """
    return len({(each.student, each.name) for each in uploads}) == len({each.student for each in uploads})
