"""Cuts a notebook, or a file exported from one, into the passages of text and code that a person would see in it.

This is for answers that a TA reads. Nothing is parsed as Python, since the text need not be any.
"""

import binascii
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import msgspec
from msgspec import Raw, Struct, field

from grader.model.settings import MB
from grader.submission.formats import Kind, decode, is_notebook, kind_of
from grader.submission.markdown import MYST_OPTIONS, has_fence
from grader.submission.notebook import decode_cells, without_checker
from grader.submission.sheet import ANSWER_TAG

MAX_IMAGE_BYTES = 2 * MB
_MAX_PROSE = 200_000  # characters of one passage, which is far more than an answer keeps
_INLINE_IMAGE = re.compile(r"data:image/\w+;base64,([\w+/=]+)")  # as Colab pastes one into Markdown
_NBGRADER_ID, _NBGRADER_ANSWER = re.compile(r'"grade_id": *"([^"]+)"'), re.compile(r'"solution": *true')
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
# The lines that Jupytext, nbconvert, Colab and Databricks put between cells.
_SEPARATOR = re.compile(
    r"# (?:%%(?: .*)?|[+-]|\+ (?:\[markdown\]|\w+=).*|In\[[ \d]*\]:|COMMAND -+|Commented out IPython magic.*)"
    r"|<!-- #(?:end)?region.*|\+\+\+(?: \{.*)?|#{20,}"
)
_COMMENT_SIGN = re.compile(r"^# ?(?:MAGIC(?: %md)? ?)?", re.M)
_PYTHON_FENCE = re.compile(r"^```\{?(?:python|code-cell)\b.*", re.M)
_BARE_FENCE = re.compile("```")  # opens code only in a document that labels none
_STRING_START = re.compile(r"""[rR]?("{3}|'{3})""")
_TRIPLE_QUOTE = re.compile(r""""{3}|'{3}""")


class _Picture(Struct):
    png: str | list[str] = field(name="image/png", default="")


class _Output(Struct):
    data: _Picture = field(default_factory=_Picture)


class _SavedCell(Struct):
    """A cell, with the large parts left undecoded until an answer needs them."""

    cell_type: str
    source: str | list[str] = ""
    metadata: Raw = Raw()
    outputs: Raw = Raw(b"[]")
    attachments: Raw = Raw(b"{}")


class _SavedNotebook(Struct):
    cells: list[_SavedCell]


@dataclass(frozen=True)
class Passage:
    """One cell of a notebook; or one statement, run of comments or stretch of prose in any other file."""

    kind: Literal["code", "text", "comment"]
    source: str
    label: str
    line: int = 1
    tag: str = ""  # the question that its metadata names
    cell: _SavedCell | None = None

    @property
    def prose(self) -> str:
        """Returns its words, without the signs that make them a comment or the data of pasted images."""
        is_commented = self.kind != "text" and all(line[:1] in "#" for line in self.source.split("\n"))
        text = _INLINE_IMAGE.sub("attachment", self.source)[:_MAX_PROSE]
        return _COMMENT_SIGN.sub("", text) if is_commented else text

    def images(self) -> Iterator[bytes]:
        """Yields the PNG files that were saved in its output, or pasted into it. Large or false ones are left out."""
        pictures = [_Picture(found[1]) for found in _INLINE_IMAGE.finditer(self.source)]
        if self.cell:
            with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                pictures += [each.data for each in msgspec.json.decode(self.cell.outputs, type=list[_Output])]
                pictures += msgspec.json.decode(self.cell.attachments, type=dict[str, _Picture]).values()
        for picture in pictures:
            with suppress(ValueError):
                data = binascii.a2b_base64("".join(picture.png))
                if data.startswith(_PNG_SIGNATURE) and len(data) <= MAX_IMAGE_BYTES:
                    yield data


def read_passages(path: str, data: bytes) -> list[Passage]:
    """Returns the passages of a file that is known to be readable, in order."""
    if is_notebook(path, data):
        return list(_notebook_passages(path, data))
    text = without_checker(decode(data))
    is_markdown = kind_of(path) is not Kind.CODE and (has_fence(text) or ".md" in path.lower())
    fence = _PYTHON_FENCE if _PYTHON_FENCE.search(text) else _BARE_FENCE
    lines, passages, tag, start = text.split("\n"), [], "", 0
    while start < len(lines):
        end = start + 1
        if _SEPARATOR.fullmatch(lines[start]):
            tag = _tag_in(lines[start])
        elif lines[start].strip():
            kind, source, end = _next_in_markdown(lines, start, fence) if is_markdown else _next_in_script(lines, start)
            passages.append(Passage(kind, source.rstrip(), path, start + 1, tag))
            tag = ""
        start = end
    return passages


def _notebook_passages(path: str, data: bytes) -> Iterator[Passage]:
    try:
        cells = msgspec.json.decode(data, type=_SavedNotebook).cells
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        cells = [_SavedCell(cell.cell_type, cell.source) for cell in decode_cells(path, data)]
    for number, cell in enumerate(cells, 1):
        source = without_checker("".join(cell.source)).replace("\r\n", "\n").encode(errors="replace").decode()
        tag = _tag_in(bytes(cell.metadata).decode(errors="replace"))
        yield Passage("code" if cell.cell_type == "code" else "text", source, f"{path}, cell {number}", 1, tag, cell)


def _tag_in(metadata: str) -> str:
    if found := ANSWER_TAG.search(metadata):
        return found[1]
    found = _NBGRADER_ID.search(metadata) if _NBGRADER_ANSWER.search(metadata) else None
    return re.sub(r"\W", "_", found[1]) if found else ""


def _next_in_markdown(lines: list[str], start: int, fence: re.Pattern[str]) -> tuple[Literal["code", "text"], str, int]:
    """Returns the kind, the source and the end of the passage that starts at a line."""
    rest = range(start + 1, len(lines))
    if fence.fullmatch(lines[start]):
        end = next((at for at in rest if lines[at].startswith("```")), len(lines))
        return "code", MYST_OPTIONS.sub("", "\n".join(lines[start + 1 : end])).lstrip("\n"), end + 1
    end = next((at for at in rest if fence.fullmatch(lines[at]) or _SEPARATOR.fullmatch(lines[at])), len(lines))
    return "text", "\n".join(lines[start:end]), end


def _next_in_script(lines: list[str], start: int) -> tuple[Literal["code", "text", "comment"], str, int]:
    """Returns the kind, the source and the end of the passage that starts at a line."""
    if lines[start].startswith("#"):
        rest = range(start + 1, len(lines))
        end = next((at for at in rest if lines[at][:1] != "#" or _SEPARATOR.fullmatch(lines[at])), len(lines))
        return "comment", "\n".join(lines[start:end]), end
    end = _statement_end(lines, start)
    source = "\n".join(lines[start:end]).rstrip()
    if opening := _STRING_START.match(source):  # as Colab exports Markdown
        return "text", source[opening.end() :].removesuffix(opening[1]), end
    return "code", source, end


def _statement_end(lines: list[str], start: int) -> int:
    """Finds the end of the last line before the next statement, which starts at the margin and outside any quotes."""
    quote, end = "", start
    for at in range(start, len(lines)):
        line = lines[at]
        if at > start and not quote:
            if line[:1] == "#" or not line.strip():
                continue
            if line[0] not in " \t)]}" and not lines[end].startswith("@"):
                break
        end = at
        for found in _TRIPLE_QUOTE.findall(line):
            quote = "" if found == quote else quote or found
    return end + 1
