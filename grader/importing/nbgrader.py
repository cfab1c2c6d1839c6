"""Reads an nbgrader source folder, in which each cell's metadata gives its role."""

import ast
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.importing import autotests
from grader.importing.carrying import Carrier, CellCode
from grader.importing.draft import Draft, Note
from grader.importing.exercise import NotebookExercise
from grader.importing.files import Secrets, is_named_in, read_files
from grader.importing.names import QuestionNames, identifier
from grader.importing.nbgrader_config import Config, read_config
from grader.importing.notebook import Points, SourceCell, is_python, parse, statements
from grader.importing.partial_credit import may_give_a_score, scoring_test
from grader.importing.prelude import Prelude
from grader.importing.recording import recorded_values
from grader.model.errors import UsageError
from grader.submission.cells import WRAPPER_MAGIC

_Notebooks = dict[str, list[SourceCell]]
_IDLE_MAGIC = re.compile(rf"^(?:{WRAPPER_MAGIC}|%(?:matplotlib|config|load_ext|autoreload)\b.*)", re.M)


class _Role(Struct):
    grade_id: str = ""
    grade: bool = False
    solution: bool = False
    task: bool = False
    points: Points | None = None

    @property
    def is_test(self) -> bool:
        return self.grade and not self.solution and not self.task


def is_nbgrader(cells: list[SourceCell]) -> bool:
    return any("nbgrader" in cell.metadata for cell in cells)


def read_nbgrader(folder: Path, notebooks: _Notebooks, others: list[str], is_whole: bool) -> Draft:
    """Makes an exercise of each notebook. The other files are handed out, as in nbgrader, unless they look secret.

    Unless the folder `is_whole`, only the files that the notebook names belong to it.
    """
    draft = Draft("nbgrader")
    if any(cell.is_code and autotests.has_autotests(cell.source) for cells in notebooks.values() for cell in cells):
        others = [path for path in others if path != autotests.TEMPLATES_FILE]
        notebooks = _without_autotests(folder, notebooks, others, is_whole, draft)
    return _read(folder, notebooks, others, is_whole, draft)


def _without_autotests(
    folder: Path, notebooks: _Notebooks, others: list[str], is_whole: bool, draft: Draft
) -> _Notebooks:
    """Puts assertions in place of AUTOTEST lines, having run the solution for their values."""
    templates = autotests.read_templates(folder, draft)

    def with_tests(source_of: Callable[[SourceCell], str | None]) -> _Notebooks:
        """Returns the notebooks with a new source for each cell of AUTOTEST lines, or without the cell for None."""
        changed: _Notebooks = {path: [] for path in notebooks}
        for path, cell in ((path, cell) for path, cells in notebooks.items() for cell in cells):
            if not (cell.is_code and autotests.has_autotests(cell.source) and _role(cell).is_test):
                changed[path].append(cell)
            elif (source := source_of(cell)) is not None:
                changed[path].append(replace(cell, source=_below_docstring([templates.setup], source)))
        return changed

    with tempfile.TemporaryDirectory(prefix="grader-") as scratch:
        file = Path(scratch, "values.jsonl")
        recording = with_tests(lambda cell: autotests.as_recording(cell.source, cell.place, templates, file))
        trial = _read(folder, recording, others, is_whole, Draft(draft.tool))
        values, failures = recorded_values(trial, file) if trial.exercises else ({}, {})

    def assertions(cell: SourceCell) -> str | None:
        if (source := autotests.as_assertions(cell.source, cell.place, templates, values)) is None:
            failure = failures.get(_role(cell).grade_id, "the cell is not Python") or "one of them is never reached"
            draft.note(cell.place, Note.AUTOTEST, reason=failure)
        return source

    return with_tests(assertions)


def _read(folder: Path, notebooks: _Notebooks, others: list[str], is_whole: bool, draft: Draft) -> Draft:
    config = read_config(folder, draft)
    every = [cell for cells in notebooks.values() for cell in cells]
    names = QuestionNames(node for cell in every if cell.is_code for node in statements(cell.source))
    # An answer's cell is found by its id, so an id that two notebooks share must name neither question.
    ids = Counter(identifier(_role(cell).grade_id, "q") for cell in every)
    names.taken |= {name for name, count in ids.items() if count > 1}
    for order, (path, cells) in enumerate(notebooks.items(), 1):
        exercise = NotebookExercise(path, draft, names, others, order if len(notebooks) > 1 else None)
        carrier = Carrier([_code_of(cell, config) for cell in cells], exercise.public_prelude, exercise.secret_prelude)
        for at, cell in enumerate(cells):
            if _role(cell).is_test and cell.is_code:
                _add_test(exercise, cell, config, is_run=at <= carrier.last_to_run)
                if repeated := carrier.repeated_cells(at):
                    draft.note(cell.place, Note.REPEATED, cells=", ".join(f"cell {each + 1}" for each in repeated))
                if withheld := carrier.withheld(at):
                    draft.note(cell.place, Note.WITHHELD, names=", ".join(f"`{name}`" for name in withheld))
            else:
                _add_cell(exercise, cell, config)
            carrier.pass_cell(at)
        exercise.finish()
    secrets = Secrets(
        [cell.source.encode() for cell in every if _role(cell).solution and cell.is_code], draft.public.values()
    )
    text = "\n".join(cell.source for cell in every)
    others = [path for path in others if is_whole or is_named_in(path, text)]
    copies = {PurePosixPath(path).stem for path in notebooks}  # a notebook's export, as PDF or HTML
    for path, data in read_files(folder, others, draft).items():
        file = PurePosixPath(path)
        is_ignored = any(fnmatch(part, pattern) for part in file.parts for pattern in config.ignored)
        is_copy = file.suffix == ".ipynb" or (file.stem in copies and file.suffix in (".pdf", ".html", ".tex", ".md"))
        if is_ignored or is_copy or secrets.may_be_in(path, data):
            draft.secret[f"tests/{path}"] = data
            draft.note(path, Note.KEPT_SECRET)
        else:
            draft.public[path] = data
    return draft


