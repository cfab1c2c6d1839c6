"""Everything that the TA gives a class run, read and checked before any grading starts."""

from collections.abc import Mapping

from msgspec import Struct

from grader.marking.lateness import LateRule, late_rule
from grader.marking.marks import MarkSheet, read_marks
from grader.model.errors import UsageError
from grader.platforms.download import Download, Wanted, read_download
from grader.platforms.gradebook import Gradebook, read_gradebook, with_rows
from grader.runs.folder import OutputFolder
from grader.runs.request import Request
from grader.runs.uploads import check_room


class Inputs(Struct, frozen=True):
    download: Download
    sheet: MarkSheet
    rule: LateRule
    late_options: dict[str, str]
    book: Gradebook | None
    absent: dict[str, str]  # by file stem, the students of stored results whose work is not in the download


def read_class(request: Request) -> Download:
    path, out = request.path.resolve(), request.out.resolve()
    if out.is_relative_to(path) and out.parent != path:
        raise UsageError(f"{request.out} is, or lies within, the students' work. Give another --out.")
    if path.is_relative_to(out) and path.relative_to(out).parts[0] in (
        "results",
        "feedback",
        "earlier",
        "feedback.zip",
    ):
        raise UsageError(f"{request.path} is part of the output. Move it, or give another --out.")
    ours = [out, request.assignment.root, *filter(None, [request.gradebook])]
    wanted = Wanted(request.folder or request.assignment.name, request.assignment.exercises(), ours, request.platform)
    return read_download(request.path, wanted)


def read_inputs(request: Request, download: Download, folder: OutputFolder, worth: Mapping[str, float]) -> Inputs:
    typed = folder.state.late_rule | request.late_options
    options = {name: text for name, text in typed.items() if text.strip().casefold() != "none"}
    rule = late_rule(options, sum(worth.values()))
    absent = folder.absent()
    sheet = read_marks(folder.root, worth, rule, folder.stems, set(absent.values()) - set(folder.stems))
    book = None
    if request.gradebook:
        given = {student: marks.gradebook_id for student, marks in sheet.marks.items() if marks.gradebook_id}
        book = read_gradebook(request.gradebook, request.column, request.assignment.name, download, given)
        check_room(folder, book)
        download = with_rows(download, book)
    platform = download.platform
    if rule.due and platform.times_in_grade_file and not (book and book.platform is platform):
        raise UsageError(
            f"{platform.title}'s download has no times to set against the due date; its grade file has. "
            "Give that with --gradebook, or give --due none."
        )
    return Inputs(download, sheet, rule, options, book, absent)
