"""Writes a function that a strategy drew as source that stands by itself, so that a case can hold it.

The values that a closure captured are written into its source: `lambda x: x + k` becomes `lambda x: x + 3`.
"""

import ast
import copy
import inspect
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from grader.course.modules import CourseError
from grader.wire.literals import literal
from grader.wire.tree import Tree

_Function = ast.Lambda | ast.FunctionDef
_ADVICE = "Pass it to `student` from a check, where it stays in the judge."


def function_source(function: FunctionType, encode: Callable[[Any], Tree]) -> str:
    """Returns a lambda, or else a `def`, that does what the function does. Raises CourseError if there is none."""
    if hasattr(function, "check") and hasattr(function, "mistake"):
        raise CourseError(f"`{function.__name__}` is a solution, so no input may hold it. {_ADVICE}")
    node = copy.deepcopy(_node_of(function.__code__))
    if any(isinstance(part, ast.Nonlocal | ast.Global) for part in ast.walk(node)):
        raise CourseError(f"`{function.__name__}` keeps state, so it cannot be an input. {_ADVICE}")
    outer = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
    own = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)} | {function.__name__}
    own |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Load)}

    def written(value: object) -> ast.expr:
        if isinstance(value, ModuleType):
            name = value.__name__
            text = {"math": "math", "numpy": "np"}.get(name, f"__import__({name!r}, fromlist=['_'])")
        else:
            text = literal(encode(value))
        if text.startswith("<"):
            raise CourseError(f"`{function.__name__}` uses {value!r}, which cannot be a part of an input. {_ADVICE}")
        return ast.parse(text, mode="eval").body

    class Inliner(ast.NodeTransformer):
        def visit_Name(self, name: ast.Name) -> ast.expr:
            return written(outer[name.id]) if name.id in outer and name.id not in own else name

    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    for parameter in (part for part in ast.walk(node.args) if isinstance(part, ast.arg)):
        parameter.annotation = None
    node = Inliner().visit(_as_lambda(node))
    node.args.defaults = list(map(written, function.__defaults__ or ()))
    by_keyword = function.__kwdefaults__ or {}
    node.args.kw_defaults = [
        written(by_keyword[each.arg]) if each.arg in by_keyword else None for each in node.args.kwonlyargs
    ]
    return ast.unparse(node)


def _as_lambda(node: _Function) -> _Function:
    """Returns a function that only returns an expression as a lambda, which feedback can show in a call."""
    if isinstance(node, ast.Lambda):
        return node
    node.decorator_list, node.returns = [], None
    match node.body[bool(ast.get_docstring(node)) :]:
        case [ast.Return(value)] if value and node.name not in ast.unparse(value):
            return ast.Lambda(node.args, value)
    return node


@lru_cache(maxsize=1024)
def _node_of(code: CodeType) -> _Function:
    """Finds a function's syntax in its file. Several lambdas may share a line, so each is compiled and compared."""
    path = Path(code.co_filename)
    tree = ast.parse(path.read_bytes()) if path.is_file() else ast.Module([], [])
    for node in ast.walk(tree):
        if isinstance(node, _Function) and node.lineno == code.co_firstlineno:
            if isinstance(node, ast.FunctionDef):
                return node
            around = compile(f"lambda {', '.join(code.co_freevars)}: ({ast.unparse(node)})", "", "eval")
            if any(_outline(each) == _outline(code) for each in _inner(_inner(around)[0])):
                return node
    raise CourseError(f"The source of `{code.co_name}` cannot be found, so it cannot be an input. {_ADVICE}")


def _inner(code: CodeType) -> list[CodeType]:
    return [each for each in code.co_consts if isinstance(each, CodeType)]


def _outline(code: CodeType) -> list[object]:
    """Lists what code does, without how it reaches a method, which depends on whether its owner was imported."""
    import dis

    steps: list[object] = [code.co_varnames]
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            steps.append(_outline(each.argval))
        elif each.opname not in ("PUSH_NULL", "NOP"):
            steps.append((each.opname.replace("METHOD", "ATTR"), each.opcode in dis.hasjrel or repr(each.argval)))
    return steps
