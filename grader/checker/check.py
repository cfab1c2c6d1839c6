"""Runs the public checks on a student's files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from grader.checker.handout import PACKED, setup_of
from grader.model.public import PublicAssignment
from grader.model.result import Digests, Result
from grader.sandbox.opening import Mode, open_sandbox
from grader.submission.entry import Entry, Part
from grader.submission.files import Gathered, gather


def own_work(path: Path, public: PublicAssignment) -> Gathered:
    """Gathers a student's file or folder. A zip that `submit` left in the folder is an old copy, and no answer."""
    paths = [inner for inner in sorted(path.iterdir()) if inner.name != PACKED] if path.is_dir() else [path]
    parts = tuple(Part(each.name, str(each)) for each in paths)
    return gather(Entry(path.resolve().stem, parts), public.settings.limits)


def check_script(public: PublicAssignment, name: str) -> Result:
    """Checks the program that a notebook's cell has written to the working folder, with the modules beside it."""
    parts = tuple(Part(path.name, str(path)) for path in sorted(Path().glob("*.py")))
    return check_work(public, Entry(name, parts), (name,))


def check_work(
    public: PublicAssignment,
    work: Entry | Gathered,
    names: tuple[str, ...] = (),
    mode: Mode = "off",
    secrets: Sequence[Path] = (),
) -> Result:
    """Returns the result of the public checks. A student's own work runs unconfined, which works on every system."""
    with checking(public, names, mode, secrets) as check:
        return check(work)


@contextmanager
def checking(
    public: PublicAssignment, names: tuple[str, ...] = (), mode: Mode = "off", secrets: Sequence[Path] = ()
) -> Iterator[Callable[[Entry | Gathered], Result]]:
    """Gives the function that runs the public checks. The sandbox starts at once, so that it is ready sooner."""
    public.select(names)
    with open_sandbox(mode, secrets, public.settings.limits, lambda: setup_of(public)) as sandbox:
        # Imported now, while the child imports its own libraries.
        from grader.checker.plan import public_plan
        from grader.judge.grade import grade_work

        plan = public_plan(public, names)
        yield lambda work: grade_work(plan, sandbox, work, Digests())
