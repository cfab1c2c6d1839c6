"""Grades one submission, with none of the machinery of a class."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from grader.course.layout import find_course
from grader.course.modules import deactivate
from grader.disk import write_whole
from grader.model.errors import GraderFault, UsageError
from grader.model.result import Result
from grader.model.text import printable
from grader.platforms.listing import single_item
from grader.platforms.prairielearn import FAILED, other_copies
from grader.platforms.prairielearn import results as prairielearn_results
from grader.runs.task import GradingTask
from grader.submission.entry import Entry


def grade(
    path: str | os.PathLike[str],
    *,
    course: str | os.PathLike[str] | None = None,
    assignment: str | None = None,
    sandbox: bool = True,
) -> Result:
    """Grades one submission, as `grader grade` does, and returns its result.

    Call it from one thread at a time. For a whole class, `grader batch` is far quicker: it starts the sandbox once.

    Args:
        path: The student's work: a Python file, a notebook, a folder or a zip.
        course: The course's folder. By default it is the nearest one above the working folder, or the bundled one.
        assignment: The assignment's name. By default it is the course's default assignment.
        sandbox: Whether to confine the student's code. Without the sandbox, that code can reach your files.

    Returns:
        The result, whose fields are those of `grader grade --json`. Its `score` is None if the work is unreadable,
        awaits a mark, or met the grader's own fault, which `fault` then words.

    Raises:
        UsageError: If the path, the course or the assignment is wrong, or this machine cannot confine code.

    Example:
        result = grader.grade("ann.ipynb", course="mycourse", assignment="week3")
        print(result.score, [question.name for question in result.questions if not question.score])
    """
    path = Path(path)
    if not path.exists():
        raise UsageError(f"{path} does not exist.")
    chosen = find_course(None if course is None else Path(course), path).assignment(assignment)
    try:
        return grade_one(GradingTask(chosen, (path.resolve(),), "required" if sandbox else "off"), path)
    finally:
        deactivate()  # the course's modules must not hide the caller's own


def grade_one(
    task: GradingTask, path: Path, gradescope: Path | None = None, prairielearn: Path | None = None
) -> Result:
    """Grades the work at `path`. It also writes the results file of each hosted platform whose path is given."""
    item = single_item(path)
    entry = Entry(item.stem, item.parts("" if item.is_folder else item.name))
    for file in filter(None, (gradescope, prairielearn)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
    if gradescope:
        from grader.platforms.gradescope import with_container_limits

        task = replace(task, assignment=with_container_limits(task.assignment))
    if prairielearn:  # where students read their feedback, and then submit again
        secrets = (*task.other_secrets, *other_copies(path, task.assignment.root))
        task = replace(task, hides_scored_cases=True, other_secrets=secrets)
    with task.grading() as grade_entry:
        result = grade_entry(entry)
    if prairielearn:
        write_whole(prairielearn, msgspec.json.encode(prairielearn_results(result)))
    if gradescope and not result.fault:  # with no file, Gradescope reports the autograder's failure, and no score
        _write_for_gradescope(task, entry, result, gradescope)
    return result


@contextmanager
def reporting_to_prairielearn(path: Path | None) -> Iterator[None]:
    """Turns any failure into a "not gradable" results file at `path`, and logs the cause for the course's staff.

    PrairieLearn reads that file only after an exit status of 0, so the failure is raised again only if `path` is None.
    """
    try:
        yield
    except Exception as error:
        if path is None:
            raise
        is_worded = isinstance(error, (UsageError, GraderFault, OSError))
        print(f"Error: {printable(str(error) if is_worded else repr(error))}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, msgspec.json.encode(FAILED))


def _write_for_gradescope(task: GradingTask, entry: Entry, hidden: Result, path: Path) -> None:
    from grader.checker.check import check_work
    from grader.checker.describe import describe
    from grader.platforms.gradescope import results

    public = check_work(describe(task.reference), entry, mode=task.sandbox, secrets=task.secrets)
    write_whole(path, msgspec.json.encode(results(hidden, public)))
