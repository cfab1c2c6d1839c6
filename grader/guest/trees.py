"""Lists the nodes of syntax trees. With `ast.walk`, that would be half of the cost of analysing a statement."""

import ast
from collections.abc import Iterable
from typing import Any

_NODE_TYPES = [each for each in vars(ast).values() if isinstance(each, type) and issubclass(each, ast.AST)]
_LEAF_FIELDS = ("attr", "ctx", "id", "op", "ops")
_FIELDS = {kind: [field for field in kind._fields if field not in _LEAF_FIELDS] for kind in _NODE_TYPES}
_FIELDS[ast.Constant] = []


def walk(tops: Iterable[ast.AST]) -> list[ast.AST]:
    """Returns these nodes and all beneath them, the outermost first. Operators and contexts are left out."""
    nodes = list(tops)
    for node in nodes:  # grows as it goes
        for field in _FIELDS[type(node)]:
            value: Any = getattr(node, field, None)
            if type(value) in _FIELDS:
                nodes.append(value)
            elif type(value) is list:
                nodes += [each for each in value if type(each) in _FIELDS]
    return nodes
