"""Reads otter master notebooks."""

import posixpath
import re
import textwrap
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from grader.importing import otter_cells
from grader.importing.draft import Draft, Note
from grader.importing.exercise import NotebookExercise
from grader.importing.files import Secrets, is_named_in, read_files
from grader.importing.names import QuestionNames
from grader.importing.notebook import SourceCell, statements
from grader.importing.otter_blocks import Master, Question, read_master, read_settings
from grader.importing.otter_tests import doctest_file, function_file, read_cases
from grader.importing.regions import SOLUTION
from grader.model.text import points as show_points
from grader.submission.sheet import OTTER_PROMPT


class _Tests(Struct):
    ok_format: bool = True


class _Seed(Struct):
    variable: str | None = None
    student_value: int | None = None


class _Settings(Struct):
    """The settings that bear on questions, files and scores. The rest are about otter's own handout and packaging."""

    config_file: str | None = None
    files: list[str] = []
    autograder_files: list[str] = []
    student_files: list[str] = []
    tests: _Tests | None = None
    seed: _Seed | int | None = None
    generate: dict[str, Any] | bool | None = None
    plugins: list[Any] = []
    show_question_points: bool = False


_SCORING = ("score_threshold", "points_possible", "plugins", "grade_from_log")  # under `generate`


def read_otter(folder: Path, notebooks: dict[str, list[SourceCell]], others: list[str], is_whole: bool) -> Draft:
    """Makes an exercise of each notebook. `is_whole` says that the folder was named, so all in it is accounted for."""
    draft = Draft("otter-grader")
    code = [cell.source for cells in notebooks.values() for cell in cells if cell.is_code]
    names = QuestionNames(node for text in code for node in statements(text))
    settings = []
    for order, (path, cells) in enumerate(notebooks.items(), 1):
        master = read_master(cells)
        settings.append((master.settings.place, _read_settings(master, folder, draft)))
        exercise = NotebookExercise(path, draft, names, others, order if len(notebooks) > 1 else None)
        reader = _Reader(exercise, settings[-1][1])
        for part in master.parts:
            reader.add_question(part) if isinstance(part, Question) else reader.add_cell(part)
        exercise.finish()
    _add_files(draft, folder, others, settings, is_whole)
    return draft


def _read_settings(master: Master, folder: Path, draft: Draft) -> _Settings:
    text, place = master.settings.source, master.settings.place
    settings = read_settings(text, _Settings, place)
    if name := settings.config_file:
        settings = read_settings(text, _Settings, place, read_settings((folder / name).read_bytes(), dict, name))
    generate = settings.generate if isinstance(settings.generate, dict) else {}
    if settings.seed is not None or generate.get("seed") is not None:
        draft.note(place, Note.SEED)
    for name in (*(key for key in _SCORING if generate.get(key)), *["plugins"] * bool(settings.plugins)):
        draft.note(place, Note.SETTING, name=name)
    return settings


