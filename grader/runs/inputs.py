"""Reads and checks everything that the TA gives a class run, so that a mistake stops it before any grading."""

import logging
from collections.abc import Mapping

from msgspec import Struct

from grader.marking.lateness import LateRule, late_rule
from grader.marking.marks import MarkSheet, read_marks
from grader.model.errors import UsageError
from grader.model.text import printable
from grader.platforms.download import Download, Wanted, read_download
from grader.platforms.gradebook import Gradebook, read_gradebook, with_gradebook_details
from grader.runs.folder import OutputFolder
from grader.runs.options import BatchOptions
from grader.runs.uploads import check_gradebook_paths

log = logging.getLogger(__name__)
_OUTPUT_NAMES = ("results", "feedback", "earlier", "feedback.zip")  # each could be mistaken for a download


class BatchInputs(Struct, frozen=True):
    """Holds the checked inputs of a class run."""

    download: Download
    sheet: MarkSheet
    rule: LateRule
    late_options: dict[str, str]  # the rule as it was typed, for the output folder to remember
    book: Gradebook | None
    absent: dict[str, str]  # by file stem, the students of stored results whose work is not in the download


def read_class_download(options: BatchOptions) -> Download:
    """Reads the download, after checking that it and the output folder do not overlap."""
    path, out = options.path.resolve(), options.out.resolve()
    if out.is_relative_to(path) and out.parent != path:
        raise UsageError(f"{options.out} is, or lies within, the students' work. Give another --out.")
    if path.is_relative_to(out) and path.relative_to(out).parts[0] in _OUTPUT_NAMES:
        raise UsageError(f"{options.path} is part of the output. Move it, or give another --out.")
    excluded = [out, options.assignment.root, *filter(None, [options.gradebook])]
    wanted = Wanted(
        options.folder or options.assignment.name, options.assignment.exercises(), excluded, options.platform
    )
    download = read_download(options.path, wanted)
    log.info(
        "Read %s as a %s download (%s): %d submissions, %d files skipped",
        printable(str(options.path)),
        download.platform.title,
        "as told" if options.platform else "recognised from the file names",
        len(download.submissions),
        len(download.skipped),
    )
    return download


def read_inputs(
    options: BatchOptions, download: Download, folder: OutputFolder, max_points: Mapping[str, float]
) -> BatchInputs:
    """Reads the late rule, marks.csv and the grade file, and checks them against the download.

    `max_points` gives each question's points. Raises UsageError if anything is wrong.
    """
    typed = folder.state.late_rule | options.late_options
    late_options = {name: text for name, text in typed.items() if text.strip().casefold() != "none"}
    rule = late_rule(late_options, sum(max_points.values()))
    absent = folder.absent()
    sheet = read_marks(folder.root, max_points, rule, folder.stems, set(absent.values()) - set(folder.stems))
    book = None
    if options.gradebook:
        typed_ids = {student: marks.gradebook_id for student, marks in sheet.marks.items() if marks.gradebook_id}
        book = read_gradebook(options.gradebook, options.column, options.assignment.name, download, typed_ids)
        log.info(
            "Read %s as a %s grade file: scores go under '%s', and %d of %d submissions have a row",
            printable(str(options.gradebook)),
            book.platform.title,
            printable(book.column.title),
            len(book.matches.rows),
            len(download.submissions),
        )
        check_gradebook_paths(folder, book)
        download = with_gradebook_details(download, book)
    platform = download.platform
    if rule.due and platform.times_in_grade_file and not (book and book.platform is platform):
        raise UsageError(
            f"{platform.title}'s download has no times to set against the due date; its grade file has. "
            "Give that with --gradebook, or give --due none."
        )
    return BatchInputs(download, sheet, rule, late_options, book, absent)
