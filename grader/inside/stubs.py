"""Telling an untouched stub from an answer."""

from collections.abc import Iterable
from types import CodeType, FunctionType
from typing import Any

from .statements import nested

_UNWRITTEN = """
def bare(): raise NotImplementedError
def called(): raise NotImplementedError()
"""


class Stubs:
    def __init__(self, sources: Iterable[str]) -> None:
        self.bodies = {_body(code, "") for code in nested(compile(_UNWRITTEN, "<stub>", "exec"))}
        self.bodies |= {
            _body(code, code.co_name) for text in sources for code in nested(compile(text, "<stub>", "exec"))
        }
        self.bytecodes = {body[1] for body in self.bodies}

    def __contains__(self, value: Any) -> bool:
        if type(value) is FunctionType:
            code = value.__code__
            return code.co_code in self.bytecodes and not self.bodies.isdisjoint(
                (_body(code, ""), _body(code, code.co_name))
            )
        if isinstance(value, type):
            methods = [member for member in vars(value).values() if type(member) is FunctionType]
            return bool(methods) and all(method in self for method in methods)
        return value is None or value is ...


def _body(code: CodeType, name: str) -> tuple[Any, ...]:
    """What a function does, apart from where it stands. Without a name, its docstring is left out too."""
    constants = tuple(_body(item, name) if isinstance(item, CodeType) else repr(item) for item in code.co_consts)
    return (name, code.co_code, code.co_names, (constants, code.co_varnames) if name else ())
