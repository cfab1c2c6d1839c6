"""Parses a student's text, keeping as much as it can of a statement that has a syntax error."""

import ast
import textwrap
import warnings

from grader.guest.recovery import pieces

_MAX_MENDED_LINES = 8  # in one statement
_MAX_BROKEN_LINES = 3000  # in a text with a syntax error; splitting it can take the square of its length


def parse(text: str) -> tuple[list[ast.stmt], bool]:
    """Returns the top-level statements, and whether that is all of them.

    Raises RecursionError or MemoryError if they are nested too deeply.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of invalid escapes, and the like
        return _parse(text)


def _parse(text: str) -> tuple[list[ast.stmt], bool]:
    try:
        return ast.parse(text).body, True
    except (SyntaxError, ValueError) as error:
        if str(error).startswith("too many"):  # brackets or levels of indentation
            raise RecursionError from error
        if text.count("\n") > _MAX_BROKEN_LINES:
            return [], False
    found = [(piece.nodes or _mended(piece.text), piece.line) for piece in pieces(text)]
    statements = [ast.increment_lineno(node, line - 1) for nodes, line in found for node in nodes]
    return statements, all(nodes for nodes, _ in found)


def _mended(text: str) -> list[ast.stmt]:
    """Parses a broken statement without the lines that break it."""
    lines = textwrap.dedent(text.expandtabs(4)).split("\n")
    for _ in range(_MAX_MENDED_LINES):
        try:
            return ast.parse("\n".join(lines)).body
        except SyntaxError as error:
            _mend(lines, min(max(error.lineno or 1, 1), len(lines)) - 1, isinstance(error, IndentationError))
        except ValueError:
            break
    return []


def _mend(lines: list[str], at: int, is_misplaced: bool) -> None:
    """Lines a misplaced line up with the one above, or else puts a line that says nothing in its place."""
    line = lines[at]
    above = next((each for each in reversed(lines[:at]) if _is_code(each)), "")
    below = next((each for each in lines[at + 1 :] if _is_code(each)), "")
    if is_misplaced and _margin(line) != (margin := _margin(above) + "    " * above.rstrip().endswith(":")):
        lines[at] = margin + line.lstrip()
    else:
        lines[at] = _margin(line) + ("if ...:" if len(_margin(below)) > len(_margin(line)) else "pass")


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
