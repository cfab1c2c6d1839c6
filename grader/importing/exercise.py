"""Builds one exercise from a notebook, a cell at a time: its stub, its reference and its test files."""

import ast
import base64
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

from grader.authoring.scaffold import is_library_name
from grader.course.cells import VERBATIM, VERBATIM_SIGN, CellKind, join_cells, split_cells
from grader.importing.draft import Draft, Note
from grader.importing.names import QuestionNames, declaration, identifier, with_solution_below
from grader.importing.notebook import SourceCell, as_python, is_future_import, is_python, parse, statements
from grader.importing.prelude import Prelude
from grader.model.public import CELL_MARK, CellSeed
from grader.model.source import LOCK_END, LOCK_START, SKIP_MARK

_ATTACHMENT = re.compile(r"attachment:([^\s\"')>]+)")
_MAGIC = re.compile(r"\s*(?:[\w, ]+= *)?[%!?]|.*\?$")


class NotebookExercise:
    """Collects what students see of a notebook, and what stays secret."""

    def __init__(self, path: str, draft: Draft, names: QuestionNames, files: list[str], order: int | None) -> None:
        self.path, self.draft, self.names, self.order = path, draft, names, order
        self.name = identifier(PurePosixPath(path).stem, "notebook")
        while is_library_name(self.name) or f"{self.name}.py" in (*files, *draft.public):
            self.name += "_notebook"
        self.seed: CellSeed | None = None
        self.cells: list[tuple[CellKind, str]] = []
        self.solution: list[str] = []
        self.futures: list[str] = []
        self.declarations: list[str] = []
        self.functions: set[str] = set()  # of the grader, that the declarations call
        # A public test's first lines come only from what students see, or they could give a solution away.
        self.public_prelude, self.secret_prelude = Prelude(), Prelude()

    def add_text(self, text: str, cell: SourceCell | None = None) -> None:
        if text.strip():
            self.cells.append(("markdown", self.with_pictures(text, cell) if cell else text))

    def with_pictures(self, text: str, cell: SourceCell) -> str:
        """Writes the attachments that a text shows as files, and links to those. Others could show an answer."""

        def link(found: re.Match[str]) -> str:
            name = unquote(found[1])
            for kind, data in cell.attachments.get(name, {}).items():
                path = f"pictures/{self.name}-{len(self.cells) + 1}-{re.sub(r'[^A-Za-z0-9.-]', '_', name)}"
                is_text = kind == "image/svg+xml" and "<" in data
                with suppress(ValueError, TypeError):
                    self.draft.public[path] = data.encode() if is_text else base64.b64decode(data)
                    return quote(path)
            self.draft.note(cell.place, Note.MISSING_FILE, name=found[0])
            return found[0]

        return _ATTACHMENT.sub(link, text)

    def add_code(self, shown: str, solution: str, place: str, is_answer: bool, first_line: str = "") -> None:
        """Adds a code cell, as students get it and as the instructor wrote it."""
        self.public_prelude.add(statements(shown), "answer" if is_answer else "given")
        self.secret_prelude.add(statements(solution), "answer" if is_answer else "given")
        self.write_code(shown, solution, place, first_line)

    def write_code(self, shown: str, solution: str, place: str, first_line: str = "") -> None:
        """Puts a cell in the stub and in the reference, and tells the preludes nothing of it."""
        if text := "\n".join(filter(None, [first_line, _for_a_file(shown.strip("\n"))])):
            self.cells.append(("code", text))
        body, code = statements(shown), as_python(solution)
        try:
            tree = parse(code)
        except SyntaxError as error:
            self.draft.note(place, Note.NOT_PYTHON, reason=error.msg)
            return
        self.draft.add_imports(ast.Module([*body, *tree.body], []))
        if any(map(is_future_import, tree.body)):
            self.futures += [ast.unparse(node) for node in tree.body if is_future_import(node)]
            code = ast.unparse(ast.Module([node for node in tree.body if not is_future_import(node)], []))
        self.solution += [f'"{CELL_MARK}"\n' * bool(self.seed) + code.strip("\n")] if code.strip() else []

    def declare(self, name: str, function: str, *arguments: object, **options: object) -> None:
        self.functions.add(function)
        self.declarations.append(declaration(name, function, *arguments, **options))

    def add_text_answer(self, own_name: str, points: float, prompt: str, guide: str) -> None:
        """Adds a Markdown cell that a TA marks. An empty prompt stands for the usual one."""
        name = self.names.take(own_name, "answer")
        self.declare(name, "written", points=points, guide=guide.strip())
        self.cells.append(("code", f"{name} = {prompt.strip() or None!r}"))

    def start_code_answer(self, own_name: str, points: float, guide: str) -> str:
        """Declares code that a TA marks, and returns the line that must start its cell."""
        name = self.names.take(own_name, "answer")
        self.declare(name, "written", points=points, code=True, guide=guide.strip())
        return f"{name} = None"

    def add_tests(self, own_name: str, every: str, visible: str, points: float, all_or_nothing: bool) -> str:
        """Adds a question with the test files that grade it and that students get, to run here. Returns its name."""
        name = self.names.take(own_name, "tests")
        path = f"tests/{name}.py"
        options = {"points": points, "all_or_nothing": all_or_nothing, "variables": True, "after": own_name}
        seed = {"seed": self.seed.value, "seed_variable": self.seed.variable} if self.seed else {}
        self.declare(name, "suite", path, **options, **seed)
        if visible:
            self.draft.public[path] = visible.encode()
        if every != visible:
            self.draft.secret[path] = every.encode()
        check = f'grader_check("{name}")  {SKIP_MARK}'
        self.cells.append(("code", check))
        self.solution.append(check)
        return name

    def add_locked(self, question: str, code: str, place: str) -> None:
        """Adds the visible part of a test as a cell that the notebook runs, and that grading puts back if changed."""
        locked = f"{LOCK_START} {question}\n{code}\n{LOCK_END}"
        self.write_code(locked, locked, place)

    def finish(self) -> None:
        """Adds the stub and the reference to the draft."""
        stub = join_cells(self.cells)
        if not self.declarations:
            self.draft.note(self.path, Note.NO_QUESTION)
            self.draft.public[self.path] = _as_notebook(stub)
            return
        top = [f"from grader import {', '.join(sorted(self.functions))}", ""]
        top += [f"ORDER = {self.order}", ""] if self.order else []
        reference = with_solution_below("\n".join(top + self.declarations), "\n\n".join(self.futures + self.solution))
        self.draft.public[f"{self.name}.py"] = stub.encode()
        self.draft.secret[f"{self.name}.py"] = reference.encode()
        self.draft.exercises.append(f"{self.name}.py")


def _for_a_file(code: str) -> str:
    """Marks the lines of a cell that a Python file cannot hold: its magics, or all of them if that is not enough."""
    lines, is_plain = code.split("\n"), is_python(f"pass\n{code}")
    is_kept = (not VERBATIM_SIGN.match(line) and (is_plain or not _MAGIC.match(line)) for line in lines)
    marked = "\n".join(line if keep else VERBATIM + line for line, keep in zip(lines, is_kept, strict=True))
    return marked if is_python(f"pass\n{marked}") else "\n".join(VERBATIM + line for line in lines)


def _as_notebook(stub: str) -> bytes:
    import nbformat
    from nbformat import v4

    make: dict[str, Any] = {"code": v4.new_code_cell, "markdown": v4.new_markdown_cell}
    cells = [make[kind](text, id=f"cell-{number}") for number, (kind, text) in enumerate(split_cells(stub))]
    return str(nbformat.writes(v4.new_notebook(cells=cells))).encode()  # type: ignore[no-untyped-call]
