"""One run over a class: check the inputs, grade what changed, then write the class-wide files."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from grader.marking.apply import marked, unmarked
from grader.marking.marks import MARKS, Marks, add_students
from grader.model.result import Digests, Result
from grader.reports.class_report import Tally, class_report
from grader.reports.scores import Row, row_of, scores_csv
from grader.reports.summary import Listing, row_listings, summary
from grader.runs import changes
from grader.runs.folder import OutputFolder, open_output
from grader.runs.grading import Job, grade_all, prepare
from grader.runs.inputs import Inputs, read_class, read_inputs
from grader.runs.outline import outline
from grader.runs.progress import progress
from grader.runs.request import Request
from grader.runs.uploads import write_feedback, write_gradebook
from grader.submission.entry import Entry
from grader.submission.files import fingerprint

_NO_MARKS = Marks()


class Outcome(Struct, frozen=True):
    summary: str
    complete: bool  # no work was left ungraded by the grader's own fault


def run_batch(request: Request) -> Outcome:
    download = read_class(request)
    digests = prepare(request.assignment)
    names = {each.student: each.name for each in download.submissions}
    with open_output(request.out, request.assignment.name, names) as folder:
        questions = outline(request.assignment, digests.course, folder.state.outline)
        inputs = read_inputs(request, download, folder, questions.worth)
        add_students(folder.root, questions.written, names, [student for student in names if folder.is_new(student)])
        folder.remember(outline=questions, late_rule=inputs.late_options)
        run = _Run(request, inputs, folder)
        try:
            graded = run.bring_up_to_date(digests)
        finally:
            changes.log_moves(folder.root, run.moves)

        rows = [run.rows[student] for student in names]
        said, listings = list(_remarks(inputs, rows)), [*row_listings(rows), *_left_out(inputs)]
        folder.publish("scores.csv", scores_csv(rows, list(questions.worth)))
        if inputs.book:
            filled = write_gradebook(folder, inputs.book, rows, request.overwrite)
            said, listings = [*said, filled.said], listings + filled.listings
        about_zips, without_feedback = write_feedback(folder, inputs.download, rows)
        listings.append(without_feedback)
        title = f"{request.assignment.settings.title}: {request.assignment.name}"
        folder.publish("report.html", class_report(title, rows, run.tally, folder.stems, said, listings))
    said += [*about_zips, f"Scores, feedback, {MARKS} and report.html are in {request.out}"]
    text = summary(rows, graded, said, [changes.listing(run.moves), *listings])
    return Outcome(text, not any(row.fault for row in rows))


class _Run:
    """Takes each result as it comes and keeps only its row, so that memory stays small for any class."""

    def __init__(self, request: Request, inputs: Inputs, folder: OutputFolder) -> None:
        self.request, self.inputs, self.folder = request, inputs, folder
        self.submissions = {each.student: each for each in inputs.download.submissions}
        self.rows: dict[str, Row] = {}
        self.moves: list[changes.Move] = []
        self.tally = Tally()

    def bring_up_to_date(self, digests: Digests) -> int:
        """Gives the number of submissions that had to be graded."""
        request, folder = self.request, self.folder
        for stem in self.inputs.absent:
            folder.set_aside(stem)
        pending = []
        for student, submission in self.submissions.items():
            stored = folder.stored(student)
            if stored and self._is_current(stored, submission.entry, digests):
                self._take(unmarked(stored), stored)
            else:
                folder.set_aside(folder.stems[student])
                pending.append(submission.entry)
        if pending:
            folder.remove_class_files()
            secrets = tuple(path.resolve() for path in (request.path, request.out, request.gradebook) if path)
            job = Job(request.assignment, secrets, request.sandbox)
            results = grade_all(job, pending, request.jobs, request.cluster)
            with closing(results), progress(len(pending)) as advance:
                for result in results:
                    self._take(result, folder.stored(result.student))
                    advance()
        return len(pending)

    def _is_current(self, stored: Result, entry: Entry, digests: Digests) -> bool:
        unconfined = self.request.sandbox == "required" and stored.questions and not stored.protections
        if stored.fault or unconfined or replace(stored.digests, submission="") != digests:
            return False
        return stored.digests.submission == fingerprint(entry, self.request.assignment.settings.limits)

    def _take(self, verdict: Result, before: Result | None) -> None:
        student = verdict.student
        marks = self.inputs.sheet.marks.get(student, _NO_MARKS)
        result = marked(verdict, self.submissions[student], marks, self.inputs.rule, before.marking if before else None)
        if result != before or not self.folder.is_complete(student):
            self.folder.save(result)
            if before and (move := changes.move(before, result)):
                self.moves.append(move)
        self.rows[student] = row_of(result)
        self.tally.add(result)


def _remarks(inputs: Inputs, rows: Sequence[Row]) -> Iterator[str]:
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


def _left_out(inputs: Inputs) -> list[Listing]:
    present = {each.student for each in inputs.download.submissions}
    return [
        Listing(
            "Not in this download, so not counted; kept in earlier/", sorted(set(inputs.absent.values()) - present)
        ),
        Listing(f"Not used in {MARKS}", inputs.sheet.unused),
        Listing("Files not graded", inputs.download.skipped),
    ]