class _Reader:
    """Adds a master notebook's cells and questions to its exercise."""

    def __init__(self, exercise: NotebookExercise, settings: _Settings) -> None:
        self.exercise, self.draft, self.settings = exercise, exercise.draft, settings

    def add_cell(self, cell: SourceCell, is_answer: bool = False, first_line: str = "") -> None:
        text = otter_cells.without_ignored(cell.source, cell.place)
        if not cell.is_code:
            self.exercise.add_text(SOLUTION.replaced(text, cell.place), cell)
            return
        # The reference gets the students' seeds, so that `verify` shows any test that needs the old grader's.
        unseeded = otter_cells.without_seeds(text)
        code = otter_cells.without_otter(unseeded)
        for note in (Note.SEED,) * (unseeded != text) + (Note.OLD_TOOL,) * (code != unseeded):
            self.draft.note(cell.place, note)
        if isinstance(seed := self.settings.seed, _Seed) and seed.variable and seed.student_value is not None:
            code = re.sub(rf"(?m)^( *{re.escape(seed.variable)} *=)(?!=).*", rf"\1 {seed.student_value}", code)
        shown = otter_cells.for_students(code, cell.place)
        self.exercise.add_code(shown, code, cell.place, is_answer or shown != code, first_line)

    def add_question(self, question: Question) -> None:
        name, settings = str(question.settings.name), question.settings
        blocks = {kind: [cell for block, cell in question.cells if block == kind] for kind in ("tests", "question")}
        tests = [
            replace(cell, source=otter_cells.without_ignored(cell.source, cell.place))
            for cell in blocks["tests"]
            if cell.is_code
        ]
        as_doctests = (self.settings.tests or _Tests()).ok_format
        cases = read_cases(question, tests, as_doctests, self.draft) if tests else []
        total = round(sum(case.settings.points or 0 for case in cases), 6)
        by_hand = settings.points if isinstance(settings.points, float) else None
        if settings.manual and by_hand is None:
            self.draft.note(question.place, Note.NO_POINTS, name=name)
        elif not settings.manual and not tests:
            self.draft.note(question.place, Note.NO_TESTS, name=name)
        by_hand = 1 if by_hand is None else by_hand
        texts = [cell for cell in blocks["question"] if cell.cell_type == "markdown"]
        if self.settings.show_question_points and texts:
            texts[-1].source += f"\n\n_Points:_ {show_points(by_hand if settings.manual else total)}"
        self.add_cells(question, by_hand)
        if cases:
            # As a doctest, a function that nothing calls would pass for everyone.
            write = doctest_file if as_doctests and not all(case.is_function for case in cases) else function_file
            public = [case for case in cases if not case.settings.hidden]
            every = write(name, cases, self.exercise.secret_prelude)
            visible = write(name, public, self.exercise.public_prelude) if public else ""
            self.exercise.add_tests(name, every, visible, total, settings.all_or_nothing)

    def add_cells(self, question: Question, by_hand: float) -> None:
        """Adds a question's statement and its answer's cells. Text in its solution block is for whoever marks it."""
        name, exercise = str(question.settings.name), self.exercise
        answer = [(block, cell) for block, cell in question.cells if block in ("prompt", "solution")]
        texts = {
            kind: [cell for block, cell in answer if block == kind and not cell.is_code]
            for kind in ("prompt", "solution")
        }
        guide = "\n\n".join(cell.source for cell in texts["solution"])
        prompt = "\n\n".join(
            exercise.with_pictures(otter_cells.without_ignored(cell.source, cell.place), cell)
            for cell in texts["prompt"]
        )
        is_code = any(cell.is_code for _, cell in answer) or not answer
        first_line = ""
        if question.settings.manual and is_code:
            # Text of the handout's own would end the answer, so a prompt becomes a comment.
            first_line = exercise.start_code_answer(name, by_hand, guide) + textwrap.indent(
                f"\n{prompt}".rstrip(), "# "
            )
        for block, cell in question.cells:
            if block == "question":
                self.add_cell(cell)
            elif block != "tests" and cell.is_code:
                self.add_cell(cell, is_answer=True, first_line=first_line)
                first_line = ""
            elif block == "prompt" and not question.settings.manual:
                self.add_cell(cell)
            if question.settings.manual and not is_code and cell is answer[-1][1]:
                exercise.add_text_answer(name, by_hand, prompt, guide)
        if first_line:
            exercise.cells.append(("code", first_line))
        if question.settings.manual and is_code and guide:
            exercise.add_text(f"_{OTTER_PROMPT}_")


def _add_files(
    draft: Draft, folder: Path, paths: list[str], settings: list[tuple[str, _Settings]], is_whole: bool
) -> None:
    """Hands out the files that the settings list or students' cells name. One that only tests name stays secret."""
    listed: dict[str, set[str]] = {"files": set(), "autograder_files": set(), "student_files": set()}
    for place, each in settings:
        for key, found in listed.items():
            for name in getattr(each, key):
                below = {path for path in paths if f"{path}/".startswith(f"{posixpath.normpath(name)}/")}
                found |= below
                if not below:
                    draft.note(place, Note.MISSING_FILE, name=name)
    secrets = Secrets(draft.secret.values(), draft.public.values())
    hidden = b"\n".join(draft.secret.values()).decode()
    shown = {path for path in paths if is_named_in(path, secrets.shown)} - listed["autograder_files"]
    secret = {path for path in paths if is_named_in(path, hidden)} | listed["autograder_files"]
    wanted = (listed["files"] | shown | secret) - listed["student_files"]
    for path, data in read_files(folder, sorted(wanted), draft).items():
        if path in listed["files"] or (path in shown and not secrets.may_be_in(path, data)):
            draft.public[path] = data
        else:
            draft.secret[f"tests/{path}"] = data
            draft.note(path, Note.KEPT_SECRET)
    for path in paths:
        if path in listed["student_files"]:
            draft.note(path, Note.STUDENT_FILE)
        elif path not in wanted and is_whole:
            draft.note(path, Note.UNUSED_FILE)
