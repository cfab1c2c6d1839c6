"""Defines the commands for students. Each imports what it needs when it runs, so that `--help` stays quick."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.checker import options
from grader.checker.main import run_commands
from grader.model.errors import UsageError

if TYPE_CHECKING:
    from grader.model.public import PublicAssignment


@click.command()
@click.argument("arguments", nargs=-1, metavar="[PATH] [QUESTION]...")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@options.course
@options.assignment
def check(arguments: tuple[str, ...], watch: bool, course: Path | None, assignment: str | None) -> None:
    """Run the worked examples and public checks on your answers.

    Run it in the handout's folder. It lists each question as not started, failing or passing, and then shows the first
    thing to fix. Name a file, an exercise or a question to check only that.

    \b
    Examples:
      grader check
      grader check tightest_rectangle
      grader check --watch
    """
    from grader.checker.check import checking, own_work

    paths = [argument for argument in arguments if Path(argument).exists()][:1]
    names = tuple(argument for argument in arguments if argument not in paths)
    public, path = _find(Path(paths[0]) if paths else None, course, assignment)
    exercises = {exercise.rpartition("/")[2]: exercise for exercise in public.stubs}  # without their packages
    known = public.exercise_by_question()
    names = tuple(name if name in known else exercises.get(name, name) for name in names)
    if path.suffix == ".py" and path.stem in exercises:
        names = names or (exercises[path.stem],)
        if any(path.with_stem(other).exists() for other in exercises if other != path.stem):
            path = path.parent  # it may import the exercises beside it

    saves = _saves(path if path.is_dir() else path.parent)  # editors save by replacing the file
    while True:
        with checking(public, names) as check_work:  # begun before a save, so that its libraries are ready by then
            from grader.checker.status import all_pass, status_text

            if watch and not next(saves, False):
                return
            result = check_work(own_work(path, public))
            if watch:
                click.clear()
            click.echo(status_text(result))
        if not watch:
            sys.exit(0 if all_pass(result) else 1)
        click.echo("Watching for changes. Press Ctrl-C to stop.")


def _saves(folder: Path) -> Iterator[bool]:
    """Yields once the folder is being watched, and then after each change in it, until Ctrl-C."""
    import watchfiles

    changes = watchfiles.watch(folder, yield_on_timeout=True, rust_timeout=200, raise_interrupt=False)
    yield from (True for count, changed in enumerate(changes) if changed or count == 0)


@click.command()
@click.argument("path", type=options.EXISTING, required=False)
@options.course
@options.assignment
def submit(path: Path | None, course: Path | None, assignment: str | None) -> None:
    """Pack your answers into submission.zip, the file to hand in.

    It packs the files that have answers, and those that they import or name. Then it runs the public checks on the
    packed copy, so that you know that it works by itself.

    \b
    Examples:
      grader submit
      grader submit hw1.ipynb
    """
    from grader.checker.check import check_work, own_work
    from grader.checker.handout import PACKED, PUBLIC_FILE
    from grader.checker.pack import files_that_count
    from grader.checker.status import all_pass, status_text
    from grader.disk import write_whole, zip_bytes
    from grader.model.text import printable

    public, path = _find(path, course, assignment)
    in_handout = path.is_file() and path.suffix != ".zip" and path.with_name(PUBLIC_FILE).exists()
    work = own_work(path.parent if in_handout else path, public)
    files = files_that_count(work, public, path.name if in_handout else None)
    if not files:
        problems = " ".join(map(str, work.problems))
        raise UsageError(f"There is no answer in {path} to hand in. Have you saved? {problems}".strip())
    packed = Path(PACKED).resolve()
    write_whole(packed, zip_bytes(files.items()))
    result = check_work(public, own_work(packed, public))
    click.echo(status_text(result))
    click.echo(printable(f"\nPacked {', '.join(files)}.\nHand in {packed}."))
    if not all_pass(result):
        click.echo("Not everything in it passes. You can hand it in as it is, or fix it and submit again.")
        sys.exit(1)


def _find(path: Path | None, course: Path | None, assignment: str | None) -> tuple["PublicAssignment", Path]:
    """Returns the assignment of the handout around the work, or else of a course; and the path of the work."""
    from grader.checker.handout import PUBLIC_FILE, handout_folder, read_public
    from grader.model.text import printable

    folder = None if course or assignment else handout_folder(path or Path()) or handout_folder(Path())
    public, folder = (read_public(folder / PUBLIC_FILE), folder) if folder else _from_course(path, course, assignment)
    click.echo(printable(f"Course: {public.settings.title}, assignment {public.assignment}"), err=True)
    return public, path or folder


def _from_course(path: Path | None, course: Path | None, assignment: str | None) -> tuple["PublicAssignment", Path]:
    """Describes an assignment of a course, for an instructor. In the course's own folder, the work is its stubs."""
    from importlib.util import find_spec

    from grader.checker.handout import PUBLIC_FILE

    if not find_spec("grader.authoring"):  # this is the students' checker, which cannot load a course
        raise UsageError(f"Run this in the handout's folder, the one that holds {PUBLIC_FILE}.")
    from grader.checker.describe import describe
    from grader.course.layout import find_course
    from grader.questions.reference import load_reference

    found, here = find_course(course), (path or Path()).resolve()
    inside = (name for name in found.assignments() if here.is_relative_to(found.root / "exercises" / name))
    chosen = found.assignment(assignment or next(inside, None))
    return describe(load_reference(chosen)), chosen.public if Path.cwd() == found.root else Path()


COMMANDS: list[click.Command] = [check, submit]


def main() -> None:
    """Runs the `grader` command of the students' checker."""
    run_commands(COMMANDS)
