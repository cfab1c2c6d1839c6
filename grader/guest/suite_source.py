"""Finds the source of a student's function, class or module, for a test that asks to read it."""

import ast
import inspect
from collections.abc import Sequence
from typing import Any

from grader.guest.imports import SOURCE
from grader.guest.statements import Statement


def source_of(target: Any, statements: Sequence[Statement]) -> str:
    """Returns what `inspect.getsource` would, if the student's files were on disk as they were written."""
    target = inspect.unwrap(getattr(target, "__func__", target))
    if inspect.ismodule(target) and SOURCE in vars(target):
        blocks = {each.label: each.lines for each in statements if each.path == vars(target)[SOURCE]}
        return "".join(f"{line}\n" for lines in blocks.values() for line in lines)
    for statement in reversed(statements):
        if isinstance(statement.node, ast.ClassDef) and isinstance(target, type):
            if statement.node.name == target.__name__:
                return f"{statement.text}\n"
        elif inspect.isfunction(target) and statement.label == target.__code__.co_filename:
            lines = [f"{line}\n" for line in statement.lines[target.__code__.co_firstlineno - 1 :]]
            return "".join(inspect.getblock(lines))
    return inspect.getsource(target)
