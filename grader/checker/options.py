"""Defines the options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from grader.course.layout import Assignment

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

course = click.option("--course", type=FOLDER, help="The course. Default: the nearest one, else the bundled one.")
assignment = click.option("--assignment", metavar="NAME", help="Default: the course's default assignment.")


def chosen_assignment(course: Path | None, name: str | None, submitted: Path | None) -> "Assignment":
    """Opens the assignment that the options name, and says which it is. `submitted` is the students' work."""
    from grader.course.layout import find_course
    from grader.model.text import printable

    chosen = find_course(course, submitted).assignment(name)
    click.echo(printable(f"Course: {chosen.settings.title} ({chosen.root}), assignment {chosen.name}"), err=True)
    return chosen
