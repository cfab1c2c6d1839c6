"""From a download to one submission a student, with every file accounted for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.platforms.attempts import latest_attempt
from grader.platforms.hand_in import HandIn
from grader.platforms.known import PLAIN, PLATFORMS
from grader.platforms.listing import Item, open_download
from grader.platforms.platform import Platform, Skipped, Upload

Found = list[Upload | Skipped]


class Download(Struct, frozen=True):
    platform: Platform
    submissions: list[HandIn]  # by student id
    skipped: list[str]  # each file that is not graded, and why


class Wanted(Struct, frozen=True):
    assignment: str  # its folder's name, where the download has several
    exercises: Collection[str]
    ours: Collection[Path] = ()  # the TA's own files and folders, which may lie among the work
    platform: str | None = None


def read_download(path: Path, wanted: Wanted) -> Download:
    platform, found = _read_folder(open_download(path), wanted)
    uploads, skipped = defaultdict(list), []
    for each in found:
        if isinstance(each, Skipped):
            skipped.append(f"{each.item.name}: {each.why}")
        else:
            uploads[each.student].append(each)
    if not uploads:
        raise UsageError(f"{path} holds no submissions.")
    submissions = []
    for student in sorted(uploads):
        submission, earlier = latest_attempt(uploads[student], platform is PLAIN)
        submissions.append(submission)
        skipped += [f"{upload.item.name}: another attempt was graded" for upload in earlier]
    return Download(platform, submissions, skipped)


def _read_folder(folder: Item, wanted: Wanted) -> tuple[Platform, Found]:
    ours = {str(path.resolve()) for path in wanted.ours}
    items, found = [], Found()
    for item in folder.children():
        if item.name.startswith(".") or not item.name:
            found.append(Skipped(item, "hidden, or outside the download's own folder"))
        elif item.members is not None or item.path not in ours:
            items.append(item)
    if inner := _class_folder(folder, items, wanted):
        platform, within = _read_folder(inner, wanted)
        return platform, found + [Skipped(item, f"not in {inner.name}") for item in items if item is not inner] + within
    platform, named = _recognise(folder, items, wanted)
    claimed = {id(each.item) for each in named}
    strays = PLAIN.uploads(folder, [item for item in items if id(item) not in claimed], wanted.assignment)
    odd = [replace(each, attention=f"{each.item.name} is not named in {platform.title}'s way.") for each in strays]
    return platform, found + named + odd


def _class_folder(folder: Item, items: Sequence[Item], wanted: Wanted) -> Item | None:
    """The folder that holds the class, if this one only wraps it."""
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


def _recognise(folder: Item, items: Sequence[Item], wanted: Wanted) -> tuple[Platform, Found]:
    for platform in PLATFORMS:
        if wanted.platform not in (None, platform.title.lower()):
            continue
        found = list(platform.uploads(folder, items, wanted.assignment))
        uploads = [each for each in found if isinstance(each, Upload)]
        if wanted.platform or (uploads and len(found) * 2 >= len(items) and _one_name_each(uploads)):
            return platform, found
    return PLAIN, []


def _one_name_each(uploads: Sequence[Upload]) -> bool:
    """Names like ann_2026_11_hw.py and bob_2026_11_hw.py only look like a platform's: 2026 is nobody's id."""
    return len({(each.student, each.name) for each in uploads}) == len({each.student for each in uploads})
