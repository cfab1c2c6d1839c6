"""Finds the top-level names that a source's statements bind and read."""

import ast
from collections.abc import Iterable

ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)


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
        if isinstance(node, ASSIGNMENTS):  # `x = x + 1` reads the earlier x
            own -= bound_names(node)
        reads = {part.id for part in names if not isinstance(part.ctx, ast.Store) or isinstance(node, ast.AugAssign)}
        free |= reads - own - bound
        bound |= bound_names(node)
    return free
