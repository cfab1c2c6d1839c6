"""Reads a marimo notebook: a Python file in which each cell is the body of a function.

marimo writes the lines around each cell itself, always in the same way, so they can be found without parsing the
student's code. Jupytext is no help here, since it hands the file to the `marimo` program.
"""

import re
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from grader.submission.cells import Cell, Content, read_cells

_APP = re.compile(r"^app = (?:marimo|mo)\.App\(", re.M)
_SECTION_START = re.compile(r"^(?=@app\.|with app\.setup\b|app\._unparsable_cell\(|if __name__ ==)", re.M)
_DECORATOR = re.compile(r"@app\.(\w+)(?:\([^)]*\))?.*\n?")
_SIGNATURE = re.compile(r"(?:async )?def \w+\((.*?)\):[^\n]*\n?", re.S)
_IMPORT_OF_MARIMO = re.compile(r"^import marimo(?: as mo)?$", re.M)


@dataclass(frozen=True)
class _MarimoCell:
    """One cell's code, and the names by which it depends on other cells."""

    code: str
    uses: frozenset[str] = frozenset()
    defines: frozenset[str] = frozenset()
    runs_first: bool = False  # any cell may use its names without listing them


def is_marimo(text: str) -> bool:
    """Says whether a Python file is a marimo notebook."""
    return "import marimo" in text and bool(_APP.search(text))


def read_marimo(path: str, text: str, byte_budget: float) -> Content:
    """Reads the cells in an order in which marimo could run them, which need not be their order in the file."""
    cells = [_read_section(section) for section in _SECTION_START.split(text)]  # index 0 is the file's preamble
    return read_cells(path, ((number, _as_jupyter(cells[number].code)) for number in _run_order(cells)), byte_budget)


def _read_section(section: str) -> _MarimoCell:
    """Takes the code out of one top-level statement. A disabled cell, or anything but a cell, has none."""
    if section.startswith("with app.setup"):
        return _MarimoCell(_dedent(section.partition(":\n")[2]), runs_first=True)
    if section.startswith("app._unparsable_cell"):  # kept, so that the student is told of its syntax error
        quoted = section.partition('"""\n')[2].rpartition('"""')[0]
        return _MarimoCell(_dedent(quoted).replace('\\"', '"'))
    decorator = _DECORATOR.match(section)
    if not decorator or "disabled=True" in decorator[0]:
        return _MarimoCell("")
    definition = section[decorator.end() :]
    if decorator[1] in ("function", "class_definition"):
        return _MarimoCell(definition, runs_first=True)
    signature = _SIGNATURE.match(definition)
    if not signature:
        return _MarimoCell(definition)
    body = _dedent(definition[signature.end() :])
    code, found, returned = f"\n{body}".rpartition("\nreturn")
    return _MarimoCell(code[1:] if found else body, _names(signature[1]), _names(returned if found else ""))


def _dedent(body: str) -> str:
    """Removes the first line's indent from every line that has it. A line inside a string may have less."""
    first_line = body.lstrip("\n").partition("\n")[0]
    indent = first_line.removesuffix(first_line.lstrip())
    return "\n".join(line.removeprefix(indent) for line in body.split("\n"))


def _names(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _run_order(cells: list[_MarimoCell]) -> list[int]:
    """Sorts the cells' indices so that each follows those that it uses. With a cycle, the file's order stands."""
    home = {name: index for index, cell in enumerate(cells) for name in cell.defines}
    needs = {index: sorted(home[name] for name in cell.uses if name in home) for index, cell in enumerate(cells)}
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError:
        order = list(needs)
    return sorted(order, key=lambda index: not cells[index].runs_first)


def _as_jupyter(code: str) -> Cell:
    """Makes an ordinary cell that does without marimo's library for its text."""
    if code.lstrip().startswith("mo.md("):
        return Cell("markdown", code)
    return Cell("code", _IMPORT_OF_MARIMO.sub("", code))
