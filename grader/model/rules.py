"""Defines rules about how an answer is written, and how one is found to be broken."""

from typing import Literal

from msgspec import Struct

# A library name is written in full, and a built-in as `builtins.sorted`. An exercise name is another answer or a helper
# in a stub. A support name is a support module, or something in one.
Kind = Literal["construct", "method", "library", "exercise", "support"]


class Rule(Struct, frozen=True):
    """One thing that an answer must use, or must not."""

    is_required: bool
    kind: Kind
    name: str


class Breach(Struct, frozen=True):
    """One broken rule, and where it is broken. If a required thing is absent, there is no such place."""

    rule: Rule
    label: str = ""  # the file or cell
    line: int = 0
    code: str = ""  # the start of that line
    route: tuple[str, ...] = ()  # the answer, and the names through which it reaches that line
    is_unclear: bool = False  # what the code uses cannot be told without running it


def unseen(rules: tuple[Rule, ...]) -> list[Breach]:
    """Returns the breach of an answer whose code cannot be found or followed."""
    return [Breach(rules[0], is_unclear=True)]
