"""Defines a trait: one small thing in a student's work that another's may share."""

from enum import Enum
from typing import NamedTuple

PART_SEPARATOR = "\n"  # between a block's label and the name of a function in it


class Kind(Enum):
    """Says what a trait was taken from."""

    CODE = "code"
    COMMENT = "comment"  # or a docstring, or a message in a string
    WRITTEN = "written"
    BEHAVIOUR = "behaviour"


class Trait(NamedTuple):
    """Holds where a trait is, and how much it would say if only one other student had it."""

    kind: Kind
    part: str  # what holds it: a function, a cell or a file for code; otherwise a question or a line
    size: float
    block: str = ""  # the label of the file or cell
    first_line: int = 0
    last_line: int = 0


Traits = dict[str, Trait]  # by a key that is equal wherever the same trait is found
