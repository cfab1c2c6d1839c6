"""Writes the files that go back to the platform: the filled-in grade file and the feedback zips."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from grader.disk import write_whole, zip_bytes
from grader.model.errors import GraderFault, UsageError
from grader.model.text import printable
from grader.platforms.download import Download
from grader.platforms.gradebook import FilledGradebook, Gradebook, fill
from grader.reports.scores import ScoreRow
from grader.reports.summary import SummarySection, label
from grader.runs.folder import OutputFolder

log = logging.getLogger(__name__)
FEEDBACK = "feedback.zip"


def check_gradebook_paths(folder: OutputFolder, book: Gradebook) -> None:
    """Raises UsageError if writing the output would overwrite the TA's export or another file of theirs."""
    source, target = book.table.path, folder.root / book.file_name
    ours = [folder.root / name for name in (book.file_name, "scores.csv", *folder.state.gradebooks)]
    if any(path.exists() and path.samefile(source) for path in ours):
        raise UsageError(f"{source} would be overwritten. Keep the platform's export outside {folder.root}.")
    if target.exists() and book.file_name not in folder.state.gradebooks:
        raise UsageError(f"{target} is in the way, and the grader did not write it. Move it elsewhere.")


def write_gradebook(
    folder: OutputFolder, book: Gradebook, rows: Sequence[ScoreRow], overwrite: bool
) -> FilledGradebook:
    """Writes the filled-in grade file, and records which scores came from this output folder."""
    filled = fill(book, rows, folder.state.written.get(book.column_key, {}), overwrite)
    folder.remember(  # first: a score that could be uploaded must be known as ours
        written=folder.state.written | {book.column_key: filled.history},
        gradebooks=tuple(sorted({*folder.state.gradebooks, book.file_name})),
    )
    folder.publish(book.file_name, filled.data)
    return filled


def write_feedback(
    folder: OutputFolder, download: Download, rows: Sequence[ScoreRow]
) -> tuple[list[str], SummarySection]:
    """Writes feedback.zip, and after a rerun a numbered zip of only the feedback that changed.

    Returns the summary's remarks about the zips, and a section that lists the students who are left out.
    """
    names, left_out = {}, []
    for submission, row in zip(download.submissions, rows, strict=True):
        name = download.platform.feedback_name(submission)
        if name is None:
            left_out.append(label(row.student, row.name))
        elif not row.fault:
            names[name] = row.student
    title = "Not in the feedback zip, as no file of theirs can carry it; send their page from feedback/"
    section = SummarySection(title, left_out if download.platform.takes_feedback else [])
    if not names:
        return [], section
    remarks, sent = [f"{FEEDBACK}: for {len(names)} of {len(rows)}."], folder.state.feedback
    if (folder.root / FEEDBACK).exists() and names.keys() == sent.keys():  # any change to a result removes it
        return remarks, section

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
    if sent and (changed := [name for name in names if digests[name] != sent.get(name)]):
        path = _next_changed_zip(folder.root)
        write_whole(path, zip_bytes(files(changed)))
        log.info("Wrote %s", printable(str(path)))
        remarks.append(f"{path.name}: for the {len(changed)} whose feedback changed.")
    folder.remember(feedback=digests)
    write_whole(folder.root / FEEDBACK, everything)
    log.info("Wrote %s", printable(str(folder.root / FEEDBACK)))
    return remarks, section


def _next_changed_zip(root: Path) -> Path:
    """Returns the next unused feedback-changed-N.zip. Earlier ones stay, as they may not have been uploaded yet."""
    taken = [re.fullmatch(r"feedback-changed-(\d+)\.zip", path.name) for path in root.iterdir()]
    return root / f"feedback-changed-{max((int(each[1]) for each in taken if each), default=0) + 1}.zip"
