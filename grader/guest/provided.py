"""Works out, from the stubs alone, how the code that they provide is tied to the code that a student writes."""

import ast
import re
from functools import lru_cache
from typing import NamedTuple

from grader.guest.aliases import closure


class Provided(NamedTuple):
    """What the stubs give, beside the things to write."""

    calls: dict[str, set[str]]  # for each finished function or class, the unwritten names that it uses, if any
    in_examples: frozenset[str]  # the stubs' own names that worked examples mention


@lru_cache(maxsize=8)
def provided_by(stubs: tuple[str, ...]) -> Provided:
    """Reads the source of an assignment's stubs."""
    nodes = {name: node for stub in stubs for node in ast.parse(stub).body if (name := _bound_name(node))}
    reads = {name: {part.id for part in ast.walk(node) if isinstance(part, ast.Name)} for name, node in nodes.items()}
    unwritten = {name for name, node in nodes.items() if any(map(_is_unwritten, ast.walk(node)))}
    finished = (name for name, node in nodes.items() if name not in unwritten and not isinstance(node, ast.Assign))
    calls = {name: used for name in finished if (used := closure([name], reads) & unwritten)}
    examples = " ".join(re.findall(r"^ *(?:>>>|\.\.\.) (.*)", "\n".join(stubs), re.M))
    return Provided(calls, frozenset(nodes.keys() & re.findall(r"\w+", examples)))


def _bound_name(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign([ast.Name(name)]):
            return name
    return ""


def _is_unwritten(node: ast.AST) -> bool:
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.FunctionDef(body=[*_, ast.Pass() | ast.Expr(ast.Constant())]):
            return True
        case ast.Assign(value=ast.Constant(None), col_offset=0):
            return True
    return False
