"""Defines the stored record of a comparison, from which similar.csv and the marking app's pages are made."""

from pathlib import Path

import msgspec
from msgspec import Struct

COMPARISON = ".similar.json"
FORMAT = 1


class Side(Struct, frozen=True):
    """Holds one student's side of a passage."""

    block: str  # the label of the file or cell
    function: str  # empty at the top level
    lines: dict[int, int]  # by the number of each shared line, how many students have it


class Passage(Struct, frozen=True):
    """Holds a part of one student's code, and the part of the other's that is most like it."""

    sides: tuple[Side, Side]


class SharedText(Struct, frozen=True):
    """Holds the rare phrases that two written answers to a question share."""

    question: str
    phrases: list[str]


class SharedMistake(Struct, frozen=True):
    """Holds a question on which both students give the same wrong results."""

    question: str
    students: int  # who give them, these two included


class Pair(Struct, frozen=True):
    """Holds two students whose work is worth a look, and the evidence."""

    students: tuple[str, str]
    digests: tuple[str, str]  # of the submissions that were compared
    score: float
    statements: int  # the rare statements that both have
    only_theirs: int  # those of them that nobody else has
    code: list[Passage]  # the weightiest first
    comments: list[Passage]
    written: list[SharedText]
    mistakes: list[SharedMistake]


class Comparison(Struct, frozen=True):
    """Holds the content of .similar.json."""

    format: int
    digests: dict[str, str]  # by student, of the submission that was compared
    compared: int  # the students with any work of their own; a group counts once
    pairs: list[Pair]  # the likeliest first
    notes: list[tuple[str, str]]  # a student, and what was passed over in their work
    knows_handout: bool


def read_comparison(root: Path) -> Comparison | None:
    """Returns an output folder's last comparison, or None if it has none that this release can read."""
    try:
        comparison = msgspec.json.decode((root / COMPARISON).read_bytes(), type=Comparison)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return None
    return comparison if comparison.format == FORMAT else None
