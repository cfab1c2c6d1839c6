"""Indexes a submission's syntax: the scope that each node is in, and the nodes that bind or change each name."""

import ast
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from grader.guest.effects import CHANGE_AN_ARGUMENT
from grader.guest.program import Program
from grader.guest.recovery import UNPARSABLE
from grader.guest.rules.syntax import COMPREHENSIONS, DEFINITIONS, FUNCTIONS, is_idle, live_parts
from grader.guest.statements import Role, Statement

ANY = "\0"  # stands for text that is only known when the code runs
_CHANGING_METHODS = frozenset(
    {"append", "extend", "insert", "add", "update", "setdefault", "sort", "reverse", "pop", "remove", "fit", "register"}
)


class Scope:
    """The variables of a file, function, class or comprehension. A file's has no node."""

    def __init__(self, node: ast.AST | None, parent: "Scope | None") -> None:
        self.node, self.parent = node, parent
        self.module: Scope = parent.module if parent else self
        self.function: ast.AST | None = node if isinstance(node, FUNCTIONS) else parent.function if parent else None
        self.binders: dict[str, list[ast.AST]] = defaultdict(list)
        self.declared: dict[str, Scope] = {}  # after `global` or `nonlocal`

    def owner_of(self, name: str) -> "Scope":
        """Returns the scope whose variable a name means here."""
        scope = self
        while scope.parent and name not in scope.declared:
            if name in scope.binders and (scope is self or not isinstance(scope.node, ast.ClassDef)):
                break
            scope = scope.parent
        return scope.declared[name].owner_of(name) if name in scope.declared else scope


class Place(NamedTuple):
    """Where a node stands."""

    parent: ast.AST | None
    scope: Scope
    statement: Statement


