"""The `grader` command. Each command imports what it needs when it runs, so that start-up stays short."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from importlib.util import find_spec

import click

from grader.model.errors import GraderFault, UsageError

# The students' checker is this package without the other two.
_AUDIENCES = [name for name in ("grader.cli.student", "grader.cli.ta", "grader.cli.author") if find_spec(name)]


@click.group(commands=[command for name in _AUDIENCES for command in import_module(name).COMMANDS])
def grader() -> None:
    """Grade Python courses: fast, in a sandbox, with feedback that teaches."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting a thread pool costs more than judging does
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor need they be searched for cycles at exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        grader(prog_name="grader")
    except (UsageError, GraderFault, OSError) as error:
        from grader.model.text import printable

        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
