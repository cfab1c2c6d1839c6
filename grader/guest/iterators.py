"""Finds the variables whose objects are changed by merely being read, as an iterator is."""

import ast
from collections import defaultdict
from typing import TYPE_CHECKING

from grader.guest import effects
from grader.guest.aliases import closure

if TYPE_CHECKING:
    from grader.guest.graph import FileGraph


def find_iterators(graph: "FileGraph") -> set[str]:
    """Returns a file's variables that may hold an iterator, or another object that reading changes."""
    found = _holding_generators(graph)
    for usage in graph.usages:
        if isinstance(node := usage.statement.node, ast.Assign | ast.AnnAssign):
            values = node.value.elts if isinstance(node.value, ast.Tuple | ast.List) else [node.value]
            if any(_is_iterator(graph, value, found) for value in values):
                found |= usage.binds
    return found


def _is_iterator(graph: "FileGraph", node: ast.expr | None, known: set[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in known
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            texts = (each.statement.text for each in graph.binders.get(name, ()))
            return name in effects.MAKE_ITERATORS or any("yield" in t or "cached_property" in t for t in texts)
    return isinstance(node, ast.GeneratorExp)


def _holding_generators(graph: "FileGraph") -> set[str]:
    """Returns the variables that may hold one of the file's own generators, even inside another object."""
    sites = [site for named in (graph.functions, graph.methods) for some in named.values() for site in some]
    if not (yielding := {function.name for function, usage in sites if usage.later.yields}):
        return set()
    returned_by: dict[str, set[str]] = defaultdict(set)  # for each function, those that pass its result on
    for function, usage in sites:
        returned = graph.aliasing.shared(usage.later, usage.later.returns)
        for call in (call for call in usage.later.calls if call.result in returned):
            returned_by[call.path[-1]].add(function.name)
    makers, holders = closure(yielding, returned_by), set()
    for usage in graph.usages:
        made = (call.result for call in usage.now.calls if call.path[-1] in makers)
        holders |= graph.aliasing.shared(usage.now, made) & usage.globals
    return holders - graph.fixed
