"""Commands for TAs."""

import click

COMMANDS: list[click.Command] = []
