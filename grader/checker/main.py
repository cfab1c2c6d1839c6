"""Runs the `grader` command, with whichever subcommands are installed."""

import atexit
import gc
import io
import os
import sys

import click

from grader.model.errors import GraderFault, UsageError
from grader.model.text import printable
from grader.model.version import __version__


def _start_logging(_: click.Context, __: click.Parameter, is_wanted: bool) -> None:
    if is_wanted:
        import logging

        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
        logging.getLogger("grader").setLevel(logging.INFO)


_verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_start_logging,
    help="Log each step to standard error.",
)


@click.group()
@click.version_option(__version__, message="%(prog)s %(version)s")
@_verbose
def grader() -> None:
    """Grade Python courses: fast, in a sandbox, with feedback that teaches.

    \b
    Each command has examples in its own help:
      grader check --help
    """


def run_commands(commands: list[click.Command]) -> None:
    """Runs the one of these commands that the arguments name, and exits with its status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a thread pool costs more than judging does
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor need they be searched for cycles at exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    for command in commands:
        grader.add_command(_verbose(command))
    try:
        grader(prog_name="grader")
    except (UsageError, GraderFault, OSError) as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
