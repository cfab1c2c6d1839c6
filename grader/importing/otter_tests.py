"""Turns the test cells of an otter question into a test file, in whichever of otter's two formats the notebook uses."""

import ast
import pprint
import re
from dataclasses import dataclass

from msgspec import Struct, structs

from grader.importing.draft import Draft, Note
from grader.importing.notebook import Points, SourceCell, parse
from grader.importing.otter_blocks import Question, read_settings
from grader.importing.prelude import Prelude
from grader.importing.regions import Region
from grader.model.errors import UsageError

_CONFIG = Region("BEGIN TEST CONFIG", "END TEST CONFIG")
_NUMPY_TESTS = ("all", "any", "isclose", "isfinite", "isnan")
_HIDDEN = re.compile(r"\s*#.*\bhidden\b", re.I)


class _Settings(Struct):
    points: Points | None = None
    hidden: bool | None = None
    success_message: str | None = None
    failure_message: str | None = None


@dataclass
class Case:
    """One test cell."""

    settings: _Settings
    body: list[ast.stmt]
    output: str  # which a doctest expects

    @property
    def is_function(self) -> bool:
        return len(self.body) == 1 and isinstance(self.body[0], ast.FunctionDef)

    @property
    def options(self) -> dict[str, object]:
        return {key: value for key, value in structs.asdict(self.settings).items() if value is not None}


def read_cases(question: Question, cells: list[SourceCell], as_doctests: bool, draft: Draft) -> list[Case]:
    """Reads a question's test cells, and gives each its points. One that cannot run is noted and left out."""
    cases = []
    for cell in cells:
        settings = read_settings(_CONFIG.inside(cell.source, cell.place), _Settings, cell.place)
        settings.hidden = bool(_HIDDEN.match(cell.source)) if settings.hidden is None else settings.hidden
        if settings.success_message:
            draft.note(cell.place, Note.SETTING, name="success_message")
        if settings.failure_message and settings.hidden:  # it may give the test away
            draft.note(cell.place, Note.SETTING, name="failure_message")
        cases.append(Case(settings, [], "".join(map(_text_of, cell.outputs))))
    _share_points(question, [case.settings for case in cases])
    for case, cell in zip(cases, cells, strict=True):
        try:
            case.body = parse(_CONFIG.replaced(cell.source, cell.place)).body or [ast.Pass()]
        except SyntaxError as error:
            draft.note(cell.place, Note.TEST_NOT_PYTHON, reason=error.msg)
            continue
        if not as_doctests and not isinstance(case.body[0], ast.FunctionDef):
            raise UsageError(f"{cell.place}: with `ok_format: false`, a test cell must start with a function.")
        if as_doctests:
            _accept_any_boolean(case)
        if as_doctests and not cell.outputs and cell.execution_count is None and isinstance(case.body[-1], ast.Expr):
            draft.note(cell.place, Note.NO_OUTPUT)
    return [case for case in cases if case.body]


def _accept_any_boolean(case: Case) -> None:
    """Prints a comparison's result, since NumPy's booleans show as `np.True_` in version 2 and as `True` before it."""
    last, expected = case.body[-1], case.output.strip().removeprefix("np.").removesuffix("_")
    if isinstance(last, ast.Expr) and expected in ("True", "False"):
        is_numpys = isinstance(last.value, ast.Call) and getattr(last.value.func, "attr", "") in _NUMPY_TESTS
        if is_numpys or isinstance(last.value, ast.Compare):
            last.value, case.output = ast.Call(ast.Name("print", ast.Load()), [last.value], []), expected


def _text_of(output: dict[str, object]) -> str:
    data = output.get("data")
    return str(output.get("text") or (data.get("text/plain", "") if isinstance(data, dict) else ""))


def _share_points(question: Question, cases: list[_Settings]) -> None:
    """Follows otter: cases without points share what is left of the question's, or of 1 if nothing has any."""
    total = question.settings.points
    if isinstance(total, dict):
        total = total.get("each", 1) * len(cases)
    if isinstance(total, list):
        if len(total) != len(cases):
            raise UsageError(f"{question.place}: give one number in `points` for each of the {len(cases)} tests.")
        for case, points in zip(cases, total, strict=True):
            case.points = points
        return
    given, rest = sum(case.points or 0 for case in cases), [case for case in cases if case.points is None]
    if total is not None and round(given - total, 9) > 0:
        raise UsageError(f"{question.place}: its tests have {given:g} points, so raise `points` from {total:g}.")
    for case in rest:
        case.points = max(0, (total if total is not None else given or 1) - given) / len(rest)


def doctest_file(name: str, cases: list[Case], prelude: Prelude) -> str:
    """Writes cases in otter's OK format, in which each is a doctest that expects the cell's saved output."""
    written = []
    for case in cases:
        code = [
            ">>> " + ast.unparse(node).replace("\n", "\n... ") for node in (*prelude.lines_for(case.body), *case.body)
        ]
        output = [line if line.strip() else "<BLANKLINE>" for line in case.output.splitlines()]
        written.append(case.options | {"code": "\n".join(code + output) + "\n"})
    test = {"name": name, "suites": [{"type": "doctest", "cases": written}]}
    return f"OK_FORMAT = True\n\ntest = {pprint.pformat(test, width=110, sort_dicts=False)}\n"


def function_file(name: str, cases: list[Case], prelude: Prelude) -> str:
    """Writes cases as functions, whose parameters are the student's variables. A library is imported instead."""
    functions: dict[str, ast.FunctionDef] = {}
    for number, case in enumerate(cases, 1):
        function = ast.parse(ast.unparse(case.body[0])).body[0]
        assert isinstance(function, ast.FunctionDef)
        if not function.name.startswith("test_") or function.name in functions:
            function.name = f"test_{number}_{function.name.removeprefix('test_')}"
        function.args.args = [each for each in function.args.args if not prelude.provides(each.arg)]
        options = ", ".join(f"{key}={value!r}" for key, value in case.options.items())
        function.decorator_list.insert(0, ast.parse(f"test_case({options})", mode="eval").body)
        functions[function.name] = function
    first = ["from otter.test_files import test_case", *map(ast.unparse, prelude.lines_for(functions.values()))]
    return "\n\n\n".join(["\n".join([*first, "", "OK_FORMAT = False"]), *map(ast.unparse, functions.values())]) + "\n"
