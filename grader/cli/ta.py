"""Commands for TAs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options

if TYPE_CHECKING:
    from grader.course.layout import Assignment

no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run student code unconfined, with time limits only.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Default: one a core.")


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@options.course
@options.assignment
@no_sandbox
def grade(path: Path, as_json: bool, course: Path | None, assignment: str | None, no_sandbox: bool) -> None:
    """Grade one submission: a file, folder or zip."""
    import msgspec

    from grader.batch.grading import Job, grade_all, prepare
    from grader.platforms.listing import single_part
    from grader.submission.entry import Entry

    chosen = _assignment(course, assignment, path)
    item = single_part(path)
    entry = Entry(item.stem, item.parts("" if item.is_folder else item.name))
    prepare(chosen)
    [result] = grade_all(Job(chosen, (path.resolve(),), "off" if no_sandbox else "required"), [entry], 1)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(result)))
    else:
        from grader.reports.feedback import text

        click.echo(text(result))
    sys.exit(1 if result.fault else 0)


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option("--out", type=options.FOLDER, required=True, help="The output folder.")
@jobs
@click.option("--cluster", metavar="ADDRESS", help="Grade on the Dask cluster with this scheduler.")
@options.course
@options.assignment
@no_sandbox
def batch(
    path: Path,
    out: Path,
    jobs: int | None,
    cluster: str | None,
    course: Path | None,
    assignment: str | None,
    no_sandbox: bool,
) -> None:
    """Grade a class: a folder or zip with one entry a student, or a platform's download."""
    from grader.batch.grading import Job
    from grader.batch.run import run_batch

    job = Job(
        _assignment(course, assignment, path), (path.resolve(), out.resolve()), "off" if no_sandbox else "required"
    )
    sys.exit(0 if run_batch(job, path, out, jobs, cluster) else 1)


@click.command()
@click.option("--out", type=options.FOLDER, default="grader-demo", show_default=True, help="The output folder.")
@jobs
@options.course
@options.assignment
def demo(out: Path, jobs: int | None, course: Path | None, assignment: str | None) -> None:
    """Grade the assignment's sample submissions as a class."""
    from grader.batch.grading import Job
    from grader.batch.run import run_batch

    chosen = _assignment(course, assignment, None)
    sys.exit(0 if run_batch(Job(chosen, (out.resolve(),), "preferred"), chosen.samples, out, jobs, None) else 1)


def _assignment(course: Path | None, name: str | None, submitted: Path | None) -> "Assignment":
    from grader.course.layout import find_course
    from grader.reports.text import printable

    chosen = find_course(course, submitted).assignment(name)
    click.echo(printable(f"Course: {chosen.settings.title} ({chosen.root}), assignment {chosen.name}"), err=True)
    return chosen


COMMANDS: list[click.Command] = [grade, batch, demo]
