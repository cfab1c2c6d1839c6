"""Defines `run`, with which a check sees what a call prints, writes and draws."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from greenlet import getcurrent
from msgspec.structs import replace

from grader.checks.compare import normal
from grader.checks.expectations import tree_of
from grader.checks.line import Line
from grader.checks.observation import with_inputs
from grader.checks.proxy import Proxy, Student
from grader.course.modules import CourseError
from grader.guest.case_folder import CaseFolder
from grader.guest.observing import observe, seed_generators
from grader.wire.calls import Scene
from grader.wire.decode import inert_value
from grader.wire.run import Run


def run(
    function: Callable[..., Any],
    /,
    *arguments: Any,
    stdin: str | None = None,
    args: list[str] | None = None,
    files: dict[str, str | bytes] | None = None,
    seed: int | None = None,
    **keywords: Any,
) -> Run:
    """Calls a function from a check, and returns all that it did: its output, value, exit status, files and plots.

    Args:
        function: `student`, a method of one of the student's objects, or the reference.
        *arguments: The function's arguments.
        stdin: Its standard input. This and the next three are by default the case's own.
        args: Its command-line arguments.
        files: The files that it finds, as text or bytes by name.
        seed: The seed of `random` and `numpy.random`.
        **keywords: The function's arguments by name.

    Example:
        assert run(student, 3).lines == ["3", "2", "1"]
    """
    line: Line | None = getattr(getcurrent(), "line", None)
    if line is None:
        raise CourseError("`run` works only inside a check.")
    given = {"stdin": stdin, "args": args, "files": files, "seed": seed}
    scene = with_inputs(line.scene or line.blank_scene(), given)
    if isinstance(function.__self__ if inspect.ismethod(function) else function, Student | Proxy):
        return line.run(lambda: function(*arguments, **keywords), scene)
    return _run_here(functools.partial(function, *arguments, **keywords), scene, line)


def _run_here(action: Callable[[], Any], scene: Scene, line: Line) -> Run:
    """Runs the course's own code in the judge, and returns its run in the form that a student's has."""
    with line.modules.in_folder(is_needed=scene.files is not None), line.unreachable():
        seed_generators(scene.seed or 0)
        done = observe(action, replace(scene, prints=False), None if scene.files is None else CaseFolder(), 2**30)
    observed: Run = normal(inert_value(tree_of(done)), whole=True)
    return observed
