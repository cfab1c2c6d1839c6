"""Reads the structure of an otter master notebook: the raw cells that open and close its blocks, and their settings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.importing.notebook import Points, SourceCell
from grader.model.errors import UsageError

T = TypeVar("T")
_BOUNDARY = re.compile(r"\s*#\s*(BEGIN|END)\s+(QUESTION|SOLUTION|PROMPT|TESTS)\b", re.I)
_CONFIG = re.compile(r"\s*#\s*ASSIGNMENT\s+CONFIG", re.I)
_IGNORED = re.compile(r"##\s*ignore\s*##|#\s*ignore", re.I)
_FENCED = re.compile(r"^ *```otter *\n(.*?)^ *``` *$", re.M | re.S)  # stands for a raw cell where there are none
_FIRST_FORMAT = re.compile(r"^```\s*\nBEGIN QUESTION", re.M)


class QuestionSettings(Struct):
    name: str | int | float
    manual: bool = False
    points: Points | list[Points] | dict[str, Points] | None = None
    all_or_nothing: bool = False


@dataclass
class Question:
    """A question's cells, each with the block that it is in: "question", "prompt", "solution" or "tests"."""

    settings: QuestionSettings
    place: str
    cells: list[tuple[str, SourceCell]] = field(default_factory=list)


@dataclass
class Master:
    """A master notebook."""

    settings: SourceCell = field(default_factory=lambda: SourceCell("raw"))
    parts: list[SourceCell | Question] = field(default_factory=list)


def is_otter(cells: list[SourceCell]) -> bool:
    return any(
        _FIRST_FORMAT.search(cell.source) or ((found := _boundary(cell)) and found[1] == "question")
        for cell in _unfenced(cells)
    )


def read_master(cells: list[SourceCell]) -> Master:
    """Groups the cells into questions. Raises UsageError if the blocks do not nest, or their settings are wrong."""
    master, question, block = Master(), None, ""
    for cell in _unfenced(cells):
        boundary = _boundary(cell)
        if _FIRST_FORMAT.search(cell.source):
            raise UsageError(
                f"{cell.place}: this is otter's format from before 4.0. Mark it with a raw cell `# BEGIN QUESTION`."
            )
        if cell.cell_type == "raw" and _CONFIG.match(cell.source):
            master.settings = cell
        elif boundary == (True, "question") and not block:
            question, block = Question(read_settings(cell.source, QuestionSettings, cell.place), cell.place), "question"
            master.parts.append(question)
        elif boundary and boundary[0] and block == "question" != boundary[1]:
            block = boundary[1]
        elif boundary == (False, block):
            question, block = (None, "") if block == "question" else (question, "question")
        elif boundary:
            due = f"END {block.upper()}" if block else "BEGIN QUESTION"
            raise UsageError(f"{cell.place}: a cell `# {due}` must come before this one.")
        elif question and not _IGNORED.match(cell.source):
            question.cells.append((block, cell))
        elif not _IGNORED.match(cell.source):
            master.parts.append(cell)
    if question:
        raise UsageError(f"{question.place}: this question has no cell `# END {block.upper()}`.")
    return master


def read_settings(text: str | bytes, kind: type[T], place: str, below: dict[str, Any] | None = None) -> T:
    """Reads some YAML, over any settings that lie below it. Raises UsageError, naming the place, if it is wrong."""
    try:
        return msgspec.convert((below or {}) | msgspec.convert(msgspec.yaml.decode(text) or {}, dict), kind)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UsageError(f"{place}: mend these settings. {error}") from None


def _boundary(cell: SourceCell) -> tuple[bool, str] | None:
    """Returns whether a cell begins a block, and which kind. Returns None if it neither begins nor ends one.

    A Markdown cell that is one such line counts too: it was meant to be raw, and to miss it would hand out a secret.
    """
    found = _BOUNDARY.match(cell.source)
    if found and (cell.cell_type == "raw" or not cell.source[found.end() :].strip()):
        return found[1].upper() == "BEGIN", found[2].lower()
    return None


def _unfenced(cells: list[SourceCell]) -> Iterator[SourceCell]:
    for cell in cells:
        pieces = _FENCED.split(cell.source) if cell.cell_type == "markdown" else []
        if len(pieces) <= 1:
            yield cell
            continue
        for at, piece in enumerate(pieces):
            if piece.strip():
                yield replace(cell, cell_type="raw" if at % 2 else "markdown", source=piece.strip("\n"))
