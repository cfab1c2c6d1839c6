"""Runs `grader batch`: checks the inputs, grades what changed, then writes the class-wide files."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from enum import Enum

from msgspec import Struct

from grader.marking.apply import apply_marking, remove_marking
from grader.marking.marks import MARKS, Marks, add_students
from grader.model.result import Digests, Result
from grader.model.text import printable
from grader.reports.class_report import Tally, class_report
from grader.reports.scores import ScoreRow, row_of, scores_csv
from grader.reports.summary import SummarySection, attention_sections, summary
from grader.runs import changes
from grader.runs.folder import OutputFolder, open_output
from grader.runs.grading import grade_all
from grader.runs.inputs import BatchInputs, read_class_download, read_inputs
from grader.runs.options import BatchOptions
from grader.runs.points import points_by_question
from grader.runs.progress import progress
from grader.runs.task import GradingTask
from grader.runs.uploads import write_feedback, write_gradebook
from grader.submission.entry import Entry
from grader.submission.files import fingerprint

log = logging.getLogger(__name__)
_NO_MARKS = Marks()


class GradingReason(Enum):
    """Says why a submission must be graded in this run. Each value is the wording for the log."""

    NO_RESULT = "it has no stored result"
    FAULT = "the grader failed on it last time"
    UNCONFINED = "it was last graded without the sandbox"
    COURSE = "the course changed"
    GRADER = "the grader, Python or a library changed"
    SUBMISSION = "the submission changed"


class BatchOutcome(Struct, frozen=True):
    """Holds what the command needs at the end of a class run: the text to print, and whether all went well."""

    summary: str
    complete: bool  # no work was left ungraded by the grader's own fault


def run_batch(options: BatchOptions) -> BatchOutcome:
    """Grades a class into its output folder, reusing every stored result that is still current."""
    download = read_class_download(options)
    secrets = tuple(path.resolve() for path in (options.path, options.out, options.gradebook) if path)
    task = GradingTask(options.assignment, secrets, options.sandbox)
    digests = task.digests
    names = {each.student: each.name for each in download.submissions}
    with open_output(options.out, options.assignment.name, names) as folder:
        questions = points_by_question(task, folder.state.outline)
        inputs = read_inputs(options, download, folder, questions.worth)
        add_students(folder.root, questions.written, names, [student for student in names if folder.is_new(student)])
        folder.remember(outline=questions, late_rule=inputs.late_options)
        run = _BatchRun(options, task, inputs, folder)
        try:
            graded = run.bring_up_to_date(digests)
        finally:
            changes.record_changes(folder.root, run.score_changes)

        rows = [run.rows[student] for student in names]
        remarks, sections = list(_remarks(inputs, rows)), [*attention_sections(rows), *_left_out_sections(inputs)]
        folder.publish("scores.csv", scores_csv(rows, list(questions.worth)))
        if inputs.book:
            filled = write_gradebook(folder, inputs.book, rows, options.overwrite)
            remarks, sections = [*remarks, filled.remark], sections + filled.sections
        zip_remarks, without_feedback = write_feedback(folder, inputs.download, rows)
        sections.append(without_feedback)
        title = f"{options.assignment.settings.title}: {options.assignment.name}"
        folder.publish("report.html", class_report(title, rows, run.tally, folder.stems, remarks, sections))
    remarks += [*zip_remarks, f"Scores, feedback, {MARKS} and report.html are in {options.out}"]
    text = summary(rows, graded, remarks, [changes.summary_section(run.score_changes), *sections])
    return BatchOutcome(text, not any(row.fault for row in rows))


class _BatchRun:
    """Brings each student's result up to date. It keeps only a row of each, so memory stays small for any class."""

    def __init__(self, options: BatchOptions, task: GradingTask, inputs: BatchInputs, folder: OutputFolder) -> None:
        self.options, self.task, self.inputs, self.folder = options, task, inputs, folder
        self.submissions = {each.student: each for each in inputs.download.submissions}
        self.rows: dict[str, ScoreRow] = {}
        self.score_changes: list[changes.ScoreChange] = []
        self.tally = Tally()

    def bring_up_to_date(self, digests: Digests) -> int:
        """Grades or reuses every submission's result, and returns the number that had to be graded."""
        options, folder = self.options, self.folder
        for stem, student in self.inputs.absent.items():
            log.info("%s: a result that matches no work in this download is kept in earlier/", printable(student))
            folder.set_aside(stem)
        pending = []
        for student, submission in self.submissions.items():
            stored = folder.stored(student)
            if reason := self._reason_to_grade(stored, submission.entry, digests):
                log.info("%s: to be graded, as %s", printable(student), reason.value)
                folder.set_aside(folder.stems[student])
                pending.append(submission.entry)
            elif stored:
                log.info("%s: not regraded, as nothing that decides its result changed", printable(student))
                self._record(remove_marking(stored), stored)
        if pending:
            folder.remove_class_files()
            results = grade_all(self.task, pending, options.jobs, options.cluster)
            with closing(results), progress(len(pending)) as advance:
                for result in results:
                    self._record(result, folder.stored(result.student))
                    advance()
        return len(pending)

    def _reason_to_grade(self, stored: Result | None, entry: Entry, digests: Digests) -> GradingReason | None:
        """Returns why the stored result cannot be reused, or None if it can."""
        if stored is None:
            return GradingReason.NO_RESULT
        if stored.fault:
            return GradingReason.FAULT
        if self.options.sandbox == "required" and stored.questions and not stored.protections:
            return GradingReason.UNCONFINED
        if stored.digests.course != digests.course:
            return GradingReason.COURSE
        if stored.digests.grader != digests.grader:
            return GradingReason.GRADER
        # Last, because it reads the student's files.
        if stored.digests.submission != fingerprint(entry, self.options.assignment.settings.limits):
            return GradingReason.SUBMISSION
        return None

    def _record(self, automatic: Result, before: Result | None) -> None:
        """Applies the marks to an automatic result, saves it if it differs from `before`, and counts it in."""
        student = automatic.student
        marks = self.inputs.sheet.marks.get(student, _NO_MARKS)
        result = apply_marking(
            automatic, self.submissions[student], marks, self.inputs.rule, before.marking if before else None
        )
        if result != before or not self.folder.is_complete(student):
            self.folder.save(result)
            if before and (change := changes.score_change(before, result)):
                self.score_changes.append(change)
        self.rows[student] = row_of(result)
        self.tally.add(result)


def _remarks(inputs: BatchInputs, rows: Sequence[ScoreRow]) -> Iterator[str]:
    """Yields the summary's sentences about how the download and the late rule were understood."""
    yield f"Read as a {inputs.download.platform.title} download."
    if inputs.late_options:
        yield inputs.rule.describe()
    if not inputs.rule.per_day and any(row.marking.days_late and not row.marking.penalty for row in rows):
        yield "Late work lost nothing, as no --late-penalty was given."
    if inputs.rule.due:
        times = [each.submitted for each in inputs.download.submissions]
        if None in times:
            yield f"{times.count(None)} came with no time, and count as late only by days_late in {MARKS}."
        if any(time and not time.tzinfo for time in times):
            yield "The platform's times name no zone, and were read in the due date's."


def _left_out_sections(inputs: BatchInputs) -> list[SummarySection]:
    """Lists the results, marks and files that count for nothing in this run."""
    present = {each.student for each in inputs.download.submissions}
    return [
        SummarySection(
            "Not in this download, so not counted; kept in earlier/", sorted(set(inputs.absent.values()) - present)
        ),
        SummarySection(f"Not used in {MARKS}", inputs.sheet.unused),
        SummarySection("Files not graded", inputs.download.skipped),
    ]