def _role(cell: SourceCell) -> _Role:
    given: Any = cell.metadata.get("nbgrader", {})
    try:
        role = msgspec.convert({key: value for key, value in dict(given).items() if value != ""}, _Role, strict=False)
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise UsageError(f"{cell.place}: mend its nbgrader metadata. {error}") from None
    if (role.grade or role.task) and (not role.grade_id or role.points is None):
        raise UsageError(f"{cell.place}: give this graded cell an id and points in its nbgrader metadata.")
    return role


def _code_of(cell: SourceCell, config: Config) -> CellCode:
    if not cell.is_code:
        return CellCode([])
    if not _role(cell).is_test:
        return CellCode(
            statements(config.solution.unmarked(config.scheme.replaced(cell.source, cell.place), cell.place))
        )
    every, shown = _test_texts(cell, config)
    return CellCode(*(statements(_IDLE_MAGIC.sub("", text)) for text in (every, shown)))


def _test_texts(cell: SourceCell, config: Config) -> tuple[str, str]:
    """Returns the whole of a test cell, and what students see of it."""
    source, place = config.scheme.replaced(cell.source, cell.place), cell.place
    shown = config.solution.replaced(config.hidden.replaced(source, place), place).strip("\n")
    return config.hidden.unmarked(source, place), shown


def _add_cell(exercise: NotebookExercise, cell: SourceCell, config: Config) -> None:
    """Adds a cell that is no test: the author's text or code, an answer, or a task."""
    role, place = _role(cell), cell.place
    scheme, points = config.scheme.inside(cell.source, place), role.points or 0
    solution = config.scheme.replaced(cell.source, place)
    prompt, has_region = config.code_prompt if cell.is_code else config.text_prompt, config.solution.is_in(solution)
    shown = config.solution.replaced(config.hidden.replaced(solution, place), place, prompt)
    shown = prompt if role.solution and not has_region else shown
    solution = config.solution.unmarked(solution, place)
    if cell.is_code:
        if autotests.has_autotests(cell.source):
            exercise.draft.note(place, Note.STRAY_AUTOTEST)
        first = exercise.start_code_answer(role.grade_id, points, scheme) if role.grade or role.task else ""
        exercise.add_code(shown, solution, place, role.solution or has_region, first)
    elif role.grade and role.solution:
        prompt = "" if shown.strip() == Config().text_prompt else exercise.with_pictures(shown, cell)
        exercise.add_text_answer(role.grade_id, points, prompt, f"{solution}\n\n{scheme}")
    else:
        exercise.add_text(shown, cell)
        if role.task or role.grade:  # students add what cells they need
            exercise.cells.append(("code", exercise.start_code_answer(role.grade_id, points, scheme)))


def _add_test(exercise: NotebookExercise, cell: SourceCell, config: Config, is_run: bool) -> None:
    """Adds a test cell. If it `is_run`, the notebook keeps its visible part as code."""
    role, place = _role(cell), cell.place
    points = role.points or 0
    whole, shown = _test_texts(cell, config)
    every, visible = (_IDLE_MAGIC.sub("", text) for text in (whole, shown))
    try:
        secret_file = _test_file(every, exercise.secret_prelude)
        if is_scored := bool(points and may_give_a_score(secret_file)):
            secret_file = scoring_test(secret_file, points)
    except SyntaxError as error:
        where = f"{place}, line {error.lineno}" if error.lineno else place
        exercise.draft.note(where, Note.TEST_NOT_PYTHON, reason=error.msg)
        return
    body = statements(visible)
    has_test = any(not isinstance(node, ast.Import | ast.ImportFrom) and not _is_text(node) for node in body)
    public_file = _test_file(visible, exercise.public_prelude) if has_test else ""
    if is_scored and visible.strip() == every.strip() and may_give_a_score(public_file):
        public_file = scoring_test(public_file, points)
    if shown.strip() and not is_run:
        exercise.add_text(f"````python\n{shown}\n````")
    name = exercise.add_tests(role.grade_id, secret_file, public_file, points, all_or_nothing=not is_scored)
    if visible.strip() and is_run:
        exercise.add_locked(name, visible.strip("\n"), place)


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _test_file(code: str, prelude: Prelude) -> str:
    """Puts the lines that a test needs at its top, below the docstring that titles it."""
    return _below_docstring([ast.unparse(node) for node in prelude.lines_for(parse(code).body)], code)


def _below_docstring(first: list[str], code: str) -> str:
    body, lines = parse(code).body if is_python(code) else [], code.rstrip().split("\n")
    at = (body[0].end_lineno or 0) if body and _is_text(body[0]) else 0
    return "\n".join([*lines[:at], *first, *[""] * bool(first), *lines[at:], ""])
