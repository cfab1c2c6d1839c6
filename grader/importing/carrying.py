"""Gives each name that a notebook's test cells bind or change the value that it has in a run from top to bottom.

The notebook runs a visible statement at its place, and later tests take the outcome from the student's variables.
They repeat a statement only if it is a constant or a helper, which no student may replace, or if the notebook cannot
stand in for it: it is hidden, or is bound up with a hidden one.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.course.syntax import DEFINITIONS
from grader.importing.prelude import Prelude
from grader.importing.scopes import ASSIGNMENTS, bound_names, free_names
from grader.importing.state import State

_UNREPEATABLE = re.compile(r"\b(?:random|secrets|tempfile|time|uuid|now|today)\b")


class CellCode(NamedTuple):
    """A cell's statements as the instructor has them, and those of a test that students see."""

    body: list[ast.stmt]
    visible: list[ast.stmt] | None = None  # None unless it is a test

    def hidden(self) -> Iterator[ast.stmt]:
        """Yields the statements of a test that students do not see, or not in full."""
        shown = list(map(ast.dump, self.visible or ()))
        for node in () if self.visible is None else self.body:
            if ast.dump(node) in shown:
                shown.remove(ast.dump(node))
            else:
                yield node


class Carrier:
    """Follows one notebook. `at` is always a cell's index."""

    def __init__(self, cells: Sequence[CellCode], public: Prelude, secret: Prelude) -> None:
        self.cells, self.public, self.secret = cells, public, secret
        self.cell_of = {node: at for at, cell in enumerate(cells) if cell.visible is not None for node in cell.body}
        self.hidden = {node for cell in cells for node in cell.hidden()}
        self.state = State((node for cell in cells if cell.visible is None for node in cell.body), self.cell_of)
        public.reached = secret.reached = self.state.reached
        self.names = [free_names(cell.body) for cell in cells]
        # For each cell: the names that all the cells below it use, and those that the student's own cells there read.
        self.used_below = [self.state.reached(set[str]().union(*self.names[at + 1 :])) for at in range(len(cells))]
        self.read_below = [
            free_names(node for cell in cells[at + 1 :] if cell.visible is None for node in cell.body)
            for at in range(len(cells))
        ]
        needed = (at for at, cell in enumerate(cells) for node in cell.visible or () if self.matters_below(node, at))
        self.last_to_run = max(needed, default=-1)  # it may need any of the test cells above it
        self.interleaved = self.find_interleaved()
        self.on_work: set[ast.stmt] = set()  # the tests' statements so far that use the student's names

    def changed_by(self, node: ast.stmt, at: int) -> set[str]:
        return self.state.changed_for(node, self.names[at + 1 :])

    def matters_below(self, node: ast.stmt, at: int) -> bool:
        mentioned = bound_names(node) | free_names([node])
        is_shared = mentioned & self.state.made & self.used_below[at] or bound_names(node) & self.read_below[at]
        return bool(is_shared or self.changed_by(node, at))

    def find_interleaved(self) -> set[str]:
        """Returns the tests' variables that a hidden statement works with, and a visible one then changes.

        A hidden statement that is repeated on the notebook's value would come too late, so tests build these afresh.
        """
        writes = {node: bound_names(node) | self.state.may_change(node) for node in self.cell_of}
        nodes, found = list(writes), set[str]()
        for index, first in enumerate(nodes):
            for second in nodes[index:] if first in self.hidden else ():
                if second not in self.hidden and writes[first] & self.used_below[self.cell_of[second]]:
                    found |= (writes[first] | free_names([first])) & writes[second]
        return found & self.state.made

    def repeated_cells(self, at: int) -> list[int]:
        """Lists the cells whose work on the student's code a test repeats, out of its place."""
        nodes = self.on_work.intersection(self.secret.statements_for(self.names[at]))
        return sorted({self.cell_of[node] for node in nodes})

    def withheld(self, at: int) -> list[str]:
        """Lists the names that a test's hidden lines bind or change, and that the student's cells below it read."""
        nodes = [node for node in self.cells[at].hidden() if not isinstance(node, ast.Import | ast.ImportFrom)]
        names = set[str]().union(*(self.set_by(node) | self.changed_by(node, at) for node in nodes))
        return sorted(names & self.read_below[at])

    def pass_cell(self, at: int) -> None:
        """Tells the preludes what a cell leaves for later tests."""
        body, visible = self.cells[at]
        if visible is None:
            self.secret.forget_changes(self.state.reset_by(body))
            # The stub does not show which names an answer binds.
            self.public.leave(name for node in body for name in bound_names(node) if self.secret.is_students(name))
            return
        for node in visible:
            self.add(self.public, node, at)
        for node in body:
            if node not in self.hidden:
                self.secret.forget_changes(self.state.reset_by([node]))
            if not isinstance(node, DEFINITIONS) and self.secret.uses_work(node):
                self.on_work.add(node)
            self.add(self.secret, node, at)

    def set_by(self, node: ast.stmt) -> set[str]:
        """Returns the names that a statement binds, and the tests' variables that it plainly changes."""
        changed = set() if isinstance(node, DEFINITIONS) else self.state.changed_directly(node) & self.state.made
        return (bound_names(node) - self.state.definitions) | changed

    def add(self, prelude: Prelude, node: ast.stmt, at: int) -> None:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prelude.add([node], "given")
            return
        if isinstance(node, DEFINITIONS):
            prelude.keep(node, self.set_by(node))
            return
        touched = self.state.may_change(node)
        in_notebook = set(filter(prelude.is_students, self.state.reached(touched) & self.state.made))
        changed = self.changed_by(node, at) | (in_notebook & self.used_below[at])
        names, touched = self.set_by(node), touched - in_notebook
        if node not in self.hidden and (changed or names & self.read_below[at] or self.is_work(prelude, node, names)):
            drawn = {name for name in free_names([node]) & self.state.made if _is_unrepeatable(prelude, name)}
            # Tests repeat it for the constants that it hands over, unless it changes more, or an object may keep them.
            is_final = changed or free_names([node]) & self.state.classes
            prelude.leave(names | drawn | (touched if is_final else set()))
            prelude.keep(node, set(), touched & prelude.known.keys())
            return
        if changed:
            prelude.repeat_for(changed, node)
        names -= in_notebook - bound_names(node)
        if any(isinstance(part, ast.Assert) for part in ast.walk(node)):  # or one fault would cost two tests
            names, touched = set(), touched | names
        prelude.keep(node, names, touched)

    def is_work(self, prelude: Prelude, node: ast.stmt, names: set[str]) -> bool:
        """Says whether a visible statement gives names values that come of the student's work, as the notebook can."""
        reads = free_names([node])
        if not names or (prelude is self.secret and (names | reads) & self.interleaved):
            return False
        needed = [*prelude.statements_for(reads), node]
        return prelude.uses_work(node) and not any(each in self.hidden or _is_for_the_judge(each) for each in needed)


def _is_for_the_judge(node: ast.stmt) -> bool:
    """Says whether a statement gives a test's own class, function or mock, which must not answer from the sandbox."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return "mock" in ast.unparse(node)
    return isinstance(node, ast.ClassDef) or (isinstance(node, ASSIGNMENTS) and isinstance(node.value, ast.Lambda))


def _is_unrepeatable(prelude: Prelude, name: str) -> bool:
    """Says whether a test that builds a variable afresh may get another value than the notebook did."""
    return any(_UNREPEATABLE.search(ast.unparse(node)) for node in prelude.statements_for([name]))
