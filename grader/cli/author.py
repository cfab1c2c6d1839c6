"""Defines the commands for instructors. Each imports what it needs when it runs, so that `--help` stays quick."""

import os
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.checker import options

if TYPE_CHECKING:
    from grader.course.layout import Assignment

# Each has a template, new_KIND.txt.
KINDS = ("function", "prints", "plot", "class", "program", "value", "number", "choice", "written", "code", "tests")
every_assignment = click.option("--assignment", metavar="NAME", help="Default: every assignment of the course.")
jobs = click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="How many questions to work on at once. Default: one for each core.",
)


@click.command()
@click.argument("folder", type=options.FOLDER, metavar="DIR")
@click.option("--empty", is_flag=True, help="Leave out the bundled assignments.")
def init(folder: Path, empty: bool) -> None:
    """Start your own course, empty or as a copy of the bundled one.

    This makes two folders in DIR: exercises/ holds what students get, and reference/ holds the solutions and the
    course's settings.

    \b
    Examples:
      grader init cs101 --empty
      grader init theory
    """
    from grader.authoring.scaffold import start_course

    start_course(folder, empty)
    click.echo(f"Made a course in {folder}. Keep its repository private: reference/ holds the solutions.")
    click.echo("Next, in that folder: grader new ASSIGNMENT/EXERCISE")


@click.command()
@click.argument("name", metavar="ASSIGNMENT/EXERCISE")
@click.option("--kind", type=click.Choice(KINDS), default="function", show_default=True, help="Of its first question.")
@options.course
def new(name: str, kind: str, course: Path | None) -> None:
    """Add an exercise to your course.

    This writes two files for you to edit: the stub that students fill in, under exercises/, and your solution with its
    points and checks, under reference/. A new assignment is created if need be.

    \b
    Examples:
      grader new week3/discs
      grader new week3/stack --kind class
    """
    from grader.authoring.scaffold import start_exercise
    from grader.course.layout import find_course
    from grader.model.errors import UsageError

    found = find_course(course)
    if course is None and not Path.cwd().is_relative_to(found.root):
        raise UsageError("There is no course here. Start one with `grader init DIR`, or name one with --course.")
    stub, reference = start_exercise(found, name, kind)
    click.echo(f"Wrote {stub}\n  and {reference}\nEdit both, then: grader verify --assignment {stub.parent.name}")


@click.command("import")
@click.argument("source", type=options.EXISTING)
@click.option("--assignment", metavar="NAME", required=True, help="What to call it, such as week3.")
@click.option(
    "--starter",
    type=options.EXISTING_FOLDER,
    metavar="DIR",
    help="The files that students start from, for a folder of modules and tests.",
)
@options.course
def import_(source: Path, assignment: str, starter: Path | None, course: Path | None) -> None:
    """Bring an assignment over from another tool.

    SOURCE is an nbgrader source folder, an otter master notebook or its folder, or a folder of solution modules with
    their unittest or pytest files. This writes exercises/NAME and reference/NAME, lists what it could not bring over,
    and verifies the result. If there is no course here, it starts one.

    Import again after you change SOURCE. A file that you have edited since is never replaced.

    \b
    Examples:
      grader import ../old/source/ps1 --assignment ps1
      grader import hw02.ipynb --assignment hw02
      grader import autograder --assignment lab3 --starter handout
    """
    from grader.course.layout import open_course
    from grader.importing.source import read_source
    from grader.importing.writing import course_root, write_assignment
    from grader.model.text import printable

    root = course_root(course)
    draft = read_source(source, root, starter)
    lines = write_assignment(draft, root, assignment)
    lines += ["Not brought over as it stood:"] * bool(draft.notes)
    click.echo(printable("\n".join([*lines, *(f"  - {place}: {finding}" for place, finding in draft.notes)])))
    is_sound = _audit(open_course(root).assignment(assignment))
    if not draft.has_all_points:
        click.echo("It lacks some of the source's tests, which are listed above.")
    sys.exit(0 if is_sound and draft.has_all_points else 1)


@click.command()
@options.course
@every_assignment
@jobs
def lock(course: Path | None, assignment: str | None, jobs: int | None) -> None:
    """Draw the cases of new and changed questions.

    The cases and your solutions' results go into reference/ASSIGNMENT/cases.lock. Every command that needs the lock
    updates it, so use this one to do only that, as before a commit.

    \b
    Examples:
      grader lock
      grader lock --assignment week3 --jobs 4
    """
    from grader.model.text import printable
    from grader.questions.reference import load_reference

    is_broken = False
    for chosen in _assignments(course, assignment):
        broken = [part.broken for part in load_reference(chosen, jobs).lock.questions.values() if part.broken]
        verdict = "has questions that cannot be locked" if broken else "is locked"
        click.echo(printable("\n".join([f"{chosen.name} {verdict}.", *map(_listed, broken)])))
        is_broken |= bool(broken)
    sys.exit(int(is_broken))


