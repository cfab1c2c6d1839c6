"""Commands for students."""

import click

COMMANDS: list[click.Command] = []
