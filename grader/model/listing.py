"""Numbers the lines of a student's code for display, and marks those that a traceback names."""

import io
import tokenize
from contextlib import suppress
from typing import NamedTuple

from grader.model.result import CodeExcerpt
from grader.model.text import printable


class ListedLine(NamedTuple):
    number: int | None  # None: it stands for a docstring that is left out
    text: str
    is_failing: bool = False


def place_of(excerpt: CodeExcerpt) -> str:
    """Says where an excerpt is, as in "hw.ipynb, cell 3, line 1"."""
    return f"{excerpt.label}, line {excerpt.line}"


def listing(excerpt: CodeExcerpt, traceback: str = "") -> list[ListedLine]:
    """Returns an excerpt's lines. A long docstring is left out, since it is the handout's own statement."""
    frames, hidden = [f"{frame}," for frame in traceback.splitlines()], _long_docstrings(excerpt.text)
    lines = []
    for index, text in enumerate(printable(excerpt.text).split("\n")):
        if index not in hidden:
            place = f"{excerpt.label}, line {excerpt.line + index},"
            lines.append(ListedLine(excerpt.line + index, text, any(frame.startswith(place) for frame in frames)))
        elif index - 1 not in hidden:
            lines.append(ListedLine(None, text.removesuffix(text.lstrip()) + '"""..."""'))
    return lines


def _long_docstrings(code: str) -> set[int]:
    """Returns the indices of the lines that docstrings of several lines take up."""
    found: set[int] = set()
    previous = None
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # a student's code need not be Python
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.STRING and previous == tokenize.INDENT and token.end[0] > token.start[0]:
                found.update(range(token.start[0] - 1, token.end[0]))
            previous = token.type
    return found
