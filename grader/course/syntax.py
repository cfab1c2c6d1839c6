"""Reads the syntax of a course's own files."""

import ast
import copy
from collections.abc import Iterator

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
AUTHORING_METHODS = ("check", "compare", "corner", "mistake", "picture")  # of `CheckSuite`
_DECLARATIONS = ("question", "program", "tests_for")


def is_addition(node: ast.stmt) -> bool:
    """Says whether a statement adds a check, a mistake or a picture to a question."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return getattr(node.value.func, "attr", "") in AUTHORING_METHODS
    return isinstance(node, DEFINITIONS) and any(name in AUTHORING_METHODS for name in _decorator_names(node))


def undecorated(node: ast.FunctionDef | ast.ClassDef) -> ast.FunctionDef | ast.ClassDef:
    """Returns a definition without its `@question`, whose points and inputs are no part of what it computes."""
    bare = copy.copy(node)
    pairs = zip(node.decorator_list, _decorator_names(node), strict=True)
    bare.decorator_list = [decorator for decorator, name in pairs if name not in _DECLARATIONS]
    return bare


def names_used(node: ast.AST) -> set[str]:
    """Returns the variables and attributes that some code reads, apart from a function's own parameters."""
    parts = list(ast.walk(node))
    local = {part.arg for part in parts if isinstance(part, ast.arg)} if isinstance(node, ast.FunctionDef) else set()
    names = {part.id for part in parts if isinstance(part, ast.Name) and type(part.ctx) is ast.Load}
    return (names - local) | {part.attr for part in parts if isinstance(part, ast.Attribute)}


def named_statements(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    """Yields each definition and assignment, with the name that it binds."""
    for node in body:
        if isinstance(node, DEFINITIONS):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            yield ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target), node


def _decorator_names(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    return [ast.unparse(decorator).partition("(")[0].rpartition(".")[2] for decorator in node.decorator_list]
