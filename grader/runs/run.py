"""Runs `grader batch`: checks the inputs, grades what changed, and publishes the scores."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from grader.marking.lateness import due_zone
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.model.text import printable
from grader.runs.class_record import record_of
from grader.runs.commits import with_commits_by_deadline
from grader.runs.decisions import options_in_force, read_decisions, table_paths
from grader.runs.folder import OutputFolder, open_output
from grader.runs.grading import grade_all
from grader.runs.inputs import check_paths, read_class_download
from grader.runs.options import BatchOptions
from grader.runs.pending import PendingStudent, pending_work
from grader.runs.points import points_by_question
from grader.runs.progress import progress
from grader.runs.publish import Publisher, RunOutcome
from grader.runs.task import GradingTask

log = logging.getLogger(__name__)


def run_batch(options: BatchOptions) -> RunOutcome:
    """Grades a class into its output folder, reusing every stored verdict that is still current."""
    check_paths(options)
    assignment, publishing = options.assignment, options.publishing
    with open_output(publishing.out, assignment.name) as folder:
        tables = (publishing.gradebook, *map(Path, table_paths(publishing, folder).values()))
        own_files = [publishing.out.resolve(), *(path.resolve() for path in tables if path and path.exists())]
        zone = due_zone(options_in_force(folder.state.late_rule, publishing.late_options))
        download = read_class_download(options, own_files, zone)
        folder.enrol([each.student for each in download.submissions])
        task = GradingTask(assignment, (options.path.resolve(), *own_files), options.sandbox, jobs=options.jobs)
        outline, absent, record = points_by_question(task, folder.state.outline), folder.absent(), record_of(download)
        decisions = read_decisions(publishing, record, folder, outline, set(absent.values()) - set(folder.stems))
        if (with_commits := with_commits_by_deadline(download, decisions)) is not download:
            download = with_commits
            decisions = read_decisions(publishing, record_of(download), folder, outline, decisions.former)
        new_students = [student for student in folder.stems if folder.is_new(student)]
        found = (pending_work(each, folder.stored(each.student), task, options) for each in download.submissions)
        pending = [each for each in found if each]
        entries = [entry for each in pending for entry in each.to_grade.values()]
        graded = sum(bool(each.to_grade) for each in pending)

        with closing(grade_all(task, entries, options.jobs, options.cluster)) as verdicts:
            first = _first_verdict(verdicts, folder)
            title = f"{assignment.settings.title}: {assignment.name}"
            folder.state = replace(folder.state, outline=outline, title=title, stubs=assignment.stubs())
            _make_room(folder, pending, absent)
            publisher = Publisher(publishing, folder, decisions)
            publisher.begin(new_students)
            for each in _completed(pending, chain(first, verdicts)):
                stored = folder.stored(each.student)
                publisher.add(each.student, each.work(stored), stored)
                each.fresh.clear()
        folder.remember(is_grading=False)
        return publisher.finish(graded)


def _first_verdict(verdicts: Iterator[Result], folder: OutputFolder) -> list[Result]:
    """Waits for the first verdict, if any is due. A machine that cannot grade refuses here, before any file changes."""
    try:
        return list(islice(verdicts, 1))
    except UsageError as error:
        if not folder.state.outline.worth or folder.state.is_grading:
            raise
        advice = f"Nothing was changed. To apply marks without grading, run: grader publish {folder.root}"
        raise UsageError(f"{error} {advice}") from None


def _make_room(folder: OutputFolder, pending: Sequence[PendingStudent], absent: Mapping[str, str]) -> None:
    """Sets aside the results that are no longer current, and brings back those that are current again."""
    changing = {each.student for each in pending}
    returning = [student for student in folder.stems if student not in changing and not folder.has_result(student)]
    if pending or returning or folder.has_any_result(absent):
        folder.prepare()
        folder.remember(is_grading=True)
        folder.remove_class_files()
    for stem, student in absent.items():
        log.info("%s: a result that matches no work in this download is kept in earlier/", printable(student))
        folder.set_aside(stem)
    for student in changing:
        folder.set_aside(folder.stems[student])
    for student in returning:
        folder.bring_back(student)


def _completed(pending: Sequence[PendingStudent], verdicts: Iterator[Result]) -> Iterator[PendingStudent]:
    """Yields each student as soon as all of their attempts have a verdict."""
    owners = {entry.student: (each, key) for each in pending for key, entry in each.to_grade.items()}
    yield from [each for each in pending if not each.to_grade]
    if owners:
        with progress(len(owners)) as advance:
            for verdict in verdicts:
                each, key = owners[verdict.student]
                each.add(key, verdict)
                if not each.to_grade:
                    yield each
                advance()
