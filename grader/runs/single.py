"""Grades one submission, with none of the machinery of a class."""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from grader.course.layout import find_course
from grader.course.modules import deactivate
from grader.disk import write_whole
from grader.model.errors import UsageError
from grader.model.result import Result
from grader.platforms.listing import single_item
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
        task = replace(task, hides_scored_cases=True)
    with task.grading() as grade_entry:
        result = grade_entry(entry)
    if prairielearn:
        from grader.platforms.prairielearn import results

        write_whole(prairielearn, msgspec.json.encode(results(result)))
    if gradescope and not result.fault:  # with no file, Gradescope reports the autograder's failure, and no score
        _write_for_gradescope(task, entry, result, gradescope)
    return result


def _write_for_gradescope(task: GradingTask, entry: Entry, hidden: Result, path: Path) -> None:
    from grader.checker.check import check_work
    from grader.checker.describe import describe
    from grader.platforms.gradescope import results

    public = check_work(describe(task.reference), entry, mode=task.sandbox, secrets=task.secrets)
    write_whole(path, msgspec.json.encode(results(hidden, public)))
