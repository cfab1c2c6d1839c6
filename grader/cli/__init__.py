"""The `grader` command. Each command imports what it needs when it runs, so that start-up stays short."""

import os
import sys

import click

from grader.cli import author, student, ta
from grader.errors import GraderFault, UsageError


@click.group(commands=[*student.COMMANDS, *ta.COMMANDS, *author.COMMANDS])
def grader() -> None:
    """Grade Python courses: fast, in a sandbox, with feedback that teaches."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a thread pool costs more than judging does
    try:
        grader(prog_name="grader")
    except (UsageError, GraderFault, OSError) as error:
        from grader.reports.text import printable

        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
