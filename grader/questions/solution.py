"""Writes the reference, and the stubs, as a student would hand them in."""

import ast

from grader.course.layout import Assignment
from grader.course.syntax import DEFINITIONS, is_addition, undecorated
from grader.questions.reference import Reference


def solution_files(reference: Reference) -> dict[str, bytes]:
    """Returns the answers without their checks. What needs Hypothesis or the grader fails to load, if it is run."""
    files = {}
    for name in reference.secret_modules:
        tree = ast.parse(reference.modules.files[name].read_bytes())
        body = [node for node in tree.body if not is_addition(node) and not isinstance(node, ast.Expr)]
        parts = [ast.unparse(undecorated(node) if isinstance(node, DEFINITIONS) else node) for node in body]
        future = sum(part.startswith("from __future__") for part in parts)
        parts.insert(future, "from pathlib import Path as public_file")
        endings = (question.solution_source() for question in reference.questions if question.exercise == name)
        files[f"{name}.py"] = "\n".join([*parts, *filter(None, endings), ""]).encode()
    return files


def stub_files(assignment: Assignment) -> dict[str, bytes]:
    return {f"{name}.py": text.encode() for name, text in assignment.stubs().items()}


def stubs_as_answers(assignment: Assignment) -> dict[str, bytes]:
    """Returns the stubs without `raise NotImplementedError`, so that a solution left above or below it would run."""
    return {
        f"{name}.py": ast.unparse(_WithoutPlaceholders().visit(ast.parse(text))).encode()
        for name, text in assignment.stubs().items()
    }


class _WithoutPlaceholders(ast.NodeTransformer):
    def visit_Raise(self, node: ast.Raise) -> ast.stmt:
        return ast.Pass() if is_placeholder(node) else node


def is_placeholder(node: ast.stmt) -> bool:
    """Says whether a statement is a stub's `raise NotImplementedError` or `name = None`, or a definition ending so."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return is_placeholder(node.body[-1])
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Assign(value=ast.Constant(None)) | ast.AnnAssign(value=ast.Constant(None)):
            return True
    return False
