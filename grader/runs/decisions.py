"""Reads and checks all that the TAs have decided, so that a mistake stops a run before it changes anything."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.marking.apply import GradedWork, apply_decisions
from grader.marking.extensions import StandingExtensions, read_extensions
from grader.marking.lateness import LateRule, late_rule
from grader.marking.marks import Marks, MarkSheet, read_marks
from grader.marking.merge import Merger
from grader.marking.store import MarkStore
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.text import printable
from grader.platforms.download import Download
from grader.platforms.gradebook import Gradebook, read_gradebook, with_gradebook_details
from grader.platforms.hand_in import HandIn
from grader.platforms.times import with_times
from grader.runs.class_record import ClassRecord
from grader.runs.folder import OutputFolder
from grader.runs.grade_file import check_gradebook_paths
from grader.runs.options import PublishOptions
from grader.runs.points import PointsByQuestion

log = logging.getLogger(__name__)


class Decisions(Struct, frozen=True):
    """Holds all that turns verdicts into scores, and says where those go."""

    record: ClassRecord  # with the details of the grade file, if one was given
    download: Download  # with those details, and with the table of times
    table: MarkSheet  # marks.csv alone
    store: MarkStore  # the marking app's entries
    sheet: MarkSheet  # the two together
    unused_entries: Sequence[str]  # those of the app that count for nothing
    extensions: StandingExtensions
    rule: LateRule
    late_options: dict[str, str]  # the rule as it was typed, for the output folder to remember
    tables: dict[str, str]  # likewise, the paths given with --times and --extensions
    book: Gradebook | None
    former: Collection[str]  # the students of stored results whose work is not in the download

    def apply(
        self, work: Sequence[GradedWork], hand_in: HandIn, row: Marks, before: Result | None, shown: Result | None
    ) -> Result:
        """Returns a student's final result, as `apply_decisions` does, under the class's late rule and extensions."""
        standing_days = self.extensions.days.get(hand_in.student, 0.0)
        return apply_decisions(work, hand_in, row, standing_days, self.rule, before, shown)


def options_in_force(remembered: Mapping[str, str], typed: Mapping[str, str]) -> dict[str, str]:
    """Returns the remembered options, updated by the typed ones. The value "none" drops an option."""
    return {name: text for name, text in {**remembered, **typed}.items() if text.strip().casefold() != "none"}


def table_paths(options: PublishOptions, folder: OutputFolder) -> dict[str, str]:
    """Returns the full path of each table in force, by its option. Raises UsageError if a typed one is missing."""
    typed = options_in_force({}, options.tables)
    for name, text in typed.items():
        if not Path(text).is_file():
            raise UsageError(f"--{name}: {text} is not a file.")
    resolved = {name: str(Path(text).resolve()) for name, text in typed.items()}
    return options_in_force(folder.state.tables, options.tables | resolved)


def read_decisions(
    options: PublishOptions,
    record: ClassRecord,
    folder: OutputFolder,
    outline: PointsByQuestion,
    former: Collection[str],
    store: MarkStore | None = None,
) -> Decisions:
    """Reads the late rule, marks.csv, the grade file and the other tables, and checks them against the class.

    `outline` gives each question's points. The marking app's entries are read too, unless a `store` of them is given.
    Raises UsageError if anything is wrong.
    """
    late_options, tables = options_in_force(folder.state.late_rule, options.late_options), table_paths(options, folder)
    rule = late_rule(late_options, outline.full_marks)
    table = read_marks(folder.root, outline.worth, rule, folder.stems, former)
    if store is None:
        store = MarkStore(folder.root, folder.state.assignment)
        store.refresh()
    merger = Merger(store, outline.worth, rule)
    sheet, unused = merger.sheet(table, folder.stems), list(merger.unused([*folder.stems, *former]))
    book = None
    if options.gradebook:
        typed_ids = {student: marks.gradebook_id for student, marks in sheet.marks.items() if marks.gradebook_id}
        book = read_gradebook(options.gradebook, options.column, folder.state.assignment, record.download(), typed_ids)
        log.info(
            "Read %s as a %s grade file: scores go under '%s', and %d of %d submissions have a row",
            printable(str(options.gradebook)),
            book.platform.title,
            printable(book.column.title),
            len(book.matches.rows),
            len(record.hand_ins),
        )
        check_gradebook_paths(folder, book)
        record = _with_details(record, book)
    download = record.download(with_details=True)
    if "times" in tables:
        download = with_times(download, folder.table("times", tables["times"]), rule.due.tzinfo if rule.due else None)
    elif rule.due and download.platform.times_in_grade_file and not record.has_platforms_times:
        raise UsageError(
            f"{download.platform.title}'s download has no times to set against the due date; its grade file has. "
            "Give that with --gradebook, or give --due none."
        )
    extensions = StandingExtensions()
    if "extensions" in tables:
        ids = {
            each.student: [each.login, *each.members, *record.other_ids.get(each.student, ())]
            for each in download.submissions
        }
        known = {student: list(filter(None, found)) for student, found in ids.items()}
        extensions = read_extensions(folder.table("extensions", tables["extensions"]), known)
    return Decisions(
        record, download, table, store, sheet, unused, extensions, rule, late_options, tables, book, former
    )


def _with_details(record: ClassRecord, book: Gradebook) -> ClassRecord:
    """Returns the record with what the grade file adds: names, sections, times and more ids."""
    download = record.download()
    other_ids = {
        student: [printable(cell) for line in lines for at in book.layout.ids if (cell := line.cells[at].strip())]
        for student, lines in book.matches.rows.items()
    }
    detailed = with_gradebook_details(download, book).submissions
    return replace(
        record, detailed=detailed, other_ids=other_ids, has_platforms_times=book.platform is download.platform
    )
