"""Options that several commands share."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

course = click.option("--course", type=FOLDER, help="The course. Default: the nearest one, else the bundled one.")
assignment = click.option("--assignment", metavar="NAME", help="Default: the course's default assignment.")
