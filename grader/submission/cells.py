"""Turns the cells of any kind of notebook into blocks, with IPython's syntax translated into Python."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

from grader.model.findings import Finding
from grader.model.source import Block

# The line that opens a cell whose body runs as ordinary code.
WRAPPER_MAGIC = r"%%(?:time|capture|prun)\b.*"
_WRAPPED = re.compile(rf"\A(\s*){WRAPPER_MAGIC}")
_CAPTURE = re.compile(r"\s*%%capture\b(.*)")
# Lines that may be IPython's. Most cells have none, and are spared the transformer and its import.
_MAYBE_IPYTHON = re.compile(r"\n[ \t]*[%!?]|=[ \t]*[%!]|\?\n")
# The commonest magics do nothing here, and importing IPython for them would add half to a student's `check`.
_SETTING_UP = re.compile(r"^(?:%(?:matplotlib|load_ext|autoreload|config)\b|[%!]pip ).*", re.M)
_MAX_TRANSLATED_LINES = 20_000  # the transformer reads the whole cell again for each magic


class Cell(Struct):
    """One cell, with the fields that a Jupyter notebook gives it."""

    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    metadata: Any = None
    execution_count: Any = None


@dataclass(frozen=True)
class Content:
    """What one file holds."""

    blocks: list[Block]
    prose: str = ""  # the text of a notebook's other cells
    findings: list[Finding] = field(default_factory=list)

    @property
    def code(self) -> str:
        """Joins the text of all the blocks."""
        return "\n".join(block.text for block in self.blocks)


def read_cells(path: str, numbered_cells: Iterable[tuple[int, Cell]], byte_budget: float) -> Content:
    """Makes a block of each code cell, and prose of the others. Code past the budget is not worth translating."""
    blocks, prose, places = [], [], list[str]()
    for number, cell in numbered_cells:
        text = "".join(cell.source).replace("\r\n", "\n").encode(errors="replace").decode()
        before, after = _places_of(cell)
        places += before
        if cell.cell_type != "code":
            prose.append(text)
        elif text.strip():
            capture = found[1] if (found := _CAPTURE.match(text)) else ""
            text = _WRAPPED.sub(r"\1", text)  # so that its statements load one by one
            byte_budget -= len(text)
            translated = translate(text) if byte_budget >= 0 and _may_need_translating(text) else ""
            label, prompt = f"{path}, cell {number}", _prompt_of(cell)
            blocks.append(Block(label, text, translated, tuple(places), "".join(before), capture, prompt))
            places = []
        places += after
    return Content(blocks, "\n".join(prose))


def _prompt_of(cell: Cell) -> int:
    """Returns the number that a cell had when it last ran, or 0 if none is saved."""
    count = cell.execution_count
    return count if isinstance(count, int) and 0 < count < 2**31 else 0


def _places_of(cell: Cell) -> tuple[list[str], list[str]]:
    """Returns the ids that another tool gave a cell, as two lists: those that belong before its code, and after."""
    match cell.metadata:
        case {"nbgrader": {"grade_id": str(name)} as marks} if name.isprintable():
            return ([], [name]) if marks.get("solution") else ([name], [])
        case {"otter": {"tests": list(names)}}:  # where otter leaves out the cell that checks
            return [], [name for name in names if isinstance(name, str) and name.isprintable()]
    return [], []


def _may_need_translating(text: str) -> bool:
    """Says whether a cell may have a magic, or the indent or prompts of pasted code, which IPython removes."""
    return text.lstrip("\n").startswith((" ", "\t", ">", "In [")) or bool(_MAYBE_IPYTHON.search(f"\n{text}\n"))


@lru_cache(maxsize=256)
def translate(text: str) -> str:
    """Turns a cell's IPython syntax into Python. Returns "" if that fails, or would take too long."""
    plain = text if '"""' in text or "'''" in text or "\\\n" in text else _SETTING_UP.sub("#", text)
    if plain != text and not _may_need_translating(plain):
        return plain
    if len(_MAYBE_IPYTHON.findall(text)) * (text.count("\n") + len(text) // 100) > _MAX_TRANSLATED_LINES:
        return ""
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return str(TransformerManager().transform_cell(text))  # type: ignore[no-untyped-call]
    except Exception:  # the cell is then loaded as it stands, less the statements that do not parse
        return ""
