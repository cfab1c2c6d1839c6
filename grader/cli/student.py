"""Commands for students."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import options

if TYPE_CHECKING:
    from grader.student.public import Public


@click.command()
@click.argument("arguments", nargs=-1, metavar="[PATH] [QUESTION]...")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@options.course
@options.assignment
def check(arguments: tuple[str, ...], watch: bool, course: Path | None, assignment: str | None) -> None:
    """Run the worked examples and public checks on your answers."""
    from grader.student.check import check_own_work, own_work
    from grader.student.status import all_pass, status_text

    paths = [argument for argument in arguments if Path(argument).exists()][:1]
    names = tuple(argument for argument in arguments if argument not in paths)
    public, path = _find(Path(paths[0]) if paths else None, course, assignment)
    if path.suffix == ".py" and path.stem in public.stubs:  # it may import the exercises beside it
        names = names or (path.stem,)
        path = (
            path.parent
            if any((path.parent / f"{name}.py").exists() for name in {*public.stubs} - {path.stem})
            else path
        )

    def run() -> bool:
        result = check_own_work(public, own_work(path, public), names)
        click.echo(status_text(result))
        return all_pass(result)

    if not watch:
        sys.exit(0 if run() else 1)
    import watchfiles

    folder = path if path.is_dir() else path.parent  # editors save by replacing the file
    changes = watchfiles.watch(folder, yield_on_timeout=True, rust_timeout=200, raise_interrupt=False)
    for count, changed in enumerate(changes):
        if changed or count == 0:
            click.clear()
            run()
            click.echo("Watching for changes. Press Ctrl-C to stop.")


@click.command()
@click.argument("path", type=options.EXISTING, required=False)
@options.course
@options.assignment
def submit(path: Path | None, course: Path | None, assignment: str | None) -> None:
    """Pack the files that count into submission.zip, and check that copy afresh."""
    from grader.disk import write_whole, zip_bytes
    from grader.model.errors import UsageError
    from grader.model.text import printable
    from grader.student.check import check_own_work, own_work
    from grader.student.pack import files_that_count
    from grader.student.public import FILE, PACKED
    from grader.student.status import all_pass, status_text

    public, path = _find(path, course, assignment)
    in_handout = path.is_file() and path.suffix in (".py", ".ipynb") and path.with_name(FILE).exists()
    work = own_work(path.parent if in_handout else path, public)
    files = files_that_count(work, public, path.name if in_handout else None)
    if not files:
        problems = " ".join(map(str, work.problems))
        raise UsageError(f"There is no answer in {path} to hand in. Have you saved? {problems}".strip())
    packed = Path(PACKED).resolve()
    write_whole(packed, zip_bytes(files.items()))
    result = check_own_work(public, own_work(packed, public))
    click.echo(status_text(result))
    click.echo(printable(f"\nPacked {', '.join(files)}.\nHand in {packed}."))
    if not all_pass(result):
        click.echo("Not everything in it passes. You can hand it in as it is, or fix it and submit again.")
        sys.exit(1)


def _find(path: Path | None, course: Path | None, assignment: str | None) -> tuple["Public", Path]:
    """The handout around the work, else a course; and the work, which by default is that handout or course's stubs."""
    from grader.model.errors import UsageError
    from grader.model.text import printable
    from grader.student.public import FILE, handout_folder, read_public

    folder = None if course or assignment else handout_folder(path or Path()) or handout_folder(Path())
    if folder:
        public = read_public(folder / FILE)
    else:
        try:
            from grader.handout.describe import describe
        except ModuleNotFoundError:  # this is the students' checker, which has no course
            raise UsageError(f"Run this in the handout's folder, the one that holds {FILE}.") from None
        from grader.course.layout import find_course

        found = find_course(course)
        inside = [
            name
            for name in found.assignments()
            if (path or Path()).resolve().is_relative_to(found.root / "exercises" / name)
        ]
        chosen = found.assignment(assignment or next(iter(inside), None))
        public, folder = describe(chosen), chosen.public if Path.cwd() == found.root else Path()
    click.echo(printable(f"Course: {public.settings.title}, assignment {public.assignment}"), err=True)
    return public, path or folder


COMMANDS: list[click.Command] = [check, submit]
