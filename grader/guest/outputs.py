"""Gives a notebook's code the outputs of earlier cells, which IPython calls `_`, `_6` and `Out[6]`."""

import ast
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from types import UnionType
from typing import TYPE_CHECKING

from grader.guest.trees import walk

if TYPE_CHECKING:
    from grader.guest.statements import Statement

_LAST_OUTPUT = re.compile(r"_(?<!\w_)(?!\w)(?! in )")  # and not a loop's unused variable
_NUMBERED_OUTPUT = re.compile(r"_(?<!\w_)(\d{1,9})\b|Out\[(\d{1,9})\]")
_NO_OUTPUT = re.compile(r"(?:print|display|plt\.show|_timed)\(")


def keep_outputs(statements: Sequence["Statement"], cell_ends: Mapping[int, "Statement"]) -> None:
    """Assigns a cell's last expression to each name by which other cells use it.

    `cell_ends` has each cell's last statement, by the number in the cell's prompt.
    """
    names: dict[Statement, set[str]] = {each: {"_"} for each in _used_as_last_output(statements)}
    has_own_out = cell_ends and any(_mentions(each, "Out", ast.Store) for each in statements)
    for statement in statements if cell_ends and not has_own_out else ():
        numbers = {int(bare or indexed) for bare, indexed in _NUMBERED_OUTPUT.findall(statement.text)}
        known = {number for number in numbers & cell_ends.keys() if isinstance(cell_ends[number].node, ast.Expr)}
        if known and statement.node:
            statement.node, statement.is_rewritten = _OutByName(known).visit(statement.node), True
            for number in known:
                names.setdefault(cell_ends[number], set()).add(f"_{number}")
    for output, bound in names.items():
        assert isinstance(output.node, ast.Expr)
        assignment = ast.Assign([ast.Name(name, ast.Store()) for name in sorted(bound)], output.node.value)
        output.node, output.is_rewritten = ast.fix_missing_locations(ast.copy_location(assignment, output.node)), True


def _used_as_last_output(statements: Sequence["Statement"]) -> list["Statement"]:
    """Returns the statements whose value a later one reads as `_`."""
    used = []
    output: Statement | None = None  # the latest that may have given one
    for last, following in pairwise(statements):
        if isinstance(last.node, ast.Expr) and last.label != following.label and not _NO_OUTPUT.match(last.text):
            output = last
        if output and _LAST_OUTPUT.search(following.text) and _mentions(following, "_", ast.expr_context):
            used += [] if _mentions(following, "_", ast.Store | ast.Del) else [output]
            output = None
    return used


def _mentions(statement: "Statement", name: str, context: type | UnionType) -> bool:
    """Says whether a statement has a name in this context."""
    nodes = walk([statement.node]) if statement.node and name in statement.text else ()
    return any(isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, context) for each in nodes)


class _OutByName(ast.NodeTransformer):
    """Replaces `Out[6]` by `_6`, for the cells with these numbers."""

    def __init__(self, numbers: set[int]) -> None:
        self.numbers = numbers

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        match node:
            case ast.Subscript(ast.Name("Out"), ast.Constant(int(number)), ast.Load()) if number in self.numbers:
                return ast.copy_location(ast.Name(f"_{number}", ast.Load()), node)
        return self.generic_visit(node)
