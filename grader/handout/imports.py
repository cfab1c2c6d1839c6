"""Rewrites a stub's imports for the notebook, which is in no package and holds every exercise itself."""

import ast
from collections.abc import Collection, Iterator
from importlib.util import resolve_name

from grader.model.packages import module_name


def with_notebook_imports(stub: str, exercise: str, exercises: Collection[str]) -> str:
    """Makes the stub's top-level relative imports absolute, and drops those that take names from other exercises."""
    lines, package = stub.split("\n"), module_name(exercise).rpartition(".")[0]
    modules = set(map(module_name, exercises))
    for node in reversed(ast.parse(stub).body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            rewritten = list(_rewritten(node, package, modules))
            if rewritten != [ast.unparse(node)]:
                lines[node.lineno - 1 : node.end_lineno] = rewritten
    return "\n".join(lines)


def _rewritten(node: ast.Import | ast.ImportFrom, package: str, exercises: set[str]) -> Iterator[str]:
    """Yields the statements that do in the notebook, whose own module is `__main__`, what this import does."""
    source = ""
    if isinstance(node, ast.ImportFrom):
        source = resolve_name("." * node.level + (node.module or ""), package)
    kept = []
    for alias in node.names:
        if source in exercises:
            yield from [f"{alias.asname} = {alias.name}"] if alias.asname else []
        elif f"{source}.{alias.name}".lstrip(".") in exercises and "." not in (alias.asname or alias.name):
            yield f"import __main__ as {alias.asname or alias.name}"
        else:
            kept.append(alias)
    if kept:
        yield ast.unparse(ast.ImportFrom(source, kept, 0) if source else ast.Import(kept))
