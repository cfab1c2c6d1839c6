"""Cuts text that does not parse into pieces that do, so that a syntax error costs only its own statement."""

import ast
import re
import sys
import tokenize
from collections.abc import Iterator

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)

_CLAUSES = ("else", "elif", "except", "finally")
_STATEMENT_START = re.compile(rf"\n(?![\s#)\]}}]|(?:{'|'.join(_CLAUSES)})\b)")
_BLANK_LINES = re.compile(r"(?:[ \t\f]*(?:#.*)?(?:\n|$))*")
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")


class Piece:
    """Some whole lines of a block, with their statements or else their syntax error."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.line = 1  # within the block; the lines of `nodes` and `error` count from the piece's own first line
        self.nodes: list[ast.stmt] = []
        self.error: BaseException | None = None
        self.is_reindented = False
        try:
            self.nodes = ast.parse(text).body
        except UNPARSABLE as error:
            self.error = error

    def reindent(self) -> bool:
        """Forgives white space before the first statement, and says whether the piece now parses."""
        if isinstance(self.error, IndentationError) and self.text[0] in " \t":
            nested = Piece(f"if True:\n{self.text}")
            if nested.nodes and isinstance(first := nested.nodes[0], ast.If):
                self.nodes = [ast.increment_lineno(node, -1) for node in (*first.body, *nested.nodes[1:])]
                self.error, self.is_reindented = None, True
        return self.error is None


def pieces(text: str) -> Iterator[Piece]:
    """Splits a block into top-level statements, leaving out blank lines and comments between them."""
    start, line = 0, 1
    deepest = sys.maxsize  # what is indented further than a broken statement is the rest of that statement
    while start < len(text):
        blank = _BLANK_LINES.match(text, start)
        end = blank.end() if blank else start
        if end == start:
            piece = _next_piece(text, start, may_reindent=_indent(text[start : start + 200]) <= deepest)
            deepest = min(deepest, _indent(piece.text)) if piece.error else sys.maxsize
            piece.line, end = line, start + len(piece.text)
            yield piece
        line += text.count("\n", start, end)
        start = end


def guess_bound_names(text: str) -> set[str]:
    """Guesses the names that a statement was meant to bind. It is only for text that does not parse."""
    if re.match(r"\s*(?:import|from)\s", text):
        return set(re.findall(r"\w+", re.sub(r"#.*", "", text)))
    if found := _DEFINITION.match(re.sub(r"^@.*?\n(?=def|class)", "", text, flags=re.S)):
        return {found[1]}
    targets = re.findall(r"^[ \t]*(?:def |class )?([\w, ]+?) *(?::[^=\n]*)?=(?!=)", text, re.M)
    return {*re.findall(r"\w+", " ".join(targets)), *re.findall(r"^[ \t]*(?:def|class) +(\w+)", text, re.M)}


def _next_piece(text: str, start: int, may_reindent: bool) -> Piece:
    """Returns the piece at `start`: one that parses if any reading does, and otherwise the likeliest broken one."""
    found = _STATEMENT_START.search(text, start)
    shortest = Piece(text[start : found.end() if found else None])
    if not shortest.error or not may_reindent:
        return shortest
    whole = Piece(_tokenized_statement(text, start))
    if len(whole.text) > len(shortest.text) and whole.reindent():
        return whole
    if shortest.reindent():
        return shortest
    for broken in (whole, shortest):
        if head := _before_stray_line(broken):
            return head
    # A syntax error further down a decorated function, or one whose docstring reaches column 0, is the real one.
    is_one_statement = not _STATEMENT_START.search(whole.text[:-1], whole.text.find("\ndef ") + 1)
    return whole if whole.error and is_one_statement else shortest


def _tokenized_statement(text: str, start: int) -> str:
    """Returns the statement at `start`, though strings, brackets or decorators may carry it over column-0 lines."""
    offsets = [start]

    def read_line() -> str:
        offsets.append(text.find("\n", offsets[-1]) + 1 or len(text))
        return text[offsets[-2] : offsets[-1]]

    fresh_line, decorating = False, text.startswith("@", start)
    try:
        for token in tokenize.generate_tokens(read_line):
            line, column = token.start
            if token.type == tokenize.NEWLINE:
                fresh_line = True
            elif column == 0 and token.string in ("def", "class", "import") and line > 1 and not fresh_line:
                return ""  # inside a bracket that was never closed
            elif fresh_line and token.string.strip() and token.type != tokenize.COMMENT:
                if column == 0 and not decorating and token.string not in _CLAUSES:
                    return text[start : offsets[line - 1]]
                fresh_line, decorating = False, decorating and token.string == "@"
    except IndentationError:
        return text[start : offsets[-1]]
    except (tokenize.TokenError, SyntaxError):
        return ""
    return text[start:]


def _before_stray_line(broken: Piece) -> Piece | None:
    """Returns the import or finished function above a stray line, which must not be taken down with it."""
    if broken.text[:1] in (" ", "\t"):
        return _first_of_indented(broken)
    lines, stray = broken.text.split("\n"), (getattr(broken.error, "lineno", 0) or 0) - 1
    if not 0 < stray < len(lines):
        return None
    head = Piece("\n".join(lines[:stray]) + "\n")
    if not head.nodes:
        return None
    last = head.nodes[-1]
    if not hasattr(last, "body"):
        return head
    is_outside = _indent(lines[stray]) < last.body[0].col_offset
    return head if is_outside and (_always_returns(last) or _DEFINITION.match(lines[stray])) else None


def _first_of_indented(broken: Piece) -> Piece | None:
    """Returns the first statement of an indented stretch that has a syntax error somewhere, broken or not."""
    lines = broken.text.split("\n")
    margin = re.compile(rf"[ \t]{{0,{_indent(lines[0])}}}(?![\s#)\]}}]|$|(?:{'|'.join(_CLAUSES)})\b)")
    for end in range(1, len(lines)):
        if margin.match(lines[end]) and not lines[end - 1].lstrip().startswith("@"):
            head = Piece("\n".join(lines[:end]) + "\n")
            head.reindent()
            return head
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _always_returns(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return bool(node.orelse) and _always_returns(node.body[-1]) and _always_returns(node.orelse[-1])
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return _always_returns(node.body[-1])
    return isinstance(node, ast.Return | ast.Raise)
