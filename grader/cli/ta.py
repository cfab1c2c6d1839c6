"""Defines the commands for TAs. Each imports what it needs when it runs, so that `--help` stays quick."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.checker import options
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.runs.options import BatchOptions

FILE = click.Path(dir_okay=False, path_type=Path)
TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLATFORMS = click.Choice(["canvas", "moodle", "blackboard", "brightspace", "nbgrader", "plain"], case_sensitive=False)
INTERRUPTED = 130

no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run student code with time limits only. It can then reach your files."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many submissions to grade at once. Default: one for each core.",
)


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
    """Grade one submission and print its feedback.

    PATH is one student's work: a Python file, a notebook, a folder or a zip.

    \b
    Examples:
      grader grade ann.ipynb
      grader grade ann.zip --assignment week3 --json
    """
    import msgspec

    from grader.model.feedback import text
    from grader.model.text import printable
    from grader.runs.single import grade_one
    from grader.runs.task import GradingTask

    chosen = options.chosen_assignment(course, assignment, path)
    task = GradingTask(chosen, (path.resolve(),), "off" if no_sandbox else "required")
    result = grade_one(task, path, gradescope, prairielearn)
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
@click.option("--column", metavar="TITLE", help="The grade file's column for the scores, if it has several.")
@click.option("--overwrite", is_flag=True, help="Also replace scores in the grade file that the grader did not write.")
@click.option("--due", metavar="TIME", help="The deadline, with its time zone: '2026-03-02 23:59 Europe/Paris'.")
@click.option(
    "--late-penalty",
    metavar="AMOUNT",
    help="The cost of each started day late: points (2), or a share of full marks (10%).",
)
@click.option("--late-limit", metavar="DAYS", help="Work more than this many days late earns nothing.")
@click.option("--grace", metavar="MINUTES", help="Work up to this many minutes late counts as on time.")
@click.option(
    "--platform", type=PLATFORMS, help="Where the download came from. Default: recognised from the file names."
)
@click.option("--folder", metavar="NAME", help="Which assignment's folder to grade in nbgrader's submitted/.")
@jobs
@click.option("--cluster", metavar="ADDRESS", help="Grade on a Dask cluster, given its scheduler's address.")
@options.course
@options.assignment
@no_sandbox
def batch(path: Path, course: Path | None, assignment: str | None, no_sandbox: bool, **others: Any) -> None:
    """Grade a whole class into an output folder.

    PATH is the bulk download from Canvas, Moodle, Blackboard or Brightspace, nbgrader's submitted/ folder, or any
    folder or zip with one file or folder for each student.

    Afterwards, open report.html in the output folder. Enter marks and extensions in its marks.csv, then run the same
    command again: only changed work is regraded.

    The output folder remembers --due, --late-penalty, --late-limit and --grace. Give the value "none" to drop one.

    \b
    Examples:
      grader batch submissions.zip --out hw1
      grader batch submissions.zip --out hw1 --gradebook export.csv
      grader batch submissions.zip --out hw1 --late-penalty 10% \\
          --due '2026-03-02 23:59 Europe/Paris'
    """
    from grader.runs.options import BatchOptions

    late = {name: others.pop(name.replace("-", "_")) for name in ("due", "late-penalty", "late-limit", "grace")}
    typed = {name: text for name, text in late.items() if text is not None}
    if not others["gradebook"] and (others["column"] or others["overwrite"]):
        raise UsageError("--column and --overwrite need --gradebook.")
    chosen = options.chosen_assignment(course, assignment, path)
    _run(BatchOptions(chosen, path, sandbox="off" if no_sandbox else "required", late_options=typed, **others))


@click.command()
@click.option("--out", type=options.FOLDER, default="grader-demo", show_default=True, help="The output folder.")
@jobs
@options.course
@options.assignment
def demo(out: Path, jobs: int | None, course: Path | None, assignment: str | None) -> None:
    """Try the grader on a class of sample submissions.

    This grades the samples that come with the assignment, and writes the same files as `grader batch`. Afterwards, open
    report.html in the output folder.

    \b
    Example:
      grader demo --out demo
    """
    from grader.runs.options import BatchOptions

    chosen = options.chosen_assignment(course, assignment, None)
    if not chosen.samples.is_dir():
        raise UsageError(f"{chosen.name} has no samples. Put some submissions in {chosen.samples}.")
    _run(BatchOptions(chosen, chosen.samples, out, "preferred", jobs, platform="plain"))


def _run(batch_options: "BatchOptions") -> None:
    """Grades a class, prints the summary and exits with the run's status."""
    try:
        from grader.runs.run import run_batch

        outcome = run_batch(batch_options)
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command goes on from here.", err=True)
        sys.exit(INTERRUPTED)
    click.echo(outcome.summary)
    sys.exit(0 if outcome.complete else 1)


COMMANDS: list[click.Command] = [grade, batch, demo]
