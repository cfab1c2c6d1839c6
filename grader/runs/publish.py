"""Applies the TAs' decisions to the verdicts and writes every output. It needs no download, course or sandbox."""

from collections.abc import Iterator, Sequence
from datetime import datetime

import msgspec
from msgspec.structs import replace

from grader.marking.apply import GradedWork, graded_work
from grader.marking.marks import MARKS, read_marks
from grader.marking.new_rows import add_students
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.reports.class_report import Tally, class_report
from grader.reports.scores import ScoreRow, row_of, scores_csv
from grader.reports.summary import SummarySection, attention_sections, section_about, summary
from grader.runs.changes import ChangeLog, score_change
from grader.runs.class_record import CLASS_RECORD, ClassRecord, first_release_hand_in, read_class_record
from grader.runs.commits import with_commits_checked
from grader.runs.decisions import Decisions, read_decisions
from grader.runs.feedback_zips import note_upload, write_feedback
from grader.runs.folder import OutputFolder, open_output
from grader.runs.grade_file import write_gradebook
from grader.runs.options import PublishOptions
from grader.runs.state import LastExport
from grader.runs.zeros import held_zeros


class RunOutcome(msgspec.Struct, frozen=True):
    """Holds what the command needs at the end of a class run: the text to print, and whether all went well."""

    summary: str
    complete: bool  # no work was left ungraded by the grader's own fault


def run_publish(options: PublishOptions, was_uploaded: bool) -> RunOutcome:
    """Rewrites an output folder's scores and files from the verdicts that it holds.

    `was_uploaded` says that the feedback now in the folder has been uploaded.
    """
    with open_output(options.out, None) as folder:
        if folder.state.is_grading or not folder.state.outline.worth:
            raise UsageError(f"The grading in {options.out} is not finished. Run `grader batch` to finish it.")
        options = _with_last_export(options, folder)
        record = stored_class(folder, options)
        folder.enrol([each.student for each in record.hand_ins])
        for each in record.hand_ins:
            _stored_work(folder, each.student, len(each.attempts))
        former = set(folder.absent().values()) - set(folder.stems)
        publisher = Publisher(options, folder, read_decisions(options, record, folder, folder.state.outline, former))
        if was_uploaded:
            note_upload(folder)
        publisher.begin(new_students=())
        return publisher.finish(graded=None)


def _with_last_export(options: PublishOptions, folder: OutputFolder) -> PublishOptions:
    """Returns options that fill in the last grade file again, in the same way, unless they name another."""
    last, copy = folder.state.last_export, folder.kept_export()
    if options.gradebook or not (last and copy):
        return options
    return replace(
        options, gradebook=copy, column=last.column, overwrite=last.overwrite, zero_missing=last.zero_missing
    )


