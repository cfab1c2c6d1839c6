"""Cutting source into top-level statements, so that a bad one costs only itself."""

import __future__

import ast
import re
import tokenize
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .protocol import NOT_AN_ANSWER

_CLAUSES = ("else", "elif", "except", "finally")
_START = re.compile(rf"\n(?![\s#)\]}}]|(?:{'|'.join(_CLAUSES)})\b)")
_DOCSTRING = re.compile(r'r?"""[^"]*(?:"(?!"")[^"]*)*(?<!\\)"""[ ]*(?=\n|$)')
_BLANK = re.compile(r"(?:[ \t\f]*(?:#.*)?(?:\n|$))*")
_DEFINITION = re.compile(r"\s*(?:async\s+)?(?:def|class)\s+(\w+)")
LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)


class Statement:
    __slots__ = ("code", "error", "label", "line", "text")

    def __init__(self, label: str, line: int, text: str) -> None:
        self.label, self.line, self.text = label, line, text
        self.code: CodeType | None = None
        self.error: BaseException | None = None

    @property
    def filename(self) -> str:
        """Line numbers in its code count from its own first line."""
        return f"{self.label}@{self.line}"

    @property
    def is_import(self) -> bool:
        return bool(re.match(r"(?:import|from)\s", self.text))

    @property
    def is_definition(self) -> bool:
        return self.text.startswith(("def ", "class ", "@"))

    @property
    def is_main_guard(self) -> bool:
        return self.text.startswith("if") and "__main__" in self.text.partition("\n")[0]

    def compiles(self, flags: int) -> bool:
        try:
            self.code = compile(self.text, self.filename, "exec", flags, dont_inherit=True)
        except UNCOMPILABLE as error:
            self.error = error
        return self.code is not None

    def binds(self) -> set[str]:
        """Judged by its text, since it may not parse."""
        if self.is_import:
            return set(re.findall(r"\w+", re.sub(r"#.*", "", self.text)))
        found = _DEFINITION.match(re.sub(r"^@.*?\n(?=def|class)", "", self.text, flags=re.S))
        if found:
            return {found[1]}
        targets = re.findall(r"^[ \t]*(?:def |class )?([\w, ]+?) *(?::[^=\n]*)?=(?!=)", self.text, re.M)
        return {*re.findall(r"\w+", " ".join(targets)), *re.findall(r"^[ \t]*(?:def|class) +(\w+)", self.text, re.M)}

    def uses(self) -> set[str]:
        return {name for code in nested(self.code) for name in code.co_names} if self.code else set()

    def parts(self) -> list["Statement"]:
        """What is joined by semicolons, and each name of an import, as statements of their own."""
        return [Statement(self.label, self.line, text) for text in _singly(ast.parse(self.text).body)]

    def guarded_imports(self) -> list[str]:
        """Those directly under its `try:` or `if`, one name at a time."""
        body = getattr(ast.parse(self.text).body[0], "body", []) if "import" in self.text else []
        return list(_singly([node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]))


def _singly(nodes: list[ast.stmt]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in list(node.names):
                node.names = [alias]
                yield ast.unparse(node)
        else:
            yield ast.unparse(node)


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


class Splitter:
    """Compiling slices between column-0 lines is twice as fast as going through a syntax tree."""

    def __init__(self) -> None:
        self.flags = 0

    def split(self, label: str, text: str) -> Iterator[tuple[int, Statement | None]]:
        """Yields each line that starts a statement twice: before compiling it, and then with it."""
        start, line = 0, 1
        while start < len(text):
            idle = _DOCSTRING.match(text, start)
            if not idle or "\ndef " in idle[0]:
                idle = _BLANK.match(text, start)
            if idle and idle.end() > start:
                end = idle.end()
            else:
                yield line, None
                statement = self.next_statement(label, line, text, start)
                end = start + len(statement.text)
                if statement.code:
                    self.flags |= statement.code.co_flags & LAZY_ANNOTATIONS
                if NOT_AN_ANSWER not in statement.text.partition("\n")[0]:
                    yield line, statement
            line += text.count("\n", start, end)
            start = end

    def next_statement(self, label: str, line: int, text: str, start: int) -> Statement:
        found = _START.search(text, start)
        shortest = Statement(label, line, text[start : found.end() if found else None])
        if shortest.compiles(self.flags):
            return shortest
        whole = Statement(label, line, _tokenized_statement(text, start))
        if len(whole.text) > len(shortest.text) and whole.compiles(self.flags):
            return whole
        for broken in (whole, shortest):
            head = Statement(label, line, _before_stray_line(broken))
            if head.text and head.compiles(self.flags):
                return head
        # A syntax error further down a decorated function, or one whose docstring reaches column 0, is the real one.
        return whole if whole.error and not _START.search(whole.text[:-1], whole.text.find("\ndef ") + 1) else shortest


def _tokenized_statement(text: str, start: int) -> str:
    """The statement at `start`, though strings, brackets or decorators may carry it over column-0 lines."""
    offsets = [start]

    def read_line() -> str:
        offsets.append(text.find("\n", offsets[-1]) + 1 or len(text))
        return text[offsets[-2] : offsets[-1]]

    fresh_line, decorating = False, text.startswith("@", start)
    try:
        for token in tokenize.generate_tokens(read_line):
            if token.type == tokenize.NEWLINE:
                fresh_line = True
            elif (
                token.start[1] == 0
                and token.string in ("def", "class", "import")
                and token.start[0] > 1
                and not fresh_line
            ):
                return ""  # inside a bracket that was never closed
            elif fresh_line and token.string.strip() and token.type != tokenize.COMMENT:
                if token.start[1] == 0 and not decorating and token.string not in _CLAUSES:
                    return text[start : offsets[token.start[0] - 1]]
                fresh_line, decorating = False, decorating and token.string == "@"
    except IndentationError:
        return text[start : offsets[-1]]
    except (tokenize.TokenError, SyntaxError):
        return ""
    return text[start:]


def _before_stray_line(broken: Statement) -> str:
    """A stray line must not take down the import, or the finished function, above it."""
    lines, stray = broken.text.split("\n"), (getattr(broken.error, "lineno", 0) or 0) - 1
    if not 0 < stray < len(lines):
        return ""
    head = "\n".join(lines[:stray]) + "\n"
    try:
        last: Any = ast.parse(head).body[-1]
    except (*UNCOMPILABLE, IndexError):
        return ""
    if not hasattr(last, "body"):
        return head
    outside = len(lines[stray]) - len(lines[stray].lstrip(" \t")) < last.body[0].col_offset
    return head if outside and (_ends(last) or _DEFINITION.match(lines[stray])) else ""


def _ends(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return bool(node.orelse) and _ends(node.body[-1]) and _ends(node.orelse[-1])
    return (
        _ends(node.body[-1])
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
        else isinstance(node, ast.Return | ast.Raise)
    )
