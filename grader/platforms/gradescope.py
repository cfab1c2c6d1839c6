"""Supports Gradescope: builds the autograder's zip, and the results file that the autograder writes."""

import dataclasses
import shlex
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from grader.course.layout import SETTINGS, Assignment
from grader.disk import write_whole, zip_bytes
from grader.model.errors import UsageError
from grader.model.feedback import question_text, title_of
from grader.model.result import Result
from grader.model.settings import Limits

SCRIPTS = ("setup.sh", "run_autograder")
# The default container has 768 MB, half a CPU and 10 minutes, and going past them costs a student everything.
# The time must cover the hidden and the public checks, and the memory the grader's own processes too.
_LIMITS = {"memory_mb": 384, "submission_seconds": 100, "submission_mb": 100}


def with_container_limits(assignment: Assignment) -> Assignment:
    """Returns the assignment with limits that suit the default container. Limits that the course set are kept."""
    limits, defaults = assignment.settings.limits, Limits()
    lowered = {name: value for name, value in _LIMITS.items() if getattr(limits, name) == getattr(defaults, name)}
    return dataclasses.replace(assignment, settings=replace(assignment.settings, limits=replace(limits, **lowered)))


def write_autograder(assignment: Assignment, zip_path: Path) -> None:
    """Writes the autograder's zip, replacing only an earlier one. It holds the solutions, so keep it private."""
    if zip_path.exists() and not _is_autograder(zip_path):
        raise UsageError(f"{zip_path} exists and is not an autograder. Give another name.")
    zip_path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(zip_path, zip_bytes(_files(assignment), executable=SCRIPTS))


def _is_autograder(path: Path) -> bool:
    """Says whether the file is a zip that `write_autograder` wrote."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {*SCRIPTS, f"course/{SETTINGS.as_posix()}"} <= set(archive.namelist())


def _files(assignment: Assignment) -> Iterator[tuple[str, bytes]]:
    """Yields the name and content of each file in the zip: the scripts, the grader and the course."""
    from grader.handout.wheel import build_wheel, distributions

    for name in SCRIPTS:
        script = (Path(__file__).with_name("autograder") / name).read_text()
        yield name, script.replace("@ASSIGNMENT@", shlex.quote(assignment.name)).encode()
    wheel_name, wheel = build_wheel(full=True)
    yield wheel_name, wheel
    requirements = [f"./{wheel_name}", *distributions(assignment.settings.libraries).values()]
    yield "requirements.txt", "".join(f"{line}\n" for line in requirements).encode()
    for name, data in assignment.packed().items():
        yield f"course/{name}", data


def results(hidden: Result, public: Result) -> dict[str, Any]:
    """Returns the content of Gradescope's results.json, from the results of the hidden and the public checks.

    Students see only `public` until scores are published. Written answers are left to Gradescope's rubric.
    """
    tests: list[dict[str, Any]] = [
        {
            "name": f"{question.name}: public checks",
            "status": "passed" if all(check.status == "passed" for check in question.checks) else "failed",
            "output": question_text(public, question, is_public=True),
            "visibility": "visible",
        }
        for question in public.questions
    ]
    tests += [
        {
            "name": title_of(question),
            "score": question.score,
            "max_score": 0 if question.is_extra_credit else question.max_score,
            "status": "passed" if question.has_full_marks or question.is_dropped else "failed",
            "output": question_text(hidden, question),
            "visibility": "after_published",
        }
        for question in hidden.questions
        if question.written is None
    ]
    # The hidden run's notes can tell what passed there.
    if later := [note for note in hidden.notes if note not in public.notes]:
        tests.append({"name": "Notes", "output": "\n".join(later), "visibility": "after_published"})
    opening = "Hidden checks go further than these, and decide your score."
    return {
        "score": round(sum(question.score or 0 for question in hidden.questions if question.written is None), 6),
        "output": "\n".join([opening if public.questions else "Nothing could be graded. Submit again.", *public.notes]),
        "output_format": "text",  # the default would render a student's text as HTML
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
    }
