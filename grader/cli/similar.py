"""Defines `grader similar`. It imports what it needs when it runs, so that `--help` stays quick."""

from pathlib import Path

import click

from grader.checker import options


@click.command()
@click.argument("out", type=options.EXISTING_FOLDER)
def similar(out: Path) -> None:
    """List pairs of students whose work is unusually alike.

    OUT is the output folder of `grader batch`. This writes similar.csv there, likeliest pair first, each with its
    evidence. A pair is a reason to look, and proves nothing. `grader mark` shows each pair side by side.

    It changes no score, runs no student code, and needs no download, course or sandbox.

    \b
    Example:
      grader similar hw1
    """
    from grader.similarity.run import TABLE, compare_class
    from grader.similarity.wording import summary

    click.echo(summary(compare_class(out), out / TABLE))


COMMANDS: list[click.Command] = [similar]
