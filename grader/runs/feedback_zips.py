"""Writes the zips of feedback that go back to the platform: everyone's, and what changed since the last upload."""

import hashlib
import logging
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.disk import write_whole, zip_bytes
from grader.model.errors import GraderFault, UsageError
from grader.model.text import printable
from grader.platforms.download import Download
from grader.reports.scores import ScoreRow
from grader.reports.summary import SummarySection, section_about
from grader.runs.folder import OutputFolder

log = logging.getLogger(__name__)
FEEDBACK, CHANGED = "feedback.zip", "feedback-changed.zip"


def write_feedback(
    folder: OutputFolder, download: Download, rows: Sequence[ScoreRow], withheld: Collection[str]
) -> tuple[list[str], SummarySection]:
    """Writes feedback.zip, and a zip of only the feedback that has changed since the last upload.

    The `withheld` students are in neither. Returns the summary's remarks about the zips, and a section that lists the
    students whose feedback the platform cannot take.
    """
    names, left_out = {}, []
    for submission, row in zip(download.submissions, rows, strict=True):
        name = download.platform.feedback_name(submission)
        if name is None:
            left_out.append((row, ""))
        elif not row.fault and row.student not in withheld:
            names[name] = row.student
    title = "Not in the feedback zip, as no file of theirs can carry it; send their page from feedback/"
    section = section_about(title, left_out if download.platform.takes_feedback else [])
    if folder.state.feedback and not any(each.labels for each in download.submissions):
        return _without_upload_names(folder), SummarySection(title, [])
    if not names:
        return [], section
    sent = folder.state.feedback
    if (folder.root / FEEDBACK).exists() and names.keys() == sent.keys():  # any change to a result removes it
        return _zip_remarks(folder, names, len(rows)), section

    digests = {}

    def files(wanted: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Yields the name and content of each wanted feedback file, and notes its digest in `digests`."""
        for name in wanted:
            if (result := folder.stored(names[name])) is None:
                raise GraderFault(f"The result of {names[name]} was removed during the run. Run again.")
            data = download.platform.feedback_file(name, result, Path(folder.page(result.student)).read_bytes())
            digests[name] = hashlib.sha256(data).hexdigest()[:16]
            yield name, data

    (folder.root / FEEDBACK).unlink(missing_ok=True)
    everything = zip_bytes(files(names))
    _absorb_numbered_zips(folder)
    unsent = {*folder.state.feedback_changed} | {name for name in names if sent and digests[name] != sent.get(name)}
    folder.remember(feedback=digests, feedback_changed=tuple(sorted(unsent)))
    (folder.root / CHANGED).unlink(missing_ok=True)
    if changed := [name for name in names if name in unsent]:
        folder.publish(CHANGED, zip_bytes(files(changed)))
    write_whole(folder.root / FEEDBACK, everything)
    log.info("Wrote %s", printable(str(folder.root / FEEDBACK)))
    return _zip_remarks(folder, names, len(rows)), section


def _zip_remarks(folder: OutputFolder, names: Collection[str], students: int) -> list[str]:
    """Says whose feedback the zips hold."""
    remarks = [f"{FEEDBACK}: for {len(names)} of {students}."]
    if changed := sum(name in names for name in folder.state.feedback_changed):
        remarks.append(
            f"{CHANGED}: for the {changed} whose feedback changed. "
            f"After each upload, run: grader publish {folder.root} --uploaded"
        )
    return remarks


def note_upload(folder: OutputFolder) -> None:
    """Records that the folder's feedback has been uploaded, so that the zip of changes starts again from nothing."""
    if not (folder.root / FEEDBACK).exists():
        raise UsageError(f"{folder.root} has no {FEEDBACK} that could have been uploaded. Leave out --uploaded.")
    for path in (*_numbered_zips(folder.root), folder.root / CHANGED):
        path.unlink(missing_ok=True)
    folder.remember(feedback_changed=())


def _without_upload_names(folder: OutputFolder) -> list[str]:
    """Returns the remarks for a folder of the first release, which kept too little to make its zips again."""
    if (folder.root / FEEDBACK).exists():  # so no result has changed
        return []
    _absorb_numbered_zips(folder)
    return [f"{FEEDBACK} was out of date, and is gone. Run `grader batch` to make a new one."]


def _absorb_numbered_zips(folder: OutputFolder) -> None:
    """Removes the first release's zips of changes, which may hold old scores, but remembers whose feedback they had."""
    if paths := _numbered_zips(folder.root):
        unsent = {*folder.state.feedback_changed, *(name for path in paths for name in _names_in_zip(path))}
        folder.remember(feedback_changed=tuple(sorted(unsent)))
        for path in paths:
            path.unlink()


def _numbered_zips(root: Path) -> list[Path]:
    """Returns the zips of changes that the first release wrote, one for each rerun."""
    return [path for path in root.iterdir() if re.fullmatch(r"feedback-changed-\d+\.zip", path.name)]


def _names_in_zip(path: Path) -> list[str]:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.namelist()
    return []
