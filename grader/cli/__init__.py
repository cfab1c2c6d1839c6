"""The whole `grader` command: the students' subcommands, and those for TAs and instructors."""

from grader.checker import commands as student
from grader.checker.main import run_commands
from grader.cli import author, mark, similar, ta


def main() -> None:
    run_commands([*student.COMMANDS, *ta.COMMANDS, *mark.COMMANDS, *similar.COMMANDS, *author.COMMANDS])
