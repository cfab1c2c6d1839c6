"""Works out the lines that a notebook's test needs from the cells above it.

A test takes every name that it does not define from the student. So its libraries, its helpers and what earlier tests
set up are copied to its top, where no submission can change them.
"""

import ast
import builtins
import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from grader.course.syntax import DEFINITIONS
from grader.importing.scopes import ASSIGNMENTS, bound_names, free_names

CellRole = Literal["answer", "given", "test"]
_Needs = set[tuple[int, bool]]  # each statement's number, and whether the test fails if that does


class Prelude:
    """Follows a notebook from the top, and knows the statements behind each name that is not the student's."""

    def __init__(self) -> None:
        self.known: dict[str, _Needs] = {}
        self.students: set[str] = set()
        self.definitions: set[str] = set()  # the student's functions and classes
        self.starred: set[str] = set()  # the modules of `from ... import *`
        self.statements: list[ast.stmt] = []  # that a test may need
        self.changes: dict[str, _Needs] = {}  # what hidden tests have done to each of the student's names
        self.reached: Callable[[Iterable[str]], set[str]] = set  # gives some names with those that they use

    def lines_for(self, test: Iterable[ast.stmt]) -> list[ast.stmt]:
        """Returns the statements to run before a test."""
        needs = self.needs(free_names(test))
        chosen = [(self.statements[number], (number, True) in needs) for number in sorted({each for each, _ in needs})]
        first = [] if all(counts for _, counts in chosen) else ast.parse("from grader import unscored").body
        return first + [node if counts else _unscored(node) for node, counts in chosen]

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
            elif role == "test":
                self.keep(node, self.set_up_by(node), self.may_change(node))
            elif role == "given" and isinstance(node, ast.FunctionDef) and self.is_helper(node):
                self.keep(node, {node.name})
            else:
                for name in bound_names(node):
                    self.known.pop(name, None)
                    self.students.add(name)
                self.definitions |= {node.name} if isinstance(node, DEFINITIONS) else set()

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
                self.known.pop(name, None)
                self.students.add(name)
            else:
                earlier = self.known.get(name, set()) if "." in alias.name and not alias.asname else set()
                self.known[name] = earlier | {(self.number(one), True)}

    def keep(self, node: ast.stmt, names: set[str], touched: Iterable[str] = ()) -> None:
        """Records that these names need a statement. For those that it only `touched`, its failure does not count."""
        if names or touched:
            needs = self.needs(free_names([node])) | {(self.number(node), True)}
            self.known |= {name: self.known[name] | _excused(needs) for name in touched}
            self.known |= dict.fromkeys(names, needs)

    def add_change(self, node: ast.stmt, changed: set[str], is_in_notebook: bool) -> None:
        """Takes in a test's statement that changes the student's variables. If the notebook runs it, no test does."""
        if is_in_notebook:
            for name in self.set_up_by(node) | self.may_change(node):
                self.known.pop(name, None)
                self.students.add(name)
        else:
            needs = _excused(self.needs(free_names([node])) | {(self.number(node), False)})
            self.add([node], "test")
            self.changes |= {name: self.changes.get(name, set()) | needs for name in changed}

    def forget_changes(self, names: Iterable[str]) -> None:
        for name in names:
            self.changes.pop(name, None)

    def may_change(self, node: ast.stmt) -> set[str]:
        """Returns the tests' variables whose method a statement calls, or that it hands to the student's code."""
        parts: list[ast.expr] = []
        for part in () if isinstance(node, DEFINITIONS) else ast.walk(node):
            match part:
                case ast.Call(ast.Attribute(owner)):
                    parts.append(owner)
                case ast.Call(ast.Name(name), arguments) if name in self.students or name == "next":
                    parts += arguments
        return {name for name in map(_root_name, parts) if name in self.known and self.is_variable(name)}

    def set_up_by(self, node: ast.stmt) -> set[str]:
        """Returns the names that a statement of a test defines or changes for later tests."""
        if any(isinstance(part, ast.Assert) for part in ast.walk(node)) and not isinstance(node, DEFINITIONS):
            return set()  # to repeat it would make one fault cost two tests
        students = self.definitions if isinstance(node, (*ASSIGNMENTS, *DEFINITIONS)) else self.students
        changed = {name for name in _changed_names(node) if name in self.known and self.is_variable(name)}
        return (bound_names(node) - students) | changed

    def is_variable(self, name: str) -> bool:
        return not isinstance(self.statements[max(self.known[name])[0]], (ast.Import, ast.ImportFrom, *DEFINITIONS))

    def is_helper(self, node: ast.FunctionDef) -> bool:
        """Says whether a given function belongs with the tests: it asserts, or uses nothing of the student's."""
        words = (getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(node))
        asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))
        if any(isinstance(part, ast.Global) for part in ast.walk(node)):
            return False
        reads = free_names([node])
        is_closed = all(name in self.known or (hasattr(builtins, name) and name not in self.students) for name in reads)
        return is_closed or asserts or any(word.lower().startswith("assert") for word in words)


def _changed_names(node: ast.stmt) -> Iterator[str]:
    """Yields the variables whose method a statement calls, or whose part it assigns to."""
    for part in () if isinstance(node, DEFINITIONS) else ast.walk(node):
        match part:
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                yield _root_name(owner)
            case ast.Attribute(owner, ctx=ast.Store()) | ast.Subscript(owner, ctx=ast.Store()):
                yield _root_name(owner)


def _root_name(node: ast.AST) -> str:
    """Returns the variable that a chain of attributes and subscripts starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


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
