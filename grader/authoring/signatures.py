"""Whether the stubs and the reference ask for the same things."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any

from grader.course.api import Code
from grader.course.reference import Reference


def disagreements(reference: Reference) -> Iterator[str]:
    assignment = reference.assignment
    for exercise, text in assignment.stubs().items():
        path = assignment.public / f"{exercise}.py"
        stubs = dict(_named(ast.parse(text).body))
        questions = {question.name: question for question in reference.questions if question.exercise == exercise}
        if not questions:
            yield f"{assignment.secret / path.name} has no question, but hides {path} from students. Rename it."
        for name, question in questions.items():
            if name not in stubs:
                form = f"def {name}{_signature(question.answer)}" if isinstance(question, Code) else f"{name} = None"
                form = f"class {name}" if isinstance(question.answer, type) else form
                yield f"{path}: there is no stub for `{name}` ({question.place}). Write `{form}`."
            elif isinstance(question, Code):
                yield from (f"{path}, {problem}" for problem in _compare(name, stubs[name], question.answer))
            elif ast.unparse(stubs[name]).endswith(f" = {question.answer!r}"):
                yield f"{path}, line {stubs[name].lineno}: the stub gives the answer away. Write `{name} = None`."
        for name, node in stubs.items():
            if name not in questions and _unwritten(node):
                yield f"{path}, line {node.lineno}: `{name}` has no question in {assignment.secret / path.name}."


def _named(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            yield ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target), node


def _unwritten(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return _unwritten(node.body[-1])
    return ast.unparse(node).startswith("raise NotImplementedError") or ast.unparse(node).endswith(" = None")


def _signature(function: Any) -> str:
    """Names, kinds and which have defaults."""
    parameters = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _stub_signature(node: ast.FunctionDef) -> str:
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    node.args.defaults = [ast.Constant(...) for _ in node.args.defaults]
    node.args.kw_defaults = [default and ast.Constant(...) for default in node.args.kw_defaults]
    return f"({ast.unparse(node.args)})"


def _compare(name: str, stub: ast.stmt, answer: Any) -> Iterator[str]:
    if isinstance(stub, ast.ClassDef) and isinstance(answer, type):
        methods = {key: node for key, node in _named(stub.body) if isinstance(node, ast.FunctionDef)}
        for key, node in methods.items():
            if not hasattr(answer, key):
                yield f"line {node.lineno}: the reference's `{name}` has no `{key}`."
            elif inspect.isfunction(inspect.getattr_static(answer, key)):
                yield from _compare(f"{name}.{key}", node, getattr(answer, key))
        for key, member in vars(answer).items():
            if inspect.isfunction(member) and not key.startswith("_") and key not in methods:
                yield f"line {stub.lineno}: `{name}` lacks `{key}`. Add it, or call the reference's `_{key}`."
    elif not isinstance(stub, ast.FunctionDef) or isinstance(answer, type):
        yield f"line {stub.lineno}: `{name}` should be a {'class' if isinstance(answer, type) else 'function'}."
    elif (found := _stub_signature(stub)) != _signature(answer):
        yield f"line {stub.lineno}: the stub is `{name}{found}`, but the reference is `{name}{_signature(answer)}`."
