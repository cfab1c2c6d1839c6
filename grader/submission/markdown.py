"""Reads the Python in a Markdown document: Quarto, R Markdown, MyST or plain.

Jupytext is not used, since it starts Quarto or Pandoc for some of these, and a file's own header can ask it to.
"""

import re
from typing import TYPE_CHECKING

from grader.submission.cells import Cell, Content, read_cells
from grader.submission.exports import restore_line_magics

if TYPE_CHECKING:
    from markdown_it.token import Token

# These are the labels that a fence of Python may have. Only the first kind that a document uses is its code, since
# beside chunks that run, such as {python}, any other fence is an illustration.
_LABELS = (
    re.compile(r"\{(?:python|code-cell)\b.*|python \{\.marimo.*", re.I),
    re.compile(r"(?:\{\.)?(?:i?python3?|py)\b.*", re.I),
    re.compile(""),
)
_MAX_LINES = 20_000  # a longer document would keep the parser busy for seconds
_JUPYTEXT_MARK = "\n  jupytext:\n"
_SWITCHED_OFF = re.compile(r"\A.*\beval *= *F|^#\| *eval: *false", re.M)
MYST_OPTIONS = re.compile(r"\A(?:---\n(?:.*\n)*?---\n|(?::[\w-]+:.*\n)+)")


def has_fence(text: str) -> bool:
    """Says whether a text has a line that would open a fenced block of code."""
    return bool(re.search(r"^[ >]*(?:```|~~~)", text, re.M))


def read_markdown(path: str, text: str, byte_budget: float) -> Content:
    """Makes a cell of each fenced block of Python, and prose of the rest. A very long document is not read."""
    if text.count("\n") > _MAX_LINES:
        return Content([])
    if ".rmd" in path.lower() and _JUPYTEXT_MARK in text:  # the one kind of Markdown in which it comments out magics
        text = restore_line_magics(text)
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable(["inline", "reference"]).parse(text)
    fences = [token for token in tokens if token.type == "fence"]
    chunks: list[Token] = []
    for label in _LABELS:
        chunks = chunks or [fence for fence in fences if label.fullmatch(fence.info.strip())]
    blocks = read_cells(path, enumerate(map(_as_cell, chunks), 1), byte_budget).blocks
    return Content(blocks, _text_outside(chunks, text))


def _text_outside(chunks: list["Token"], text: str) -> str:
    inside = {number for chunk in chunks for number in range(*(chunk.map or (0, 0)))}
    return "\n".join(line for number, line in enumerate(text.split("\n")) if number not in inside)


def _as_cell(chunk: "Token") -> Cell:
    if _SWITCHED_OFF.search(f"{chunk.info}\n{chunk.content}"):
        return Cell("raw", chunk.content)
    return Cell("code", MYST_OPTIONS.sub("", chunk.content))
