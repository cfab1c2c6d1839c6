"""Decides which of a student's calls may reach the child that holds the reference, and what may come back.

That child builds whatever it is sent, and has all the solutions. So a call may hold only plain data and handles, and
may use only the public members of the objects that it was given.
"""

import re
from collections.abc import Collection
from typing import Any

from msgspec.structs import replace

from grader.wire import calls as wire
from grader.wire.tree import MAX_DEPTH, Tree, handle_in

_HARMLESS_BUILTIN = re.compile(r"math\.[a-z]\w*|str\.(?!format)[a-z]+|abs|len|min|max|sum|round|sorted|str|int|float")
_OPERATORS = {*wire.ARITHMETIC, *wire.COMPARISONS, *wire.ITEM_OPERATORS, *wire.BUILTIN_OPERATORS}


def may_pass(call: wire.Call, support: Collection[str]) -> bool:
    """Says whether the reference's child may be asked this."""
    trees: list[Any] = wire.trees_in(call)
    match call:
        case wire.CallAnswer() | wire.ReadAnswer():
            is_allowed = True
        case wire.CallObject(target) | wire.Iterate(target):
            is_allowed = _is_handle(target)
        case wire.Operate(operator, [target, name, *_]) if operator.endswith("attr"):
            is_allowed = operator in _OPERATORS and _is_handle(target) and isinstance(name, str) and name[:1] != "_"
        case wire.Operate(operator):
            is_allowed = operator in _OPERATORS
        case wire.Resume(outcome):
            is_allowed, trees = True, wire.trees_in(outcome)
        case _:
            is_allowed = False
    return is_allowed and all(_is_plain(tree, support, 0) for tree in trees)


def _is_handle(tree: Any) -> bool:
    return type(tree) is list and len(tree) == 3 and handle_in(Tree(tree)) is not None


def _is_plain(tree: Any, support: Collection[str], depth: int) -> bool:
    if type(tree) is not list:
        return type(tree) is not dict
    match tree:
        case ["builtin", *names]:
            return all(isinstance(name, str) and _HARMLESS_BUILTIN.fullmatch(name) for name in names)
        case ["function", *_]:
            return False
        case ["public", *parts]:
            module, name, *_ = *parts, "", ""
            is_named = isinstance(module, str) and module in support and isinstance(name, str)
            if not is_named or not re.fullmatch(r"[A-Za-z]\w*(?:\.[A-Z]\w*)?", name):
                return False
    return depth < MAX_DEPTH and all(_is_plain(item, support, depth + 1) for item in tree)


def disguised(reply: wire.Reply, name: str, given_name: str) -> wire.Reply:
    """Returns a reply without the reference's source, and with `given_name` wherever a mistake's own name shows."""

    def renamed(tree: Any) -> Any:
        if type(tree) is list and tree[:1] == ["handle"]:
            return [*tree[:2], "object"]
        if type(tree) is list:
            return [renamed(item) for item in tree]
        return re.sub(rf"(?<=[.']){name}\b|\b{name}(?=[.(])", given_name, tree) if type(tree) is str else tree

    if isinstance(reply, wire.Raised):
        return wire.Raised(reply.ancestry, renamed(reply.message), args=renamed(reply.args))
    return replace(reply, value=renamed(reply.value)) if isinstance(reply, wire.Returned) else reply
