"""Starts each cell of a notebook with the same seed, as otter does while it grades."""

from collections.abc import Callable
from typing import Any

from grader.guest.statements import Statement
from grader.model.public import CELL_MARK, CellSeed

# What starts a cell in a Python file: in an editor, in Jupyter's export, and in a reference.
_OPENINGS = ("# %%", "#%%", "# In[", repr(CELL_MARK))


class CellSeeder:
    """Follows a file's statements as they run, and sets the seed wherever a cell starts."""

    def __init__(self, seed: CellSeed, seed_generators: Callable[[int], None]) -> None:
        self.seed, self.seed_generators = seed, seed_generators
        self.label, self.line = "", 0  # the cell of the last statement, and its last line

    def before(self, statement: Statement, scope: dict[str, Any]) -> None:
        """Sets the seed if this is the first statement of its cell to run."""
        label = statement.block_label
        between = statement.lines[self.line : statement.line] if statement.label == statement.path else []
        if label != self.label or any(line.startswith(_OPENINGS) for line in between):
            self.reseed(scope)
        self.label = label
        if label == statement.label:  # the body of a magic counts its lines from its own start
            self.line = statement.end

    def reseed(self, scope: dict[str, Any]) -> None:
        if self.seed.variable:
            scope[self.seed.variable] = self.seed.value
        else:
            self.seed_generators(self.seed.value)
