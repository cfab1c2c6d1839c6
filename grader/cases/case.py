"""Makes, measures and chooses among cases."""

import hashlib
from collections.abc import Collection, Iterable
from itertools import accumulate
from types import FunctionType
from typing import Any, TypeVar

import msgspec
import numpy as np

from grader.cases.large import LARGE_BYTES
from grader.checks.suite import Case
from grader.course.modules import CourseError
from grader.wire.encode import Encoded, Encoder
from grader.wire.literals import literal
from grader.wire.tree import Tree, byte_size, tag_of

T = TypeVar("T")
BULKY_BYTES = 2**18  # an input or a result past this is of no use as an example


def case_of(values: Any, support: Collection[str]) -> Case:
    """Encodes a dict of inputs. The lock stores them, so they are plain data, functions or from a support module."""
    if not isinstance(values, dict):
        raise CourseError(f"`inputs` must draw a dict of arguments by name, but drew {values!r}.")

    def by_source(value: object) -> Encoded:
        if isinstance(value, np.ufunc) and value.__name__ in vars(np):
            return Encoded(Tree(["function", f"np.{value.__name__}"]))
        if not isinstance(value, FunctionType):
            raise TypeError(
                f"{value!r} cannot be sent to a student: define it at the top level of a public support file"
            )
        from grader.cases.functions import function_source

        source = function_source(value, encoder.encode)
        return Encoded(Tree(["function", source, *(name for name in sorted(support) if f"{name}." in source)]))

    encoder = Encoder(by_source, support, for_arguments=True)
    return {name: encoder.encode(value) for name, value in values.items()}


def case_key(case: Case) -> bytes:
    """Returns something that is equal for equal cases."""
    data = msgspec.msgpack.encode(case, order="sorted")
    return data if len(data) < LARGE_BYTES else hashlib.sha256(data).digest()


def case_size(case: Case) -> int:
    """Returns how many characters a case takes when shown. A bulky input is never shown, and counts its bytes."""
    return sum(size if (size := byte_size(tree)) > BULKY_BYTES else len(literal(tree)) for tree in case.values())


def are_bulky(replies: Iterable[object]) -> bool:
    """Says whether some replies take so many bytes in all that they should be handled one at a time."""
    return any(size > BULKY_BYTES for size in accumulate(map(byte_size, replies)))


def case_literal(case: Case) -> str:
    """Writes a case as the dict that an author would pin. A bulky input is only named."""

    def written(tree: Tree) -> str:
        return literal(tree) if byte_size(tree) <= BULKY_BYTES else f"<a large {tag_of(tree) or 'value'}>"

    return "{" + ", ".join(f'"{name}": {written(tree)}' for name, tree in case.items()) + "}"


def shortest_first(cases: list[Case]) -> list[Case]:
    """Sorts cases by size, without repeats."""
    return sorted({case_key(case): case for case in cases}.values(), key=case_size)


def spread(cases: list[T], count: int) -> list[T]:
    """Chooses up to `count` cases, evenly through the list."""
    return cases if len(cases) <= count else [cases[index * len(cases) // count] for index in range(count)]
