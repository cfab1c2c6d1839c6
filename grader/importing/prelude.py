"""Works out the lines that a notebook's test needs from the cells above it.

A test takes every name that it does not define from the student. So its libraries, its helpers and what earlier tests
set up are copied to its top, where no submission can change them.
"""

import ast
import builtins
import copy
from collections.abc import Callable, Iterable
from typing import Literal

from grader.importing.scopes import bound_names, free_names

CellRole = Literal["answer", "given"]
_Needs = set[tuple[int, bool]]  # each statement's number, and whether the test fails if that does


class Prelude:
    """Follows a notebook from the top, and knows the statements behind each name that is not the student's."""

    def __init__(self) -> None:
        self.known: dict[str, _Needs] = {}
        self.students: set[str] = set()
        self.starred: set[str] = set()  # the modules of `from ... import *`
        self.statements: list[ast.stmt] = []  # that a test may need
        self.changes: dict[str, _Needs] = {}  # what hidden tests have done to each of the student's names
        self.reached: Callable[[Iterable[str]], set[str]] = set  # gives some names with those that they use

    def lines_for(self, test: Iterable[ast.stmt]) -> list[ast.stmt]:
        """Returns the statements to run before a test."""
        reads = free_names(test)
        needs = self.needs(reads)
        chosen = [(self.statements[number], (number, True) in needs) for number in sorted({each for each, _ in needs})]
        first = [] if all(counts for _, counts in chosen) else ast.parse("from grader import unscored").body
        # These lines may bind a name on their way, which the notebook has since given a value of its own.
        stale = filter(self.is_students, self.reached(reads) & {n for node, _ in chosen for n in bound_names(node)})
        last = ast.parse("\n".join(f"globals().pop({name!r}, None)" for name in sorted(stale))).body
        return first + [node if counts else _unscored(node) for node, counts in chosen] + last

    def statements_for(self, names: Iterable[str]) -> list[ast.stmt]:
        return [self.statements[number] for number in sorted({each for each, _ in self.needs(names)})]

    def is_students(self, name: str) -> bool:
        return name not in self.known and (name in self.students or not hasattr(builtins, name))

    def uses_work(self, node: ast.stmt) -> bool:
        """Says whether a statement, or one that it needs, reads any of the student's names."""
        return any(map(self.is_students, free_names([*self.statements_for(free_names([node])), node])))

    def number(self, node: ast.stmt) -> int:
        """Returns a statement's index in `statements`, having added it if it is new."""
        if node not in self.statements:
            self.statements.append(node)
        return self.statements.index(node)

    def provides(self, name: str) -> bool:
        """Says whether a test gets this name from the lines above it, and not from the student."""
        return any(counts for _, counts in self.needs([name]))

    def needs(self, names: Iterable[str]) -> _Needs:
        """Returns the statements that code which reads these names must run first."""
        found: _Needs = set().union(*(self.changes.get(name, ()) for name in self.reached(names)))
        for name in sorted(names):
            is_unbound = name not in self.known and name not in self.students and not hasattr(builtins, name)
            if is_unbound and len(self.starred) == 1 and name not in ("display", "env"):
                # The star itself is not copied, since it could hide an answer that is named like a library's function.
                self.known[name] = {(self.number(ast.ImportFrom(min(self.starred), [ast.alias(name)], 0)), True)}
            found |= self.known.get(name, set())
        return found

    def add(self, body: Iterable[ast.stmt], role: CellRole) -> None:
        """Takes in the next cell."""
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.add_import(node, role)
            elif role == "given" and isinstance(node, ast.FunctionDef) and self.is_helper(node):
                self.keep(node, {node.name})
            else:
                self.leave(bound_names(node))

    def add_import(self, node: ast.Import | ast.ImportFrom, role: CellRole) -> None:
        for alias in node.names:
            one = (
                ast.ImportFrom(node.module, [alias], node.level)
                if isinstance(node, ast.ImportFrom)
                else ast.Import([alias])
            )
            name = alias.asname or alias.name.partition(".")[0]
            if isinstance(node, ast.ImportFrom) and alias.name == "*":
                self.starred.add(node.module or "")
            elif isinstance(node, ast.ImportFrom) and role == "answer":
                # `from math import gcd` may be the whole answer, and the test must not run it for every student.
                self.leave([name])
            else:
                earlier = self.known.get(name, set()) if "." in alias.name and not alias.asname else set()
                self.known[name] = earlier | {(self.number(one), True)}

    def keep(self, node: ast.stmt, names: set[str], touched: Iterable[str] = ()) -> None:
        """Records that these names need a statement. For those that it only `touched`, its failure does not count."""
        if names or touched:
            needs = self.needs(free_names([node])) | {(self.number(node), True)}
            self.known |= {name: self.known.get(name, set()) | _excused(needs) for name in touched}
            self.known |= dict.fromkeys(names, needs)

    def leave(self, names: Iterable[str]) -> None:
        """Has later tests take these names from the student's variables."""
        for name in names:
            self.known.pop(name, None)
            self.students.add(name)

    def repeat_for(self, changed: set[str], node: ast.stmt) -> None:
        """Has the tests that use these names of the student's repeat a hidden statement that changes them."""
        needs = _excused(self.needs(free_names([node])) | {(self.number(node), False)})
        self.changes |= {name: self.changes.get(name, set()) | needs for name in changed}

    def forget_changes(self, names: Iterable[str]) -> None:
        for name in names:
            self.changes.pop(name, None)

    def is_helper(self, node: ast.FunctionDef) -> bool:
        """Says whether a given function belongs with the tests: it asserts, or uses nothing of the student's."""
        words = (getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(node))
        asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))
        if any(isinstance(part, ast.Global) for part in ast.walk(node)):
            return False
        reads = free_names([node])
        is_closed = all(name in self.known or (hasattr(builtins, name) and name not in self.students) for name in reads)
        return is_closed or asserts or any(word.lower().startswith("assert") for word in words)


class _WithoutAsserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.Expr(node.test)


def _excused(needs: _Needs) -> _Needs:
    return {(number, False) for number, _ in needs}


def _unscored(node: ast.stmt) -> ast.stmt:
    """Returns a statement that does what this one does, and cannot fail. Else one fault would cost two tests."""
    (block,) = ast.parse("with unscored(): pass").body
    assert isinstance(block, ast.With)
    block.body = [_WithoutAsserts().visit(copy.deepcopy(node))]
    return block
