"""Remembers where a check's values came from, so that one answer's result reaches another exactly as it was made."""

from typing import TYPE_CHECKING, Any, NamedTuple

from grader.wire import calls as wire
from grader.wire.tree import Tree

if TYPE_CHECKING:
    from grader.checks.line import Line

_DEPTH, _WIDTH = 2, 12  # how far into a result its parts are remembered


class _Part(NamedTuple):
    value: object  # held so that its id stays its own
    tree: Tree  # of the value as it came, to tell whether the check has changed it
    whole: object  # the proxy of the result
    path: list[Any]


class KeptResults:
    """The results that one trial has been given, which also stay in the student's process."""

    def __init__(self, line: "Line") -> None:
        self.line = line
        self.parts: dict[int, _Part] = {}

    def remember(self, value: Any, whole: object, path: list[Any]) -> None:
        if type(value) in (list, dict):
            self.parts[id(value)] = _Part(value, self.line.encode(value), whole, path)
            if len(path) < _DEPTH and len(value) <= _WIDTH:
                for key, item in value.items() if type(value) is dict else enumerate(value):
                    self.remember(item, whole, [*path, key])

    def original(self, value: Any, depth: int = 0) -> Any:
        """Returns an argument in which each remembered, unchanged part stands for the student's own object."""
        line, part = self.line, self.parts.get(id(value))
        if part and line.encode(value) == part.tree:
            return (
                line.perform(wire.Pick(line.encode(part.whole), line.encode_all(part.path)))
                if part.path
                else part.whole
            )
        if depth < _DEPTH and type(value) in (list, tuple) and len(value) <= _WIDTH:
            return type(value)(self.original(item, depth + 1) for item in value)
        if depth < _DEPTH and type(value) is dict and len(value) <= _WIDTH:
            return {key: self.original(item, depth + 1) for key, item in value.items()}
        return value
