"""Telling from source whether a strategy has changed, so that other edits leave its cases alone."""

import ast
from collections.abc import Iterator

from grader.authoring.solution import is_addition, undecorated
from grader.course.api import Inputs
from grader.course.layout import Assignment, digest


class Strategies:
    """All the assignment's modules are taken as one namespace: a shared name can only cause a needless redraw."""

    def __init__(self, assignment: Assignment) -> None:
        self.seed = assignment.settings.seed
        self.data = assignment.support()
        stubs = {f"exercises/{assignment.name}/{name}.py" for name in assignment.exercises()}
        self.trees = {
            str(assignment.root / name): ast.parse(data)
            for name, data in assignment.files().items()
            if name.endswith(".py") and name not in stubs
        }
        self.definitions: dict[str, list[ast.AST]] = {}
        for tree in self.trees.values():
            for statement in tree.body:
                for name, node in _defined(statement):
                    self.definitions.setdefault(name, []).append(node)

    def digest(self, inputs: Inputs) -> str:
        line = inputs.place.line
        around = next(node for node in self.trees[inputs.place.file].body if (node.end_lineno or 0) >= line)
        calls = [n for n in ast.walk(around) if isinstance(n, ast.Call) and n.lineno <= line <= (n.end_lineno or 0)]
        nodes: list[ast.AST] = [word.value for call in calls for word in call.keywords if word.arg == "inputs"]
        nodes, seen, words = nodes or [around], set[str](), []
        for node in nodes:  # grows as it goes
            words.append(list(_words(node)))
            for name in sorted(names_used(node) - seen):
                seen.add(name)
                nodes += self.definitions.get(name, [])
        data = [self.data[word].replace(b"\r\n", b"\n") for some in words for word in some if word in self.data]
        return digest(words, data, inputs.count, self.seed)


def _defined(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        if not is_addition(statement):
            yield statement.name, undecorated(statement)
    elif isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in statement.names:
            if alias.asname:
                yield alias.asname, ast.Name(alias.name, ast.Load())
    else:
        stored = (
            n for n in ast.walk(statement) if isinstance(n, ast.Name | ast.Subscript) and type(n.ctx) is ast.Store
        )
        if not isinstance(statement, ast.Expr):
            for target in stored:
                yield ast.unparse(target).partition("[")[0], statement


def names_used(node: ast.AST) -> set[str]:
    parts = list(ast.walk(node))
    local = {part.arg for part in parts if isinstance(part, ast.arg)} if isinstance(node, ast.FunctionDef) else set()
    names = {part.id for part in parts if isinstance(part, ast.Name) and type(part.ctx) is ast.Load}
    return (names - local) | {part.attr for part in parts if isinstance(part, ast.Attribute)}


def _words(node: object) -> Iterator[str]:
    """A syntax tree without docstrings, spelt the same by every version of Python."""
    if isinstance(node, list):
        for item in node:
            yield from _words(item)
    elif isinstance(node, ast.Constant):
        yield from (type(node.value).__name__, str(node.value))
    elif isinstance(node, ast.AST):
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            yield type(node).__name__
            yield from _words([value for _, value in ast.iter_fields(node)])
            yield ")"
    elif node is not None:
        yield str(node)