class Publisher:
    """Writes each student's result, and then the class's files. It keeps only a row of each, so memory stays small."""

    def __init__(self, options: PublishOptions, folder: OutputFolder, decisions: Decisions) -> None:
        self.options, self.folder, self.changes = options, folder, ChangeLog(folder.root)
        self.regraded: set[str] = set()  # whose result this run has replaced; the one before it is in earlier/
        self._start_over(decisions)

    def _start_over(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self.hand_ins = {each.student: each for each in with_commits_checked(decisions).submissions}
        self.rows: dict[str, ScoreRow] = {}
        self.tally = Tally()

    def begin(self, new_students: Sequence[str]) -> None:
        """Makes the run's first changes: it saves the options and the class, and adds rows to marks.csv."""
        folder, decisions, outline = self.folder, self.decisions, self.folder.state.outline
        folder.prepare()
        folder.keep_tables(decisions.tables)
        folder.remember(late_rule=decisions.late_options, tables=decisions.tables)
        folder.publish(CLASS_RECORD, msgspec.json.encode(decisions.record))
        add_students(folder.root, outline.worth, outline.written, decisions.download.submissions, new_students)

    def add(self, student: str, work: Sequence[GradedWork], before: Result | None) -> None:
        """Applies the decisions to a student's verdicts, and saves the result if it differs from `before`."""
        decisions = self.decisions
        row = decisions.sheet.row(student)
        # An entry that is saved during a regrade was made for the result from before the run.
        shown = self.folder.earlier(student) if student in self.regraded else before
        if before and not self.folder.has_result(student):
            self.regraded.add(student)
        result = decisions.apply(work, self.hand_ins[student], row, before, shown)
        if result != before or not self.folder.is_complete(student):
            self.folder.remove_class_files()
            if before and (change := score_change(before, result)):
                self.changes.add(change)  # first: once the result is saved, the old score is gone
            self.folder.save(result)
        self.rows[student] = row_of(result)
        self.tally.add(result)

    def finish(self, graded: int | None) -> RunOutcome:
        """Adds the students who have not been added, writes the class's files, and returns the summary.

        If marks were saved meanwhile, every student is added again. `graded` counts the students whose work this run
        graded, and is None for `grader publish`.
        """
        folder, outline = self.folder, self.folder.state.outline
        if self.decisions.store.refresh():  # only once, since TAs may go on marking for hours
            self._read_again()
        while True:
            for student, hand_in in self.hand_ins.items():
                if student not in self.rows:
                    self.add(student, *_stored_work(folder, student, len(hand_in.attempts)))
            decisions = self.decisions
            try:
                table = read_marks(folder.root, outline.worth, decisions.rule, folder.stems, decisions.former)
                if table == decisions.table:
                    return self._write_class_files(graded)
                self._read_again()
            except UsageError:
                folder.remove_class_files()  # they do not have what the table now says
                raise

    def _read_again(self) -> None:
        old, outline = self.decisions, self.folder.state.outline
        self._start_over(read_decisions(self.options, old.record, self.folder, outline, old.former, old.store))
        self.begin(new_students=())

    def _write_class_files(self, graded: int | None) -> RunOutcome:
        folder, decisions, options = self.folder, self.decisions, self.options
        rows = [self.rows[student] for student in self.hand_ins]
        is_mostly_empty = 2 * sum(row.answered_nothing for row in rows) > len(rows)
        may_be_wrong_class = is_mostly_empty and any(row.answered_nothing and row.attention for row in rows)
        held = [row for row in rows if is_mostly_empty and _is_unsettled_zero(row)]
        withheld = {row.student for row in held}
        remarks = list(_remarks(decisions, rows))
        if may_be_wrong_class:
            remarks.append(
                f"Most of the class answered no question of {folder.state.assignment}. "
                "Check the download, --assignment and --course."
            )
        title = "Left blank in the grade file, as most of the class answered nothing"
        advice = f"If a zero is right, type anything under checked in {MARKS}."
        sections = [section_about(title, [(row, "") for row in held], advice)]
        sections += [*attention_sections(rows), *_left_out_sections(decisions)]
        folder.publish("scores.csv", scores_csv(rows, list(folder.state.outline.worth)))
        if decisions.book:
            sent = [replace(row, score=None) if row.student in withheld else row for row in rows]
            zero_missing = options.zero_missing and not may_be_wrong_class
            waiting = held_zeros(decisions, decisions.book, folder, datetime.now().astimezone()) if zero_missing else {}
            filled = write_gradebook(
                folder, decisions.book, sent, options.overwrite, zero_missing, waiting, self.changes
            )
            export = decisions.book.table
            folder.keep_export(
                export.data, LastExport(export.path.name, options.column, options.overwrite, options.zero_missing)
            )
            remarks, sections = [*remarks, filled.remark], sections + filled.sections
        elif folder.state.gradebooks and not any((folder.root / name).exists() for name in folder.state.gradebooks):
            remarks.append("The last grade file was out of date, and is gone. Give --gradebook to fill in a new one.")
        zip_remarks, without_feedback = write_feedback(folder, decisions.download, rows, withheld)
        sections.append(without_feedback)
        heading = folder.state.title or folder.state.assignment
        folder.publish("report.html", class_report(heading, rows, self.tally, folder.stems, remarks, sections))
        folder.remember(actions_published=len(decisions.store.actions))
        remarks += [*zip_remarks, f"Scores, feedback, {MARKS} and report.html are in {options.out}"]
        text = summary(rows, graded, remarks, [self.changes.summary_section(), *sections])
        return RunOutcome(text, not any(row.fault for row in rows))


def _is_unsettled_zero(row: ScoreRow) -> bool:
    """Says whether a student has a score for answering nothing, and no TA has looked at that."""
    return row.answered_nothing and row.score is not None and row.marking.override is None and bool(row.attention)


def stored_class(folder: OutputFolder, options: PublishOptions) -> ClassRecord:
    """Returns the folder's record of its class. For a folder of the first release, it is made from the results."""
    record = read_class_record(folder.root)
    if record is None:
        if not (folder.root / "scores.csv").exists() and folder.has_results_set_aside():
            raise UsageError(f"The grading in {options.out} may not be finished. Run `grader batch` to finish it.")
        hand_ins = sorted(map(first_release_hand_in, folder.results()), key=lambda each: each.student)
        record = ClassRecord("", hand_ins, has_platforms_times=True)
    if not record.hand_ins:
        raise UsageError(f"{options.out} holds no results. Run `grader batch` first.")
    if options.platform and record.platform not in ("", options.platform):
        raise UsageError(
            f"{options.out} was graded as a {record.platform} download. Only `grader batch` can change that."
        )
    record = replace(record, platform=record.platform or options.platform or "")
    if options.gradebook and not record.platform and folder.state.feedback:  # its ids may not be the grade file's
        raise UsageError(f"{options.out} does not say which platform its download came from. Give --platform.")
    return record


def _stored_work(folder: OutputFolder, student: str, attempts: int) -> tuple[list[GradedWork], Result]:
    """Returns a student's stored verdicts and result. Raises UsageError if they are not all there."""
    result = folder.stored(student) if folder.has_result(student) else None
    if result is None or len(work := graded_work(result)) != attempts:
        raise UsageError(f"The result of {student} is missing or damaged. Run `grader batch` to grade it again.")
    return work, result


def _remarks(decisions: Decisions, rows: Sequence[ScoreRow]) -> Iterator[str]:
    """Yields the summary's sentences about how the download and the late rule were understood."""
    if decisions.record.platform:
        yield f"Read as a {decisions.download.platform.title} download."
    if decisions.late_options:
        yield decisions.rule.describe()
    if "extensions" in decisions.tables:
        yield f"Standing extensions: for {len(decisions.extensions.days)} of {len(rows)}."
    if not decisions.rule.per_day and any(row.marking.days_late and not row.marking.penalty for row in rows):
        yield "Late work lost nothing, as no --late-penalty was given."
    if decisions.rule.due:
        times = [each.submitted for each in decisions.download.submissions]
        if untimed := sum(not row.marking.submitted for row in rows):
            yield f"{untimed} came with no time, and count as late only by days_late in {MARKS}."
        if any(time and not time.tzinfo for time in times):
            yield "The platform's times name no zone, and were read in the due date's."


def _left_out_sections(decisions: Decisions) -> list[SummarySection]:
    """Lists the results, marks and files that count for nothing in this run."""
    gone = sorted(set(decisions.former).difference(decisions.sheet.settled))
    advice = f"If that is right, type anything under checked in their row of {MARKS}."
    return [
        SummarySection("Not in this download, so not counted; kept in earlier/", gone, advice=advice),
        SummarySection(f"Not used in {MARKS}", decisions.sheet.unused),
        SummarySection("Not used among the marking app's entries", decisions.unused_entries),
        SummarySection("Not used among the standing extensions", decisions.extensions.unused),
        SummarySection("Files not graded", decisions.download.skipped),
    ]
