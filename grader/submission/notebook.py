"""A notebook's cells as blocks of source. Saved output is never read."""

import re
import warnings
from functools import lru_cache
from typing import Literal

import msgspec
from msgspec import Struct

from grader.inside.shell import RUN_THEIR_BODY
from grader.model.errors import Unreadable
from grader.model.source import Block

# Lines that may be IPython's. Most cells have none, and are spared the transformer and its import.
_IPYTHON = re.compile(r"\n[ \t]*[%!?]|=[ \t]*[%!]|\?\n")
_WRAPPER = re.compile(rf"\A(\s*)%%(?:{'|'.join(RUN_THEIR_BODY)})\b.*")
_TRANSLATED_LINES = 20_000  # the transformer reads the whole cell again for each magic
CHECKER_LINE = "    _CARRIED_CHECKER = "
CONFLICT = re.compile(rb"\n<{7} .*\n")


class _Cell(Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""


class _Notebook(Struct):
    cells: list[_Cell]


def read_notebook(name: str, data: bytes, room: float) -> tuple[list[Block], str]:
    """The code cells, and the text of all the others."""
    blocks, prose = [], []
    for number, cell in enumerate(_cells(name, data), 1):
        text = cell.source if isinstance(cell.source, str) else "".join(cell.source)
        text = text.replace("\r\n", "\n").encode(errors="replace").decode()
        if cell.cell_type != "code":
            prose.append(text)
        elif text.strip():
            text = _WRAPPER.sub(r"\1", without_checker(text))  # so that its statements load one by one
            room -= len(text)
            suspect = text.lstrip("\n")[:1] in " \t>" or text.startswith("In [") or _IPYTHON.search(f"\n{text}\n")
            blocks.append(Block(f"{name}, cell {number}", text, _translate(text) if suspect and room >= 0 else ""))
    return blocks, "\n".join(prose)


def without_checker(text: str) -> str:
    """The handout's first cell carries the whole checker on one line, which nothing needs to read."""
    before, found, after = text.partition(CHECKER_LINE)
    return before + "\n" + after.partition("\n")[2] + "\n" if found else text


def _cells(name: str, data: bytes) -> list[_Cell]:
    try:
        return msgspec.json.decode(data, type=_Notebook).cells  # format 4, with its outputs skipped unparsed
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        pass
    if CONFLICT.search(data):
        raise Unreadable(f"{name} has merge-conflict markers (<<<<<<<), so it is not a notebook any more.")
    if data.lstrip()[:1] == b"<":
        raise Unreadable(f"{name} is a web page, not a notebook. Download the notebook itself (.ipynb).")
    import nbformat

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.reader.reads(data)  # type: ignore[no-untyped-call]
            if notebook.nbformat < 4:
                notebook = nbformat.convert(notebook, 4)  # type: ignore[no-untyped-call]
        return msgspec.convert(notebook, _Notebook).cells
    except Exception:  # nbformat meets a wrong structure with whatever error comes first
        raise Unreadable(f"{name} is damaged: it is not a notebook that Jupyter could open.") from None


@lru_cache(maxsize=256)
def _translate(text: str) -> str:
    if len(_IPYTHON.findall(text)) * (text.count("\n") + len(text) // 100) > _TRANSLATED_LINES:
        return ""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return str(TransformerManager().transform_cell(text))  # type: ignore[no-untyped-call]
    except Exception:  # the cell is then loaded as it stands, less the statements that do not parse
        return ""
