"""Making calls on an answer. The reference's results come from this same code, outside the sandbox."""

import math
import operator
from collections.abc import Callable, Collection, MutableSequence
from types import ModuleType, TracebackType
from typing import Any

import msgspec
import numpy as np

from .builder import Builder
from .codec import Flattener, Handle, TooLarge, Tree
from .protocol import MINOR

Calls = tuple[list[str], list[tuple[Any, ...]]]  # operations and their arguments; "" calls the answer itself
Locate = Callable[[TracebackType | None], str]

ARITHMETIC = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
    "matmul": "@",
}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": lambda target, args, keywords: target(*args, **keywords),
    "list": lambda target: (item for item in target),
    "read": lambda target: target,
    **{function.__name__: function for function in (getattr, setattr, delattr, len, bool, str, repr, hash, next, abs)},
    **{name: getattr(operator, name) for name in ("getitem", "setitem", "delitem", "contains", "neg")},
    **{name: getattr(operator, name) for name in (*ARITHMETIC, *COMPARISONS)},
}
_encode = msgspec.msgpack.Encoder().encode


def error_text(error: BaseException) -> str:
    try:
        return str(error)[:300].encode(errors="replace").decode()
    except Exception:
        return ""


def example_names(support: dict[str, ModuleType]) -> dict[str, Any]:
    """What a worked example may use without importing it, beside the answers."""
    members = {name: value for module in support.values() for name, value in vars(module).items()}
    return members | support | {"np": np, "math": math}


def build_calls(trees: list[Tree], build: Builder) -> Calls:
    return [tree[0] for tree in trees], [tuple([build(arg) for arg in tree[1:]]) for tree in trees]


def decode_calls(data: bytes, build: Builder) -> Calls:
    return build_calls(msgspec.msgpack.decode(data), build)


class Caller:
    """One answer, and the objects that it has made."""

    def __init__(self, answer: Any, public: Collection[str], module: Callable[[str], Any], locate: Locate) -> None:
        self.answer, self.public, self.locate = answer, public, locate
        self.kept: list[Any] = []
        self.build = Builder(lambda handle: self.kept[handle.number], module)
        self.names: Callable[[], dict[str, Any]] = dict  # what worked examples start with
        self.scope: dict[str, Any] = {}

    def keep(self, value: Any) -> Handle:
        self.kept.append(value)
        return Handle(len(self.kept) - 1, type(value).__name__)

    def other(self, operation: str, args: tuple[Any, ...]) -> Any:
        if operation == "value":
            return self.answer
        if operation == "member":
            return getattr(self.answer, args[0])
        if operation == "hold":
            return self.keep(args[0])
        if operation == "keywords":
            return self.answer(*args[0], **args[1])
        if operation in ("exec", "eval"):
            self.scope = self.scope or self.names()
            return eval(compile(args[0], "<example>", operation), self.scope)
        return OPERATIONS[operation](*args)

    def perform(self, calls: Calls, position: MutableSequence[int], room: int) -> bytes:
        answer, (operations, arguments) = self.answer, calls
        own_class = answer if isinstance(answer, type) else None
        flatten = Flattener(self.keep, self.public, room - 9 * len(arguments), argument=False).tree
        replies: list[Tree] = []
        for index, args in enumerate(arguments):
            position[MINOR] = index
            try:
                value = self.other(operations[index], args) if operations[index] else answer(*args)
                if own_class and isinstance(value, own_class):  # even if it is a kind of list
                    value = ["handle", self.keep(value).number, type(value).__name__]
                elif type(value) is not float:
                    value = flatten(value, 0)  # now, as the next call may reuse its buffer
            except TooLarge:
                value = ["oversize"]
            except (MemoryError, Interrupted, KeyboardInterrupt):
                raise
            except BaseException as error:
                kinds = [kind.__name__ for kind in type(error).__mro__]
                value = ["raised", kinds, error_text(error), self.locate(error.__traceback__)]
            replies.append(value)
        return _encode(replies)


class Interrupted(BaseException):
    """Stops a run of trusted code outside the sandbox. It is never that code's result."""
