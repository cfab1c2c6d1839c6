"""Carries what a notebook's test cells do to the student's variables over to the cells below.

A visible statement that changes them stays in the notebook, which runs it. A hidden one is repeated by later tests.
"""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from grader.importing.prelude import Prelude
from grader.importing.scopes import free_names
from grader.importing.state import State


class CellCode(NamedTuple):
    """A cell's statements as the instructor has them, and those of a test that students see."""

    body: list[ast.stmt]
    visible: list[ast.stmt] | None = None  # None unless it is a test


class Carrier:
    """Follows one notebook. `at` is always a cell's index."""

    def __init__(self, cells: Sequence[CellCode], public: Prelude, secret: Prelude) -> None:
        self.cells, self.public, self.secret = cells, public, secret
        self.state = State(
            (node for cell in cells if cell.visible is None for node in cell.body),
            (node for cell in cells if cell.visible is not None for node in cell.body),
        )
        self.names = [free_names(cell.body) for cell in cells]
        changing = (at for at, cell in enumerate(cells) for node in cell.visible or () if self.changed_by(node, at))
        self.last_to_run = max(changing, default=-1)  # it may need any of the test cells above it
        secret.reached = self.state.reached

    def changed_by(self, node: ast.stmt, at: int) -> set[str]:
        return self.state.changed_for(node, self.names[at + 1 :])

    def pass_cell(self, at: int) -> None:
        """Tells the preludes what a cell leaves for later tests."""
        body, visible = self.cells[at]
        if visible is None:
            self.secret.forget_changes(self.state.reset_by(body))
            return
        for node in visible:
            self.add(self.public, node, at, is_visible=True)
        shown = list(map(ast.dump, visible))
        for node in body:
            if is_visible := ast.dump(node) in shown:
                shown.remove(ast.dump(node))
                self.secret.forget_changes(self.state.reset_by([node]))
            self.add(self.secret, node, at, is_visible)

    def add(self, prelude: Prelude, node: ast.stmt, at: int, is_visible: bool) -> None:
        if changed := self.changed_by(node, at):
            prelude.add_change(node, changed, is_in_notebook=is_visible)
        else:
            prelude.add([node], "test")
