"""Keeps what the download said of each student, so that scores can be published without it."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.marking.apply import has_changed_since_marked, remove_marking
from grader.model.errors import UsageError
from grader.model.result import Marking, Result
from grader.platforms.download import Download
from grader.platforms.hand_in import Attempt, HandIn
from grader.platforms.known import PLAIN, PLATFORMS
from grader.submission.entry import Entry

CLASS_RECORD = ".class.json"


class ClassRecord(msgspec.Struct, frozen=True):
    """Holds the content of .class.json. Old folders must stay readable, so only add fields, with defaults."""

    platform: str  # its key; empty if a folder of the first release does not tell
    hand_ins: list[HandIn]  # without the paths of their files
    skipped: list[str] = []
    detailed: list[HandIn] | None = None  # the same, with what the last grade file added
    other_ids: dict[str, list[str]] = {}  # by student, the ids in their rows of that file
    has_platforms_times: bool = False  # the platform's own grade file has been read

    def download(self, with_details: bool = False) -> Download:
        """Returns the download as it was read, or with the details of the last grade file."""
        platform = next((each for each in PLATFORMS if each.key == self.platform), PLAIN)
        return Download(platform, self.detailed if with_details and self.detailed else self.hand_ins, self.skipped)


def record_of(download: Download) -> ClassRecord:
    """Returns the record of a download. It holds no paths, so it is the same on every machine."""
    hand_ins = []
    for each in download.submissions:
        entry = Entry(each.student, ())
        hand_ins.append(replace(each, entry=entry, attempts=tuple(replace(one, entry=entry) for one in each.attempts)))
    return ClassRecord(download.platform.key, hand_ins, download.skipped)


def read_class_record(root: Path) -> ClassRecord | None:
    """Returns an output folder's record, or None if it has none. Raises UsageError if it is damaged."""
    try:
        return msgspec.json.decode((root / CLASS_RECORD).read_bytes(), type=ClassRecord)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{root / CLASS_RECORD} is damaged ({error}). Run `grader batch` to make it again.") from None


def first_release_hand_in(result: Result) -> HandIn:
    """Recovers what the download said of a student from a result of the first release."""
    marking, entry = result.marking or Marking(), Entry(result.student, ())
    submitted = datetime.fromisoformat(marking.submitted) if marking.submitted else None
    # The platform's lines come first. The one about changed work follows them, and is worked out afresh on each run.
    count = len(marking.attention) - has_changed_since_marked(remove_marking(result), marking)
    return HandIn(
        entry,
        name=result.name,
        submitted=submitted,
        late=marking.late and marking.days_late is None,
        notes=marking.notes,
        attention=marking.attention[:count],
        attempts=(Attempt(entry, submitted, ""),),
    )
