"""Finds a call by which a function comes to call itself, directly or through others."""

import ast
from collections import defaultdict
from collections.abc import Iterator

from grader.guest.aliases import closure
from grader.guest.rules.agenda import Visit
from grader.guest.rules.index import ANY, bound_name, last_name
from grader.guest.rules.reach import Reach, matches
from grader.guest.rules.syntax import FUNCTIONS
from grader.guest.rules.values import Other, Value, class_of

# These never call a function that they are handed.
_ONLY_LOOK = ("print", "isinstance", "hasattr", "getattr", "setattr", "type", "id", "callable", "wraps", "super")


def recursive_calls(reach: Reach, or_likely: bool) -> Iterator[Visit]:
    """Yields the calls that lie on a cycle. With `or_likely`, a method of an unknown object may be the student's."""
    callees: dict[ast.AST, set[ast.AST]] = defaultdict(set)
    calls = []
    for visit in reach.visits:
        reach.names.called_at = visit.called_at
        if caller := reach.index.places[visit.node].scope.function:
            for callee in _called(reach, visit.node, caller, or_likely):
                callees[caller].add(callee)
                calls.append((visit, caller, callee))
    onward: dict[ast.AST, set[ast.AST]] = {}
    for visit, start, end in calls:
        if end not in onward:
            onward[end] = closure([end], callees)
        if start in onward[end]:
            yield visit


def _called(reach: Reach, node: ast.AST, caller: ast.AST, or_likely: bool) -> Iterator[ast.AST]:
    """Yields the functions that a node calls, or hands to something that will."""
    values, found = reach.values, set[Value]()
    if isinstance(node, ast.Call):
        name = last_name(node.func)
        handed = () if name in _ONLY_LOOK else (*node.args, *(each.value for each in node.keywords))
        found = {each for each in values.of(*handed) if isinstance(each, FUNCTIONS)}
        # What a parameter holds is counted where it is handed over, since other callers hand over other things.
        binders = reach.names.lookup(name, node.func) if isinstance(node.func, ast.Name) else []
        found |= set() if any(isinstance(each, ast.arg) for each in binders) else values.of(node.func)
        if isinstance(node.func, ast.Name) and any(
            isinstance(each, ast.Name) and each.id == name for each in node.args
        ):
            found.add(caller)  # as in `f(f, n - 1)`
    if or_likely and isinstance(node, ast.Return | ast.Yield):
        found |= {each for each in values.of(node.value) if isinstance(each, FUNCTIONS)}
    if or_likely and (access := values.access(node)):
        holders, names = access
        # A computed name, or an object that is not known, may mean any method.
        if holders <= {Other.GIVEN} or any(ANY in name for name in names):
            found |= {each for each in reach.members if any(matches(name, bound_name(each)) for name in names)}
        elif any(map(class_of, holders)):
            found |= values.of(node)  # it may be a property
    if or_likely and bound_name(caller) in _special_methods(node):
        found.add(caller)
    for each in found:
        if isinstance(each, ast.ClassDef):
            yield from (method for method in values.members({each}, "__init__") if isinstance(method, FUNCTIONS))
        elif isinstance(each, FUNCTIONS):
            yield each


def _special_methods(node: ast.AST) -> tuple[str, ...]:
    """Returns the special methods that a node calls on an attribute, as `len(self.rest)` does."""
    match node:
        case ast.Call(ast.Name(name), [ast.Attribute()]):
            return (f"__{name}__",)
        case ast.YieldFrom(ast.Attribute()) | ast.For(iter=ast.Attribute()):
            return ("__iter__",)
        case ast.Compare(comparators=[ast.Attribute()]):
            return "__contains__", "__eq__"
        case ast.Subscript(ast.Attribute()):
            return ("__getitem__",)
        case ast.FormattedValue(ast.Attribute()):
            return "__str__", "__repr__"
    return ()
