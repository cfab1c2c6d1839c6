"""Writes the filled-in grade file into the output folder."""

from collections.abc import Mapping, Sequence

from grader.model.errors import UsageError
from grader.platforms.filling import FilledGradebook, fill
from grader.platforms.gradebook import Gradebook
from grader.reports.scores import ScoreRow
from grader.runs.changes import ChangeLog
from grader.runs.folder import OutputFolder


def check_gradebook_paths(folder: OutputFolder, book: Gradebook) -> None:
    """Raises UsageError if writing the output would overwrite the TA's export or another file of theirs."""
    source, target = book.table.path, folder.root / book.file_name
    ours = [folder.root / name for name in (book.file_name, "scores.csv", *folder.state.gradebooks)]
    if any(path.exists() and path.samefile(source) for path in ours):
        raise UsageError(f"{source} would be overwritten. Keep the platform's export outside {folder.root}.")
    if target.exists() and book.file_name not in folder.state.gradebooks:
        raise UsageError(f"{target} is in the way, and the grader did not write it. Move it elsewhere.")


def write_gradebook(
    folder: OutputFolder,
    book: Gradebook,
    rows: Sequence[ScoreRow],
    overwrite: bool,
    zero_missing: bool,
    held: Mapping[int, str],
    changes: ChangeLog,
) -> FilledGradebook:
    """Writes the filled-in grade file, and records which scores came from this output folder."""
    filled = fill(book, rows, folder.state.written.get(book.column_key, {}), overwrite, zero_missing, held)
    changes.add_lowered(filled.lowered, book.points)  # before the old scores are forgotten
    folder.remember(  # first: a score that could be uploaded must be known as ours
        written=folder.state.written | {book.column_key: filled.history},
        gradebooks=tuple(sorted({*folder.state.gradebooks, book.file_name})),
    )
    folder.publish(book.file_name, filled.data)
    return filled
