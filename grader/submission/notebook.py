"""Reads a Jupyter notebook. Its saved output is no part of its code."""

import re
import warnings

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.submission.cells import Cell, Content, read_cells
from grader.submission.findings import FileCode, Unreadable

# How the line begins on which the handout's first cell carries the whole checker.
CHECKER_LINE = "    _CARRIED_CHECKER = "
_PAYLOAD_START = CHECKER_LINE.encode() + rb"\""
CONFLICT_MARKER = re.compile(rb"\n<{7} .*\n")


class _Notebook(Struct):
    cells: list[Cell]


def read_notebook(path: str, data: bytes, byte_budget: float) -> Content:
    """Reads a notebook of any format version. Raises `Unreadable` if Jupyter could not open it."""
    cells = (replace(cell, source=without_checker("".join(cell.source))) for cell in decode_cells(path, data))
    return read_cells(path, enumerate(cells, 1), byte_budget)


def without_checker(text: str) -> str:
    """Empties the line that carries the checker, which is long and which nothing needs to read."""
    before, found, after = text.partition(CHECKER_LINE)
    return before + "\n" + after.partition("\n")[2] + "\n" if found else text


def _without_payload(data: bytes) -> bytes:
    """Empties the carried checker's string in a notebook's JSON, since decoding it takes longer than all the rest."""
    if (found := data.find(_PAYLOAD_START)) < 0:
        return data
    start = found + len(_PAYLOAD_START)
    end = data.find(b'"', start) - 1
    return data[:start] + data[end:] if data[end : end + 1] == b"\\" else data


def decode_cells(path: str, data: bytes) -> list[Cell]:
    """Decodes format 4 directly, which skips the outputs unparsed, and leaves all else to the slower nbformat."""
    try:
        return msgspec.json.decode(_without_payload(data), type=_Notebook).cells
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    if CONFLICT_MARKER.search(data):
        raise Unreadable(FileCode.NOTEBOOK_CONFLICT.found(file=path))
    if data.lstrip().startswith(b"<"):
        raise Unreadable(FileCode.NOTEBOOK_IS_WEB_PAGE.found(file=path))
    import nbformat

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.reader.reads(data)  # type: ignore[no-untyped-call]
            if notebook.nbformat < 4:
                notebook = nbformat.convert(notebook, 4)  # type: ignore[no-untyped-call]
        return msgspec.convert(notebook, _Notebook).cells
    except Exception:  # nbformat meets a wrong structure with whatever error comes first
        raise Unreadable(FileCode.NOTEBOOK_DAMAGED.found(file=path)) from None
