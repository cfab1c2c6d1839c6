"""Commands for TAs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.cli import options
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.runs.request import Request

FILE = click.Path(dir_okay=False, path_type=Path)
TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLATFORMS = click.Choice(["canvas", "moodle", "blackboard", "brightspace", "nbgrader", "plain"], case_sensitive=False)
INTERRUPTED = 130

no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run student code unconfined, with time limits only.")
jobs = click.option("--jobs", type=click.IntRange(1), metavar="N", help="Submissions at once. Default: one a core.")


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--prairielearn", type=FILE, help="Also write PrairieLearn's results file here.")
@click.option("--gradescope", type=FILE, help="Also write Gradescope's results file here.")
@options.course
@options.assignment
@no_sandbox
def grade(
    path: Path,
    as_json: bool,
    prairielearn: Path | None,
    gradescope: Path | None,
    course: Path | None,
    assignment: str | None,
    no_sandbox: bool,
) -> None:
    """Grade one submission: a file, folder or zip."""
    import msgspec

    from grader.model.text import printable
    from grader.reports.feedback import text
    from grader.runs.grading import Job
    from grader.runs.single import grade_one

    job = Job(
        options.chosen_assignment(course, assignment, path), (path.resolve(),), "off" if no_sandbox else "required"
    )
    result = grade_one(job, path, gradescope, prairielearn)
    click.echo(msgspec.json.format(msgspec.json.encode(result)) if as_json else text(result))
    if result.fault:
        click.echo(f"Error: {printable(result.fault)}", err=True)
        sys.exit(1)


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option(
    "--out", type=options.FOLDER, required=True, help="The output folder. Give it again to resume or regrade."
)
@click.option("--gradebook", type=TABLE, help="The platform's exported grade file, or a roster, to fill in.")
@click.option("--column", metavar="TITLE", help="Its column for the scores, where there is a choice.")
@click.option("--overwrite", is_flag=True, help="Replace scores in it that came from elsewhere.")
@click.option("--due", metavar="TIME", help="Such as '2026-03-02 23:59 Europe/Paris'.")
@click.option("--late-penalty", metavar="AMOUNT", help="For each started day: points, or a share of full marks (10%).")
@click.option("--late-limit", metavar="DAYS", help="Work later than this earns nothing.")
@click.option("--grace", metavar="MINUTES", help="Work this little late is on time.")
@click.option("--platform", type=PLATFORMS, help="Default: recognised from the file names.")
@click.option("--folder", metavar="NAME", help="The assignment's folder in nbgrader's submitted/.")
@jobs
@click.option("--cluster", metavar="ADDRESS", help="Grade on the Dask cluster that has this scheduler.")
@options.course
@options.assignment
@no_sandbox
def batch(path: Path, course: Path | None, assignment: str | None, no_sandbox: bool, **others: Any) -> None:
    """Grade a class: a folder or zip with one entry a student, or a platform's download.

    The output folder remembers the four options of the late rule; the value "none" drops one.
    """
    from grader.runs.request import Request

    late = {name: others.pop(name.replace("-", "_")) for name in ("due", "late-penalty", "late-limit", "grace")}
    typed = {name: text for name, text in late.items() if text is not None}
    if not others["gradebook"] and (others["column"] or others["overwrite"]):
        raise UsageError("--column and --overwrite need --gradebook.")
    chosen = options.chosen_assignment(course, assignment, path)
    _run(Request(chosen, path, sandbox="off" if no_sandbox else "required", late_options=typed, **others))


@click.command()
@click.option("--out", type=options.FOLDER, default="grader-demo", show_default=True, help="The output folder.")
@jobs
@options.course
@options.assignment
def demo(out: Path, jobs: int | None, course: Path | None, assignment: str | None) -> None:
    """Grade the assignment's sample submissions as a class."""
    from grader.runs.request import Request

    chosen = options.chosen_assignment(course, assignment, None)
    if not chosen.samples.is_dir():
        raise UsageError(f"{chosen.name} has no samples. Put some submissions in {chosen.samples}.")
    _run(Request(chosen, chosen.samples, out, "preferred", jobs, platform="plain"))


def _run(request: "Request") -> None:
    try:
        from grader.runs.run import run_batch

        outcome = run_batch(request)
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command goes on from here.", err=True)
        sys.exit(INTERRUPTED)
    click.echo(outcome.summary)
    sys.exit(0 if outcome.complete else 1)


COMMANDS: list[click.Command] = [grade, batch, demo]