@click.command()
@options.course
@every_assignment
@jobs
@click.option("--fresh", is_flag=True, help="Try the mistakes and mutants of unchanged questions too.")
def verify(course: Path | None, assignment: str | None, jobs: int | None, fresh: bool) -> None:
    """Check that the course grades correctly.

    Your solutions must earn full marks, untouched stubs must earn nothing, and the checks must catch known mistakes.
    Each problem is listed. The exit status is 0 only if there is none.

    \b
    Examples:
      grader verify
      grader verify --assignment week3
    """
    sound = [_audit(chosen, jobs, fresh) for chosen in _assignments(course, assignment)]
    sys.exit(0 if all(sound) else 1)


@click.command()
@click.option("--out", type=options.FOLDER, help="Where to write the students' handout, as a folder and a zip.")
@click.option(
    "--gradescope",
    type=options.FILE,
    metavar="FILE.zip",
    help="Write a Gradescope autograder. It holds the solutions.",
)
@options.course
@options.assignment
@jobs
def release(
    out: Path | None, gradescope: Path | None, course: Path | None, assignment: str | None, jobs: int | None
) -> None:
    """Verify an assignment and write its handout.

    The handout is what students get: the stubs, a notebook and a checker for the public checks, with no solutions.
    Nothing is written if `grader verify` would find a problem.

    \b
    Examples:
      grader release --assignment week3 --out handouts
      grader release --assignment week3 --gradescope autograder.zip
    """
    from grader.model.errors import UsageError

    if not out and not gradescope:
        raise UsageError("Give --out DIR for the handout, --gradescope FILE.zip for an autograder, or both.")
    if out and gradescope and gradescope.resolve().is_relative_to(out.resolve()):
        raise UsageError(f"The autograder holds the solutions. Write it outside {out}, which is for students.")
    chosen = options.chosen_assignment(course, assignment, None)
    if out and any(out.resolve().is_relative_to(chosen.root / half) for half in ("exercises", "reference")):
        raise UsageError(f"{out} is inside the course's own files. Choose another --out.")
    if not _audit(chosen, jobs):
        click.echo("Nothing was released.")
        sys.exit(1)
    if out:
        from grader.checker.describe import describe
        from grader.handout.release import write_handout
        from grader.questions.reference import load_reference

        click.echo("Wrote {} and {}.".format(*write_handout(describe(load_reference(chosen)), out)))
    if gradescope:
        from grader.platforms.gradescope import write_autograder

        write_autograder(chosen, gradescope)
        click.echo(f"Wrote {gradescope}. It holds the solutions: upload it to Gradescope only.")


def _assignments(course: Path | None, name: str | None) -> list["Assignment"]:
    """Returns the assignment of this name, or else all of the course's."""
    from grader.course.layout import find_course

    found = find_course(course)
    click.echo(f"Course: {found.settings.title} ({found.root})", err=True)
    return [found.assignment(each) for each in ([name] if name else found.assignments() or [""])]


def _listed(text: str) -> str:
    return "  - " + textwrap.indent(text.replace(f"{Path.cwd()}{os.sep}", ""), "      ").lstrip()


def _audit(assignment: "Assignment", jobs: int | None = None, is_fresh: bool = True) -> bool:
    """Audits one assignment, prints what was found, and returns whether it is sound."""
    from grader.authoring.verify import audit
    from grader.model.text import printable

    found = audit(assignment, jobs, is_fresh)
    if found.remembered:
        click.echo(f"Questions of {assignment.name} unchanged since the last verify: {found.remembered}.", err=True)
    lines = [f"{assignment.name} is {'NOT sound' if found.problems else 'sound'}."]
    lines += [f"  {found.summary}"] if found.summary else []
    lines += ["  What each known mistake scores:", *(f"    {line}" for line in found.scores)] if found.scores else []
    lines += map(_listed, (*found.problems, *(f"Warning: {warning}" for warning in found.warnings)))
    click.echo(printable("\n".join(lines)))
    return not found.problems


COMMANDS: list[click.Command] = [init, new, import_, lock, verify, release]
