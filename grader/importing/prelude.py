"""Works out the lines that a notebook's test needs from the cells above it.

A test takes every name that it does not define from the student. So its libraries, its helpers and what earlier tests
set up are copied to its top, where no submission can change them.
"""

import ast
import builtins
import copy
import itertools
from collections.abc import Iterable, Iterator
from typing import Literal

from grader.course.syntax import DEFINITIONS

Role = Literal["answer", "given", "test"]
_Needs = dict[int, ast.stmt]  # by their order in the notebook
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)


class Prelude:
    """Follows a notebook from the top, and knows what each name that is not the student's takes to define."""

    def __init__(self) -> None:
        self.known: dict[str, _Needs] = {}
        self.students: set[str] = set()
        self.definitions: set[str] = set()  # the student's functions and classes
        self.starred: set[str] = set()  # the modules of `from ... import *`
        self.order = itertools.count()

    def lines_for(self, test: Iterable[ast.stmt]) -> list[ast.stmt]:
        """Returns the statements to run before a test."""
        needs = self.needs(free_names(test))
        return [needs[number] for number in sorted(needs)]

    def provides(self, name: str) -> bool:
        return bool(self.needs([name]))

    def needs(self, names: Iterable[str]) -> _Needs:
        found: _Needs = {}
        for name in sorted(names):
            is_unbound = name not in self.known and name not in self.students and not hasattr(builtins, name)
            if is_unbound and len(self.starred) == 1 and name not in ("display", "env"):
                # The star itself is not copied, since it could hide an answer that is named like a library's function.
                self.known[name] = {next(self.order): ast.ImportFrom(min(self.starred), [ast.alias(name)], 0)}
            found |= self.known.get(name, {})
        return found

    def add(self, body: Iterable[ast.stmt], role: Role) -> None:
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

    def add_import(self, node: ast.Import | ast.ImportFrom, role: Role) -> None:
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
                earlier = self.known.get(name, {}) if "." in alias.name and not alias.asname else {}
                self.known[name] = earlier | {next(self.order): one}

    def keep(self, node: ast.stmt, names: set[str], touched: Iterable[str] = ()) -> None:
        """Makes a statement part of what these names take. For those that it only `touched`, it may fail."""
        if names or touched:
            needs, number = self.needs(free_names([node])), next(self.order)
            self.known |= dict.fromkeys(touched, needs | {number: _without_verdict(node)})
            self.known |= dict.fromkeys(names, needs | {number: node})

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
        students = self.definitions if isinstance(node, (*_ASSIGNMENTS, *DEFINITIONS)) else self.students
        changed = {name for name in _changed_names(node) if name in self.known and self.is_variable(name)}
        return (bound_names(node) - students) | changed

    def is_variable(self, name: str) -> bool:
        return not isinstance(self.known[name][max(self.known[name])], (ast.Import, ast.ImportFrom, *DEFINITIONS))

    def is_helper(self, node: ast.FunctionDef) -> bool:
        """Says whether a given function belongs with the tests: it asserts, or uses nothing of the student's."""
        words = (getattr(part, "id", getattr(part, "attr", "")) for part in ast.walk(node))
        asserts = any(isinstance(part, ast.Assert) for part in ast.walk(node))
        if any(isinstance(part, ast.Global) for part in ast.walk(node)):
            return False
        reads = free_names([node])
        is_closed = all(name in self.known or (hasattr(builtins, name) and name not in self.students) for name in reads)
        return is_closed or asserts or any(word.lower().startswith("assert") for word in words)


def bound_names(node: ast.AST) -> set[str]:
    """Returns the top-level names that a statement binds."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return {node.name}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.comprehension():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in bound_names(child)}


def free_names(body: Iterable[ast.stmt]) -> set[str]:
    """Returns the names that some statements read before they bind them."""
    free: set[str] = set()
    bound: set[str] = set()
    for node in body:
        parts = list(ast.walk(node))
        names = [part for part in parts if isinstance(part, ast.Name)]
        own = {part.id for part in names if isinstance(part.ctx, ast.Store)} | bound_names(node)
        own |= {part.arg for part in parts if isinstance(part, ast.arg)}
        if isinstance(node, _ASSIGNMENTS):  # `x = x + 1` reads the earlier x
            own -= bound_names(node)
        reads = {part.id for part in names if not isinstance(part.ctx, ast.Store) or isinstance(node, ast.AugAssign)}
        free |= reads - own - bound
        bound |= bound_names(node)
    return free


def _changed_names(node: ast.stmt) -> Iterator[str]:
    """Yields the variables whose method a statement calls, or whose part it assigns to."""
    for part in () if isinstance(node, DEFINITIONS) else ast.walk(node):
        root: ast.AST | None = None
        match part:
            case ast.Expr(ast.Call(ast.Attribute(root))):
                pass
            case ast.Attribute(root, ctx=ast.Store()) | ast.Subscript(root, ctx=ast.Store()):
                pass
        yield _root_name(root)


def _root_name(node: ast.AST | None) -> str:
    """Returns the variable that a chain of attributes and subscripts starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


class _WithoutAsserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        return ast.Expr(node.test)


def _without_verdict(node: ast.stmt) -> ast.stmt:
    """Returns a statement that does what this one does, and cannot fail. Else one fault would cost two tests."""
    handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
    return ast.Try([_WithoutAsserts().visit(copy.deepcopy(node))], [handler], [], [])
