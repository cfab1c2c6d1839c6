"""Writes the reference, and the stubs, as a student would hand them in."""

import ast
import copy
from collections.abc import Iterator

from grader.course.cells import is_in_cells
from grader.course.layout import Assignment
from grader.course.syntax import DEFINITIONS, is_addition, named_statements, names_used, undecorated
from grader.guest.provided import provided_by
from grader.questions.base import Question
from grader.questions.reference import Reference


def mistake_variable(owner: str, mistake: str) -> str:
    """Returns the name under which the solution holds a known mistake. It starts with its question's name."""
    return f"{owner}__{mistake}"


def solution_files(reference: Reference, with_mistakes: bool = False) -> dict[str, bytes]:
    """Returns the answers without their checks. What needs Hypothesis or the grader fails to load, if it is run."""
    files, stubs = {}, reference.assignment.stubs()
    right_values = _RightValues({question.name for question in reference.questions if question.is_variable})
    bodies = {}
    for module in reference.secret_modules:
        whole = right_values.visit(ast.parse(reference.modules.files[module].read_bytes())).body
        body = [undecorated(node) if isinstance(node, DEFINITIONS) else node for node in whole if not is_addition(node)]
        bodies[module] = list(_with_mistakes(whole, body, reference)) if with_mistakes else body
    run_whole = _run_by_scripts(bodies, reference) if not with_mistakes else {}
    for module, body in bodies.items():
        name, parts = module.replace(".", "/"), list(map(ast.unparse, run_whole.get(module, body)))
        future = sum(part.startswith("from __future__") for part in parts)
        parts.insert(future, "from pathlib import Path as public_file")
        parts += _provided_code(stubs.get(name, ""), reference, module)
        endings = (_ending(question, body) for question in reference.questions if question.exercise == name)
        files[f"{name}.py"] = "\n".join([*parts, *filter(None, endings), ""]).encode()
    return files


def _ending(question: Question, body: list[ast.stmt]) -> str:
    """Returns the code that gives a variable its value. Under rules it is the author's own, which must keep them."""
    if question.is_variable and (question.options.forbid or question.options.require):
        match dict(named_statements(body)).get(question.name):
            case ast.Assign(value=ast.Call(args=[value, *_])):
                return f"{question.name} = {ast.unparse(value)}"
    return question.solution_source()


def _provided_code(stub: str, reference: Reference, module: str) -> list[str]:
    """Returns what a stub provides and its reference lacks, if a worked example needs any of that."""
    if is_in_cells(stub):  # its solution is the whole notebook
        return []
    body, whole = ast.parse(stub).body, ast.parse(reference.modules.files[module].read_bytes()).body
    defined = {*vars(reference.secret_modules[module]), *dict(named_statements(whole))}  # also below SOLUTION_MARK
    lacking = {name: node for name, node in named_statements(body) if name not in defined}
    if provided_by((stub,)).in_examples.isdisjoint(lacking):
        return []
    imports = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
    return [ast.unparse(node) for node in (*imports, *lacking.values())]


def _with_mistakes(whole: list[ast.stmt], body: list[ast.stmt], reference: Reference) -> Iterator[ast.stmt]:
    """Yields a file's solutions, and then each of its known mistakes that students' tests must catch."""
    yield from body
    pairs = (pair for question in reference.questions for pair in question.mistakes_to_catch)
    wanted = {mistake_variable(owner, mistake.name) for owner, mistake in pairs}
    for node in (node for node in whole if isinstance(node, DEFINITIONS)):
        for decorator in node.decorator_list:
            owner = ast.unparse(decorator).partition(".mistake(")[0].rpartition(".")[2]
            if (variable := mistake_variable(owner, node.name)) in wanted:
                bare = copy.copy(node)
                bare.decorator_list = [each for each in node.decorator_list if ".mistake(" not in ast.unparse(each)]
                yield from (bare, *ast.parse(f"{variable} = {node.name}").body)


def _run_by_scripts(bodies: dict[str, list[ast.stmt]], reference: Reference) -> dict[str, list[ast.stmt]]:
    """Returns each file without what no answer uses, if there is a script.

    A script is run whole, with all that it imports, and strategies cannot be made in the sandbox.
    """
    if not any(question.is_script for question in reference.questions):
        return {}
    statements = [part for body in bodies.values() for node in body for part in _one_name_each(node)]
    needed = {question.name for question in reference.questions if question.is_script or not question.solution_source()}
    needed -= {question.name for question in reference.questions if question.target}
    needed = needed.union({"*", "annotations"}, *reference.tested.values())
    while not needed >= (used := {name for node in statements if _is_about(node, needed) for name in names_used(node)}):
        needed |= used
    return {
        module: [part for node in body for part in _one_name_each(node) if _is_about(part, needed)]
        for module, body in bodies.items()
    }


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Splits an import into one for each name, leaving out those of the grader and Hypothesis."""
    if isinstance(node, ast.ImportFrom):
        is_ours = (node.module or "").partition(".")[0] in ("grader", "hypothesis")
        return [] if is_ours else [ast.ImportFrom(node.module, [each], node.level) for each in node.names]
    return [ast.Import([each]) for each in node.names] if isinstance(node, ast.Import) else [node]


def _is_about(node: ast.stmt, names: set[str]) -> bool:
    """Says whether a statement binds one of some names, or may change what one of them holds."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        return (node.names[0].asname or node.names[0].name.partition(".")[0]) in names
    if isinstance(node, DEFINITIONS):
        return node.name in names
    parts = (
        node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else [node]
    )
    return any(isinstance(each, ast.Name) and each.id in names for part in parts for each in ast.walk(part))


class _RightValues(ast.NodeTransformer):
    """Replaces `value(x, points=2)` by `x`, and `name.value` by `name` for these variables."""

    def __init__(self, variables: set[str]) -> None:
        self.variables = variables

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_question = ast.unparse(node.func) in ("value", "grader.value") and node.args and node.keywords
        return self.visit(node.args[0]) if is_question else self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        is_variable = isinstance(node.value, ast.Name) and node.value.id in self.variables
        return node.value if is_variable and node.attr == "value" else self.generic_visit(node)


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
