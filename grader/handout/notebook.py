"""Builds the handout's notebook, which holds every exercise and works when it is uploaded alone."""

import ast
import base64
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import nbformat
from nbformat import v4

from grader.checker.handout import PUBLIC_FILE
from grader.checker.modules import imports_an_exercise
from grader.handout.imports import with_notebook_imports
from grader.model.public import PublicAssignment
from grader.model.source import SKIP_MARK
from grader.submission.notebook import CHECKER_LINE
from grader.submission.sheet import CHECK_HEADING, HAND_IN_HEADING, MARKED_BY_HAND, SheetCell, answer_tag, stub_cells

# The first cell. It is one statement, so that one mark tells the grader to skip all of it, and its names start with "_"
# to stay out of the student's way. It tries an ordinary install first, because that outlasts the kernel and keeps to
# the versions that are already installed.
_SET_UP = """\
# @title Run this cell first: it sets up the checker
{mark}
if True:  {skip}
    import base64 as _base64, importlib.util as _util, io as _io, site as _site, subprocess as _subprocess
    import importlib as _importlib, sys as _sys, tempfile as _tempfile, zipfile as _zipfile

    def _missing():
        _importlib.invalidate_caches()
        return [name for module, name in {needs!r}.items() if _util.find_spec(module) is None]

    def _install(*options):
        command = [_sys.executable, "-m", "pip", "install", "--quiet", *options, *_missing()]
        return _subprocess.run(command, capture_output=True, text=True, errors="replace").stderr

    _folder = _tempfile.mkdtemp(prefix="checker-")
    if _missing():
        print("Installing", ", ".join(_missing()), "...")
        _install()
        if _site.ENABLE_USER_SITE:  # pip may have just made this folder, and Python looks for it only at start-up
            _site.addsitedir(_site.getusersitepackages())
    if _missing():  # nothing may be installed in this Python, so use a folder that lasts for this session
        _errors = _install("--no-user", "--target", _folder + "/site-packages")
        _site.addsitedir(_folder + "/site-packages")
        if _missing():
            raise RuntimeError("Install " + ", ".join(_missing()) + ", then run this cell again. pip said: " + _errors)
{carried}"{payload}"
    _zipfile.ZipFile(_io.BytesIO(_base64.b64decode(_CARRIED_CHECKER))).extractall(_folder)
    _sys.path.insert(0, _folder)
    from grader.checker.live import Checker as _Checker

    grader_check = _Checker(_folder + "/{file}", globals()){link}
    print("The checker is ready.")"""

_TRANSCRIPT_OR_FENCE = re.compile(r"^[ \t]*(?:(?P<fence>```(?s:.*?)```)|\$ (?:py|cat ).*(?:\n.*\S.*)*)", re.M)

_LINK = """
    _importlib.import_module("grader.checker.modules").link_to_notebook(grader_check.public, globals())"""

_HAND_IN = f"""\
{HAND_IN_HEADING}

1. Restart the kernel and run every cell, so that nothing works only because of code that you have since deleted.
2. Save the notebook. In Colab, choose File, Download, Download .ipynb.
3. Hand in the `.ipynb` file. If you have the whole handout, `grader submit` checks it afresh and packs it for you."""


def notebook(public: PublicAssignment, mark: str, needs: dict[str, str], carried: bytes) -> bytes:
    """Returns the content of the .ipynb file.

    `mark` is the comment that names the course and the assignment. `needs` maps each module that the first cell must
    provide to the package that holds it. `carried` is a zip of the checker and the public checks.
    """
    payload = base64.b64encode(carried).decode()
    link = _LINK if imports_an_exercise(public) else ""
    set_up = _SET_UP.format(
        link=link, mark=mark, skip=SKIP_MARK, needs=needs, carried=CHECKER_LINE, payload=payload, file=PUBLIC_FILE
    )
    kinds = {question.name: question.kind for question in public.questions}
    cells = [SheetCell("code", set_up)]
    for cell in (cell for exercise in public.stubs for cell in _exercise_cells(public, exercise, kinds)):
        is_checked = cell.question and kinds[cell.question] not in MARKED_BY_HAND
        cells += [cell, _check_cell(cell.question)] if is_checked else [cell]
    cells += [SheetCell("markdown", CHECK_HEADING), _check_cell(""), SheetCell("markdown", _HAND_IN)]
    made: Any = v4.new_notebook()  # type: ignore[no-untyped-call]
    for number, cell in enumerate(cells):
        make: Any = v4.new_code_cell if cell.kind == "code" else v4.new_markdown_cell
        metadata = {"tags": [answer_tag(cell.question)]} if kinds.get(cell.question) in MARKED_BY_HAND else {}
        made.cells.append(make(cell.source, id=f"cell-{number}", metadata=metadata))
    made.cells[0].metadata = {"cellView": "form", "jupyter": {"source_hidden": True}}
    made.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return f"{nbformat.writes(made)}\n".encode()  # type: ignore[no-untyped-call]


def _exercise_cells(public: PublicAssignment, exercise: str, kinds: dict[str, str]) -> Iterable[SheetCell]:
    stub = public.stubs[exercise]
    if any(question.is_script for question in public.questions if question.name == exercise):
        return _program_cells(stub, exercise)
    return stub_cells(with_notebook_imports(stub, exercise, public.stubs), kinds)


def _program_cells(stub: str, name: str) -> Iterator[SheetCell]:
    """Yields a program's statement, with its terminal transcripts fenced, and a cell that writes the script."""
    tree, lines = ast.parse(stub), stub.split("\n")
    if statement := ast.get_docstring(tree):
        yield SheetCell("markdown", _TRANSCRIPT_OR_FENCE.sub(_fenced_transcript, statement))
        del lines[tree.body[0].lineno - 1 : tree.body[0].end_lineno]
    starter = "\n".join(lines).strip("\n") or "# Write your program here."  # the magic refuses an empty cell
    yield SheetCell("code", f"%%writefile {name}.py\n{starter}", name)


def _fenced_transcript(found: re.Match[str]) -> str:
    return found[0] if found["fence"] else f"```text\n{textwrap.dedent(found[0])}\n```"


def _check_cell(name: str) -> SheetCell:
    """Returns a cell that checks one question, or all of them if `name` is empty."""
    return SheetCell("code", f"grader_check({name and repr(name)})  {SKIP_MARK}")
