"""Reads otter master notebooks."""

import re
import textwrap
from pathlib import Path

from msgspec.structs import replace

from grader.importing import otter_cells
from grader.importing.draft import Draft, Note
from grader.importing.exercise import NotebookExercise
from grader.importing.names import QuestionNames
from grader.importing.notebook import SourceCell, statements
from grader.importing.otter_blocks import Question, read_master
from grader.importing.otter_files import OtterFiles
from grader.importing.otter_settings import Seed, Settings, settings_of
from grader.importing.otter_tests import doctest_file, function_file, read_cases
from grader.importing.regions import SOLUTION
from grader.model.text import points as show_points
from grader.submission.sheet import OTTER_PROMPT


def read_otter(folder: Path, notebooks: dict[str, list[SourceCell]], others: list[str], is_whole: bool) -> Draft:
    """Makes an exercise of each notebook. `is_whole` says that the folder was named, so all in it is accounted for."""
    draft = Draft("otter-grader")
    code = [cell.source for cells in notebooks.values() for cell in cells if cell.is_code]
    names = QuestionNames(node for text in code for node in statements(text))
    masters = {path: read_master(cells) for path, cells in notebooks.items()}
    settings = {path: settings_of(master, folder, draft) for path, master in masters.items()}
    files = OtterFiles(folder, others, [(masters[path].settings.place, each) for path, each in settings.items()], draft)
    for order, (path, master) in enumerate(masters.items(), 1):
        exercise = NotebookExercise(path, draft, names, others, order if len(notebooks) > 1 else None)
        exercise.seed = settings[path].cell_seed
        reader = _Reader(exercise, settings[path], files)
        for part in master.parts:
            if isinstance(part, Question):
                reader.add_question(part)
            else:
                reader.add_cell(part)
        exercise.finish()
    files.add(is_whole)
    return draft


class _Reader:
    """Adds a master notebook's cells and questions to its exercise."""

    def __init__(self, exercise: NotebookExercise, settings: Settings, files: OtterFiles) -> None:
        self.exercise, self.draft, self.settings, self.files = exercise, exercise.draft, settings, files

    def add_cell(self, cell: SourceCell, is_answer: bool = False, first_line: str = "") -> None:
        text = otter_cells.without_ignored(cell.source, cell.place)
        if not cell.is_code:
            self.exercise.add_text(SOLUTION.replaced(text, cell.place), cell)
            return
        # The reference gets the students' own seeds, so that `verify` shows any test that they could not pass.
        is_answer = is_answer or otter_cells.for_students(text, cell.place) != text
        unseeded, seed = otter_cells.without_seeds(text) if is_answer else text, self.exercise.seed
        code = otter_cells.without_otter(unseeded)
        loses_seed = unseeded != text and (not seed or bool(seed.variable))
        if loses_seed:
            self.draft.note(cell.place, Note.SEED)
        if code != unseeded:
            self.draft.note(cell.place, Note.OLD_TOOL)
        if isinstance(given := self.settings.seed, Seed) and given.variable:
            code = re.sub(rf"(?m)^( *{given.variable} *=)(?!=).*", rf"\1 {given.student_value}", code)
        self.files.solutions.append(replace(cell, source=code))
        shown = otter_cells.for_students(code, cell.place)
        self.exercise.add_code(shown, code, cell.place, is_answer, first_line)

    def add_question(self, question: Question) -> None:
        name, settings = str(question.settings.name), question.settings
        blocks = {kind: [cell for block, cell in question.cells if block == kind] for kind in ("tests", "question")}
        tests = [
            replace(cell, source=otter_cells.without_ignored(cell.source, cell.place))
            for cell in blocks["tests"]
            if cell.is_code
        ]
        as_doctests = self.settings.has_doctests
        cases = read_cases(question, tests, as_doctests, self.draft) if tests else []
        self.files.tests += tests
        self.files.point_to_secrets(node for case in cases for node in case.body)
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
            every = self.files.with_secret_modules(write(name, cases, self.exercise.secret_prelude))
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
