"""Defines the commands for TAs. Each imports what it needs when it runs, so that `--help` stays quick."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grader.checker import options
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.runs.options import PublishOptions
    from grader.runs.publish import RunOutcome

TABLE = click.Path(exists=True, dir_okay=False, path_type=Path)
PLATFORMS = click.Choice(
    ["canvas", "moodle", "blackboard", "brightspace", "nbgrader", "github", "plain"], case_sensitive=False
)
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


def _publishing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that `batch` and `publish` share."""
    shared = [
        click.option("--gradebook", type=TABLE, help="The platform's exported grade file, or a roster, to fill in."),
        click.option("--column", metavar="TITLE", help="The grade file's column for the scores, if it has several."),
        click.option(
            "--overwrite", is_flag=True, help="Also replace scores in the grade file that the grader did not write."
        ),
        click.option(
            "--zero-missing", is_flag=True, help="Give 0 in the grade file to students who handed in nothing."
        ),
        click.option(
            "--due", metavar="TIME", help="The deadline, with its time zone: '2026-03-02 23:59 Europe/Paris'."
        ),
        click.option(
            "--late-penalty",
            metavar="AMOUNT",
            help="The cost of each started day late: points (2), or a share of full marks (10%).",
        ),
        click.option("--late-limit", metavar="DAYS", help="Work more than this many days late earns nothing."),
        click.option("--grace", metavar="MINUTES", help="Work up to this many minutes late counts as on time."),
        click.option("--times", metavar="FILE", help="A table of submission times, for a download that has none."),
        click.option("--extensions", metavar="FILE", help="A table of standing extensions: student, and days."),
    ]
    for option in reversed(shared):
        command = option(command)
    return command


def _publish_options(given: dict[str, Any]) -> "PublishOptions":
    """Gathers the values of the shared options, with those of `out` and `platform`."""
    from grader.runs.options import PublishOptions

    def typed(*names: str) -> dict[str, str]:
        values = {name: given.pop(name.replace("-", "_")) for name in names}
        return {name: text for name, text in values.items() if text is not None}

    late_options, tables = typed("due", "late-penalty", "late-limit", "grace"), typed("times", "extensions")
    if not given["gradebook"] and (given["column"] or given["overwrite"] or given["zero_missing"]):
        raise UsageError("--column, --overwrite and --zero-missing need --gradebook.")
    return PublishOptions(late_options=late_options, tables=tables, **given)


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("--prairielearn", type=options.FILE, help="Also write PrairieLearn's results file here.")
@click.option("--gradescope", type=options.FILE, help="Also write Gradescope's results file here.")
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

    from grader.model.errors import GraderFault
    from grader.model.feedback import text
    from grader.runs.single import grade_one, reporting_to_prairielearn
    from grader.runs.task import GradingTask

    with reporting_to_prairielearn(prairielearn):
        chosen = options.chosen_assignment(course, assignment, path)
        task = GradingTask(chosen, (path.resolve(),), "off" if no_sandbox else "required")
        result = grade_one(task, path, gradescope, prairielearn)
        click.echo(msgspec.json.format(msgspec.json.encode(result)) if as_json else text(result))
        if result.fault:
            raise GraderFault(result.fault)


@click.command()
@click.argument("path", type=options.EXISTING)
@click.option(
    "--out", type=options.FOLDER, required=True, help="The output folder. Give it again to resume or regrade."
)
@_publishing_options
@click.option(
    "--platform", type=PLATFORMS, help="Where the download came from. Default: recognised from the file names."
)
@click.option("--folder", metavar="NAME", help="Which assignment's folder to grade in nbgrader's submitted/.")
@click.option("--regrade", is_flag=True, help="Grade everything again, as after a change of Python or a library.")
@jobs
@click.option("--cluster", metavar="ADDRESS", help="Grade on a Dask cluster, given its scheduler's address.")
@options.course
@options.assignment
@no_sandbox
def batch(
    path: Path,
    folder: str | None,
    regrade: bool,
    jobs: int | None,
    cluster: str | None,
    course: Path | None,
    assignment: str | None,
    no_sandbox: bool,
    **others: Any,
) -> None:
    """Grade a whole class into an output folder.

    PATH is the bulk download from Canvas, Moodle, Blackboard, Brightspace or GitHub Classroom, nbgrader's submitted/
    folder, or any folder or zip with one file or folder for each student.

    Afterwards, mark and review the class with `grader mark`. Or open report.html in the output folder, enter marks in
    its marks.csv and run `grader publish`. If you give this command again, only changed work is regraded.

    The output folder remembers --due, --late-penalty, --late-limit, --grace, --times and --extensions. Give the value
    "none" to drop one.

    \b
    Examples:
      grader batch submissions.zip --out hw1
      grader batch submissions.zip --out hw1 --gradebook export.csv
      grader batch submissions.zip --out hw1 --late-penalty 10% \\
          --due '2026-03-02 23:59 Europe/Paris'
    """
    from grader.runs.options import BatchOptions
    from grader.runs.run import run_batch

    publishing, chosen = _publish_options(others), options.chosen_assignment(course, assignment, path)
    asked = BatchOptions(chosen, path, publishing, "off" if no_sandbox else "required", jobs, cluster, folder, regrade)
    _report(lambda: run_batch(asked))


@click.command()
@click.argument("out", type=options.EXISTING_FOLDER)
@_publishing_options
@click.option("--uploaded", is_flag=True, help="Note that the folder's feedback has just been uploaded.")
@click.option("--platform", type=PLATFORMS, help="Where the download came from, if the folder does not say.")
def publish(uploaded: bool, **others: Any) -> None:
    """Apply marks and the late rule to a graded class.

    OUT is the output folder of `grader batch`. This reads its marks.csv and the marks made with `grader mark`, and
    rewrites the scores, feedback, report, grade file and feedback zip. It runs no student code, and needs no download,
    course or sandbox.

    \b
    Examples:
      grader publish hw1 --gradebook export.csv
      grader publish hw1 --late-penalty 5% --extensions term.csv
      grader publish hw1 --uploaded
    """
    from grader.runs.publish import run_publish

    publishing = _publish_options(others)
    _report(lambda: run_publish(publishing, uploaded))


@click.command()
@click.option("--out", type=options.FOLDER, default="grader-demo", show_default=True, help="The output folder.")
@jobs
@options.course
@options.assignment
def demo(out: Path, jobs: int | None, course: Path | None, assignment: str | None) -> None:
    """Try the grader on a class of sample submissions.

    This grades the samples that come with the assignment, and writes the same files as `grader batch`. Afterwards, open
    the output folder with `grader mark`. With the bundled course, it also grades the other assignments' samples, each
    into a subfolder, as they have written answers to mark.

    \b
    Example:
      grader demo --out demo
    """
    from grader.runs.demo import run_demo

    chosen = options.chosen_assignment(course, assignment, None)
    if not chosen.samples.is_dir():
        raise UsageError(f"{chosen.name} has no samples. Put some submissions in {chosen.samples}.")
    _report(lambda: run_demo(chosen, out, jobs, with_others=assignment is None))


def _report(run: Callable[[], "RunOutcome"]) -> None:
    """Does a class run, prints its summary and exits with its status."""
    try:
        outcome = run()
    except KeyboardInterrupt:
        click.echo("\nStopped. The same command goes on from here.", err=True)
        sys.exit(INTERRUPTED)
    click.echo(outcome.summary)
    sys.exit(0 if outcome.complete else 1)


COMMANDS: list[click.Command] = [grade, batch, publish, demo]