class Index:
    """Holds the code that can run. It leaves out the statements in `failed`, and main guards outside `scripts`."""

    def __init__(self, program: Program, failed: Collection[int], scripts: Collection[str]) -> None:
        self.program = program
        self.places: dict[ast.AST, Place] = {}
        self.parts: dict[ast.AST, list[ast.AST]] = {}
        self.scopes: dict[ast.AST, Scope] = {}  # the one that each definition opens
        self.modules = {path: Scope(None, None) for path in program.files}
        self.calls: dict[str, list[ast.AST]] = defaultdict(list)  # and decorated definitions, by the name called
        self.changes: dict[str, list[ast.AST]] = defaultdict(list)  # to a variable's object, or after `global`
        self.stores: dict[str, list[ast.AST]] = defaultdict(list)  # by attribute, or key of a namespace
        self.evaluated: dict[tuple[ast.AST, str], list[ast.stmt]] = {}
        for each in program.statements:
            is_run = each.number not in failed and (each.role is not Role.MAIN_GUARD or each.path in scripts)
            if each.node and is_run and not is_idle(each.node):
                self.add(each.node, Place(None, self.modules[each.path], each))

    def add(self, top: ast.AST, place: Place) -> None:
        waiting = [(top, place)]
        while waiting:
            node, place = waiting.pop()
            self.places[node], self.parts[node] = place, list(live_parts(node))
            if isinstance(node, (*FUNCTIONS, ast.ClassDef, *COMPREHENSIONS)):
                self.scopes[node] = Scope(node, place.scope)
            self.note(node, place.scope)
            for part in reversed(self.parts[node]):
                waiting.append((part, Place(node, self.scope_of(part, node), place.statement)))

    def scope_of(self, part: ast.AST, node: ast.AST) -> Scope:
        """Returns the scope of a node's part. Defaults, decorators and a first iterable belong to the one outside."""
        parent, scope, _ = self.places[node]
        if isinstance(node, ast.arguments) and parent:
            return self.scopes[parent] if isinstance(part, ast.arg) else scope
        if isinstance(node, DEFINITIONS):
            return self.scopes[node] if isinstance(part, ast.stmt) else scope
        if isinstance(node, ast.Lambda):
            return self.scopes[node] if part is node.body else scope
        if isinstance(parent, COMPREHENSIONS) and node is parent.generators[0] and part is parent.generators[0].iter:
            return self.places[parent].scope
        while isinstance(node, ast.NamedExpr) and part is node.target and isinstance(scope.node, COMPREHENSIONS):
            scope = self.places[scope.node].scope
        return self.scopes.get(node, scope)

    def note(self, node: ast.AST, scope: Scope) -> None:
        if name := bound_name(node):
            owner = scope.owner_of(name) if name in scope.declared else scope
            owner.binders[name].append(node)
            if owner is scope.module and scope.function:
                self.changes[name].append(node)
        match node:
            case ast.Global(names) | ast.Nonlocal(names) if scope.parent:
                scope.declared |= dict.fromkeys(names, scope.module if isinstance(node, ast.Global) else scope.parent)
            case ast.Attribute(ctx=ast.Store()):
                self.note_store(node, node.value, node.attr)
            case ast.Subscript(ctx=ast.Store()):
                self.note_store(node, node.value, _text(node.slice) if is_namespace(node.value) else "")
            case ast.Call():
                self.note_call(node)
        for decorator in getattr(node, "decorator_list", ()):
            self.calls[last_name(decorator.func if isinstance(decorator, ast.Call) else decorator)].append(node)

    def note_call(self, node: ast.Call) -> None:
        name = last_name(node.func)
        self.calls[name].append(node)
        if name == "setattr" and len(node.args) == 3:
            self.note_store(node, node.args[0], _text(node.args[1]))
        elif name == "exec" and node.args:
            self.code_in(node, _text(node.args[0]))
        elif name in CHANGE_AN_ARGUMENT and node.args:
            self.note_store(node, node.args[0], "")
        elif isinstance(node.func, ast.Attribute) and (
            name in _CHANGING_METHODS or any(each.arg == "inplace" for each in node.keywords)
        ):
            self.note_store(node, node.func.value, ANY if is_namespace(node.func.value) else "")

    def note_store(self, node: ast.AST, holder: ast.expr, key: str) -> None:
        self.changes[root_name(holder)].append(node)
        if key:
            self.stores[key].append(node)

    def code_in(self, call: ast.Call, text: str) -> list[ast.stmt]:
        """Parses the text that a call evaluates, and indexes it as if it stood on the call's line."""
        if (call, text) not in self.evaluated:
            self.evaluated[call, text] = []
            with suppress(*UNPARSABLE):
                self.evaluated[call, text] = ast.parse(text.strip()).body
            for top in self.evaluated[call, text]:
                for node in ast.walk(top):
                    ast.copy_location(node, call)
                self.add(top, self.places[call]._replace(parent=call))
        return self.evaluated[call, text]

    def ancestors(self, node: ast.AST) -> list[ast.AST]:
        """Returns a node and those around it, from the inside out."""
        found = [node]
        while parent := self.places[found[-1]].parent:
            found.append(parent)
        return found

    def statement_around(self, node: ast.AST) -> ast.stmt:
        """Returns the smallest statement that holds a node."""
        return next(each for each in self.ancestors(node) if isinstance(each, ast.stmt))


def bound_name(node: ast.AST) -> str:
    """Returns the name that a node binds or deletes, or ""."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return name
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest or ""
    return getattr(node, "name", None) or ""


def last_name(node: ast.AST) -> str:
    """Returns the name that a variable or an attribute ends with, or ""."""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def root_name(node: ast.AST) -> str:
    """Returns the variable that a chain of attributes, subscripts and calls starts from, or ""."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return last_name(node)


def is_namespace(node: ast.AST) -> bool:
    """Says whether an expression gives a dict of variables or attributes."""
    if isinstance(node, ast.Call):
        return last_name(node.func) in ("globals", "locals", "vars")
    return last_name(node) in ("__dict__", "__globals__", "__builtins__", "f_globals", "f_builtins")


def _text(node: ast.expr) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ANY
