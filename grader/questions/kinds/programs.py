"""A question whose answer is a whole script, which is run afresh for each case."""

import ast
import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from grader.checks.observation import SCENE_INPUTS, TEXT_IGNORES, Observation
from grader.checks.suite import ABS, REL, Check, CheckSuite, require, require_pinned, require_seconds
from grader.course.modules import CourseModules, calling_place
from grader.questions.examples import Example
from grader.questions.kinds.functions import FunctionQuestion
from grader.questions.observed import all_inputs, checked_ignore, fixed_inputs
from grader.questions.options import checked_options, checked_points
from grader.questions.reference import declare
from grader.questions.transcripts import read_transcripts


def program(
    *misplaced: Any,
    points: float | None = None,
    stdin: Any = None,
    args: Any = None,
    files: Any = None,
    seed: Any = None,
    inputs: Any = None,
    cases: int = 100,
    pinned: Sequence[dict[str, Any]] = (),
    weight: float = 3,
    compare: bool = True,
    partial: bool = False,
    ignore: str | Collection[str] = (),
    plots: bool = False,
    raises: type[BaseException] | tuple[type[BaseException], ...] = (),
    rel: float | None = None,
    abs: float | None = None,
    seconds: float | None = None,
    **options: Any,
) -> Callable[[Callable[[], Any]], Any]:
    """Makes a function the reference of a program. The student's file of that name is run as a script on each case.

    What it prints, its exit status and the files that it writes must agree. The prompts given to `input`, white space
    at the ends of lines and blank lines at the end are not compared.

    Args:
        points: What the question is worth.
        stdin: A strategy of the text that is typed in.
        args: A strategy of lists of command-line arguments.
        files: A strategy of dicts from a file's name to its text or bytes; or such a dict, with strategies in it.
        seed: A strategy of whole numbers, which seed `random` and `numpy.random`. By default the seed is 0.
        inputs: One strategy that draws a dict of those four, where they depend on each other.
        cases: How many cases to draw.
        pinned: Cases that are always there, each a dict such as `{"stdin": "50\\n"}`.
        weight: The weight of the comparison with the reference, against 1 for a check that you add.
        compare: Whether to compare with the reference. Write False, and add checks, where several outputs are right.
        partial: Whether the comparison pays for the share of its cases that pass, and not all or nothing.
        ignore: What may differ: "case", "spacing", "punctuation", "number format", "wording" or "line order".
        plots: Whether to compare what it draws with Matplotlib.
        raises: Exceptions that count as results: where the reference ends with one, the student's program must too.
        rel: The tolerance on printed numbers, as a share of the right one. Giving it ignores "number format".
        abs: The tolerance on printed numbers near 0. Giving it ignores "number format".
        seconds: The time for all of this question's runs together. It replaces the course's limits.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If an argument is wrong. The message says what to write.

    Example:
        @program(points=3, stdin=st.integers(0, 100).map("{}\\n".format))
        def verdict():
            print("pass" if int(input("Score: ")) >= 50 else "fail")
    """
    require(not misplaced, 'Name the arguments: @program(points=2, stdin=st.just("3\\n"))')
    worth, shared, place = checked_points(points), checked_options(options), calling_place()
    require_seconds(seconds)
    require_pinned(pinned)
    scene = {"stdin": stdin, "args": args, "files": files, "seed": seed}
    scene = {name: value for name, value in scene.items() if value is not None}
    drawn = all_inputs(inputs, scene, cases)
    ignored = checked_ignore(ignore, TEXT_IGNORES) + ("number format",) * (rel is not None or abs is not None)

    def define(reference: Callable[[], Any]) -> Any:
        is_bare = inspect.isfunction(reference) and not inspect.signature(reference).parameters
        require(is_bare, "A program's reference is a function with no parameters. It uses input() and sys.argv.")
        suite = CheckSuite(
            reference=reference,
            place=place,
            inputs=drawn,
            pinned=pinned,
            fixed=fixed_inputs(scene),
            raises=raises if isinstance(raises, tuple) else (raises,),
            rel=REL if rel is None else rel,
            abs=ABS if abs is None else abs,
            seconds=seconds,
            observation=Observation(SCENE_INPUTS, True, True, plots, f"{reference.__name__}.py", ignore=ignored),
        )
        if compare:
            suite.require_fitting(inputs)
            suite.add_check(Check("value", "Does what the statement says.", place, weight, partial=partial))
        return declare(ProgramQuestion(points=worth, place=place, options=shared, suite=suite)).declared_as

    return define


class ProgramQuestion(FunctionQuestion):
    kind = "programs"
    is_script = True

    def finish_loading(self, name: str, exercise: str) -> None:
        super().finish_loading(name, exercise)
        require(
            name == exercise,
            f"a program has its exercise's name, since students hand in {name}.py. "
            f"Call it `{exercise}`, or move it to {name}.py, with a stub of that name.",
        )

    def read_examples(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> list[Example]:
        runs = read_transcripts(path, self.suite, modules)
        return [Example("", raises=raised, events=events, scene=scene) for scene, events, raised in runs]

    @property
    def stub_form(self) -> str:
        return f"{self.name}.py"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        yield from ()  # the whole file is the stub

    def solution_source(self) -> str:
        return f'if __name__ == "__main__":\n    {self.name}()'
