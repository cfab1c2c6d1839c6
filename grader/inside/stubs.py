"""Telling an untouched stub from an answer."""

import ast
from collections.abc import Iterable
from types import CodeType, FunctionType
from typing import Any

from .statements import Splitter, Statement, nested

_UNWRITTEN = """
def bare(): raise NotImplementedError
def called(): raise NotImplementedError()
def worded(): raise NotImplementedError('To do.')
def empty(): pass
def described(): 'To do.'
"""


class Stubs:
    def __init__(self, sources: Iterable[str]) -> None:
        self.unwritten = {(code.co_code, code.co_names) for code in nested(compile(_UNWRITTEN, "<stub>", "exec"))}
        codes = [
            statement.code
            for source in sources
            for text in (source, _without_docstrings(source))  # as in the file, and as in the notebook
            for _, statement in Splitter().split("<stub>", text)
            if statement and statement.code and not statement.is_import
        ]
        self.outlines, self.statements = set(map(_outline, codes)), set(map(essence, codes))

    def __contains__(self, value: Any) -> bool:
        """Whether it is plainly no answer, whatever the handout had."""
        if type(value) is FunctionType:
            code = value.__code__
            alike = (code.co_code, code.co_names) in self.unwritten
            return alike and bool(code.co_names or set(code.co_consts) <= {None, value.__doc__})
        if isinstance(value, type):
            members = _members(value)
            return bool(members) and all(type(member) is FunctionType and member in self for member in members)
        return value is None or value is ...

    def has(self, statement: Statement) -> bool:
        """Whether the handout has this statement, apart from comments and layout."""
        code = statement.code
        return code is not None and _outline(code) in self.outlines and essence(code) in self.statements


def state_of(value: Any) -> Any:
    """A stub can be filled in by changing it: by appending to a list, or attaching methods to a class."""
    if isinstance(value, type):
        return [id(member) for member in _members(value)]
    return () if callable(value) else repr(value)


def _members(kind: type) -> list[Any]:
    """What a class's body defined, less the attributes that Python adds."""
    return [member for name, member in vars(kind).items() if callable(member) or name[:2] != "__"]


def _outline(code: CodeType) -> tuple[Any, ...]:
    """Quick to make, and enough to tell most answers from their stubs."""
    return code.co_names, *[item.co_names for item in code.co_consts if type(item) is CodeType]


def essence(code: CodeType) -> tuple[Any, ...]:
    """What code does, apart from where it stands."""
    constants = [essence(item) if type(item) is CodeType else repr(item) for item in code.co_consts]
    return code.co_code, code.co_names, *constants


def _without_docstrings(source: str) -> str:
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            node.body = node.body[1:] or [ast.Expr(ast.Constant(...))]
    return ast.unparse(tree)
