"""Reads an instructor's notebook, and parses its cells."""

import ast
import warnings
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from grader.model.errors import UsageError
from grader.submission.cells import Cell, read_cells

Points = Annotated[float, Meta(ge=0, le=1e9)]  # as a notebook's settings may give them


class SourceCell(Struct):
    """One cell of a source notebook."""

    cell_type: str
    source: str = ""
    metadata: dict[str, Any] = {}
    outputs: list[dict[str, Any]] = []
    attachments: dict[str, dict[str, Any]] = {}
    execution_count: int | None = None
    place: str = ""  # such as "hw.ipynb, cell 3"

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"


def read_notebook(path: Path, label: str) -> list[SourceCell]:
    """Reads a Python notebook of any format version. Raises UsageError if it is anything else."""
    import nbformat

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.convert(nbformat.reader.reads(path.read_bytes()), 4)  # type: ignore[no-untyped-call]
        cells = msgspec.convert(notebook.cells, list[SourceCell])
        language = str(notebook.metadata.get("kernelspec", {}).get("language", "python"))
    except OSError:
        raise
    except Exception:  # nbformat meets a wrong structure with whatever error comes first
        raise UsageError(f"{path} is not a notebook that Jupyter can open. Open it there, and save it again.") from None
    if not language.lower().startswith("python"):
        raise UsageError(f"{path} is a notebook in {language}. Only Python can be graded.")
    for number, cell in enumerate(cells, 1):
        cell.source = "\n".join(cell.source.encode(errors="replace").decode().replace("\r\n", "\n").split("\r"))
        cell.place = f"{label}, cell {number}"
    return cells


def parse(code: str) -> ast.Module:
    """Parses code that could run as a file. Raises SyntaxError."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(code, "<source>", "exec", dont_inherit=True)
            return ast.parse(code)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


def is_python(code: str) -> bool:
    try:
        parse(code)
    except SyntaxError:
        return False
    return True


def is_future_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def as_python(code: str) -> str:
    """Turns a cell's IPython syntax into Python, as it is for a student's cell. The result may still not parse."""
    blocks = read_cells("", [(0, Cell("code", code))], float("inf")).blocks
    return "".join(block.text if is_python(block.text) else block.translated or block.text for block in blocks)


def statements(code: str) -> list[ast.stmt]:
    """Returns a cell's statements, or none if it does not parse."""
    code = as_python(code)
    return parse(code).body if is_python(code) else []
