"""A tree is a value written as plain data, which is the only form in which values cross the sandbox's boundary.

A tree is None, a bool, a 64-bit int, a float, a str, bytes, or a list that starts with a tag: `(1, 2)` is
`["tuple", 1, 2]`. MessagePack carries exactly that without loss. Locks store trees, so a tag never changes its meaning.
"""

import builtins
import functools
import math
from dataclasses import dataclass
from typing import Any, NewType

import msgspec

# Opaque to mypy, so that only this package can look inside one.
Tree = NewType("Tree", object)

MAX_DEPTH = 100
MAX_INT_BYTES = 2**15  # arithmetic on longer integers is quadratic
CASE_TREE = "_case_tree"  # the attribute in which a function that is an input of a case has its tree
PACKED = "packed"  # the tag of a long list or tuple of numbers, which is held as an array's bytes
ARRAY_KINDS = "biufcUSMm"  # NumPy's letters for the types whose bytes are their whole content


@dataclass(frozen=True)
class Handle:
    """Stands for an object that stays in the student's process."""

    number: int
    type_name: str


@dataclass(frozen=True)
class Lent:
    """Stands for a function or object that stays in the judge, and that student code may call back."""

    number: int
    type_name: str
    name: str = ""  # of a function
    doc: str | None = None  # of a function


@dataclass(eq=True)
class Record:
    """What the judge sees of a class, function or instance from a public support module."""

    module: str
    name: str
    fields: dict[str, Any] | None  # None for a class or a function

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("fields") or {}
        if name not in fields:
            raise AttributeError(name)
        return fields[name]


def handle_in(tree: Tree) -> Handle | None:
    """Returns the handle that a tree stands for, if the whole tree is one."""
    return Handle(tree[1], tree[2]) if isinstance(tree, list) and tree[0] == "handle" else None


def tag_of(tree: Tree) -> str:
    """Returns a tree's tag, such as "tuple" or "array". A packed list gives "list", and a scalar ""."""
    if not isinstance(tree, list):
        return ""
    return str(tree[1] if tree[0] == PACKED else tree[0])


def byte_size(trees: object) -> int:
    """Returns how many bytes a tree, or some trees in a list or a dict, take when they are sent."""
    return len(msgspec.msgpack.encode(trees))


def part_of(tree: Tree, index: int) -> Tree:
    """Returns one item of the tree of a tuple or a run, or the tree itself if it has no such item."""
    has_item = isinstance(tree, list) and tree[0] in ("tuple", "run") and index + 1 < len(tree)
    return Tree(tree[index + 1]) if isinstance(tree, list) and has_item else tree


def builtin_named(path: str) -> Any:
    """Returns the built-in function with a name such as `abs`, `str.lower` or `math.sin`, or None."""
    first, *rest = path.split(".")
    owner = math if first == "math" else vars(builtins).get(first)
    return functools.reduce(lambda found, name: getattr(found, name, None), rest, owner)
