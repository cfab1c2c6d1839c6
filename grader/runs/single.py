"""Grading one submission, with none of the machinery of a class."""

from dataclasses import replace
from pathlib import Path

import msgspec

from grader.disk import write_whole
from grader.model.result import Result
from grader.platforms.listing import single_item
from grader.runs.grading import Job, grade_all
from grader.submission.entry import Entry


def grade_one(job: Job, path: Path, gradescope: Path | None, prairielearn: Path | None) -> Result:
    """Also writes the results files of hosted platforms, where their paths are given."""
    item = single_item(path)
    entry = Entry(item.stem, item.parts("" if item.is_folder else item.name))
    for file in filter(None, (gradescope, prairielearn)):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True)
    if gradescope:
        from grader.platforms import gradescope as platform

        job = replace(job, assignment=platform.fitted(job.assignment))
    [result] = grade_all(job, [entry], 1)
    if prairielearn:
        from grader.platforms.prairielearn import results

        write_whole(prairielearn, msgspec.json.encode(results(result)))
    if gradescope and not result.fault:  # with no file, Gradescope reports the autograder's failure, not a score
        from grader.student.check import public_result

        public = public_result(job.assignment, entry, job.sandbox, job.secrets)
        write_whole(gradescope, msgspec.json.encode(platform.results(result, public)))
    return result
