"""The reference as a student would hand it in: the answers without their checks."""

import ast
import copy

from grader.course.api import Value
from grader.course.reference import Reference

_ADDITIONS = ("check", "mistake", "picture")


def decorator_names(node: ast.FunctionDef | ast.ClassDef) -> list[str]:
    return [ast.unparse(decorator).partition("(")[0].rpartition(".")[2] for decorator in node.decorator_list]


def is_addition(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef) and any(n in _ADDITIONS for n in decorator_names(node))


def undecorated(node: ast.FunctionDef | ast.ClassDef) -> ast.FunctionDef | ast.ClassDef:
    """Without `@question`: its points and inputs are no part of what it computes."""
    kept = [d for d, name in zip(node.decorator_list, decorator_names(node), strict=True) if name != "question"]
    bare = copy.copy(node)
    bare.decorator_list = kept
    return bare


def solution_files(reference: Reference) -> dict[str, bytes]:
    """What needs Hypothesis or the grader fails to load in the sandbox, and costs only itself."""
    files = {}
    for name, module in reference.secret.items():
        with open(module.__file__ or "", "rb") as file:
            tree = ast.parse(file.read())
        body = [node for node in tree.body if not is_addition(node) and not isinstance(node, ast.Expr)]
        parts = [ast.unparse(undecorated(n) if isinstance(n, ast.FunctionDef | ast.ClassDef) else n) for n in body]
        future = sum(part.startswith("from __future__") for part in parts)
        parts.insert(future, "from pathlib import Path as public_file")
        values = (q for q in reference.questions if isinstance(q, Value) and q.exercise == name)
        files[f"{name}.py"] = "\n".join([*parts, *(f"{q.name} = {q.answer!r}" for q in values), ""]).encode()
    return files
