"""Tells what kind of file one is, and reads it with the reader for that kind."""

import posixpath
import re
from dataclasses import replace
from enum import Enum
from functools import lru_cache

from grader.submission.cells import Content
from grader.submission.exports import read_script
from grader.submission.findings import FileCode, Unreadable
from grader.submission.guess import has_python, is_mostly_python
from grader.submission.marimo import is_marimo, read_marimo
from grader.submission.markdown import has_fence, read_markdown
from grader.submission.notebook import CONFLICT_MARKER, read_notebook

_COPY_NUMBER = r"(?: ?\(\d+\)|-\d+)?"
_BLANK = b"\xef\xbb\xbf \t\r\n"  # white space, and the bytes of a byte-order mark
_LOST_CHARACTER = "\N{REPLACEMENT CHARACTER}"


class Kind(Enum):
    """A kind of file that may hold answers, with the pattern of its names. The likelier kinds come first."""

    CODE = re.compile(rf"\.(?:py|pyw|ipynb){_COPY_NUMBER}(?:\.(?:txt|json|py|ipynb))*$", re.I)
    MARKDOWN_NOTEBOOK = re.compile(rf"\.(?:qmd|rmd){_COPY_NUMBER}(?:\.txt)?$", re.I)
    DOCUMENT = re.compile(r"\.(?:md|markdown|txt|json)$|(?:^|/)[^./]+$", re.I)


@lru_cache(maxsize=256)  # a class hands in the same few names
def kind_of(path: str) -> Kind | None:
    """Tells a file's kind by its name. Returns None for a file that is never read as code."""
    return next((kind for kind in Kind if kind.value.search(path)), None)


def decode(data: bytes) -> str:
    """Decodes a file as its coding line says, or else as UTF-8. A byte that does not fit is replaced."""
    from parso.utils import python_bytes_to_unicode

    text = python_bytes_to_unicode(data, errors="replace")
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_notebook(path: str, data: bytes) -> bool:
    """Says whether a file is named as a Jupyter notebook, or looks like one."""
    named_as_notebook = ".ipynb" in path.lower() and not path.lower().endswith(".py")
    return named_as_notebook or (data[:200].lstrip(_BLANK).startswith(b"{") and b'"nbformat"' in data)


def read_file(path: str, data: bytes, byte_budget: float) -> Content:
    """Reads the code of one file, going by its content more than its name. Raises `Unreadable` with the reason."""
    start = data[:200].lstrip(_BLANK)
    if not start and not data.strip(_BLANK) and posixpath.basename(path) != "__init__.py":
        raise Unreadable(FileCode.EMPTY_FILE.found(file=path))
    if start.startswith(b"%PDF"):
        raise Unreadable(FileCode.PDF.found(file=path))
    if is_notebook(path, data):
        return read_notebook(path, data, byte_budget)
    text = _text_of(path, data)
    if start.lower().startswith((b"<!doctype html", b"<html", b"{\\rtf")):
        raise Unreadable(FileCode.FORMATTED_DOCUMENT.found(file=path))
    findings = []
    if _LOST_CHARACTER in text:
        findings.append(FileCode.CHARACTERS_LOST.found(file=path))
    if b"<<<<<<< " in data and CONFLICT_MARKER.search(b"\n" + data):
        findings.append(FileCode.CONFLICT.found(file=path))
    return replace(_read_text(path, text, byte_budget), findings=findings)


def _text_of(path: str, data: bytes) -> str:
    """Decodes a file, and refuses it if the result shows that it was binary, or in UTF-16."""
    not_text = Unreadable(FileCode.NOT_TEXT.found(file=path))
    try:
        text = decode(data)
        text.encode()  # a coding line can name a codec that makes lone surrogates
    except ValueError:
        raise not_text from None
    if "\0" in text or (_LOST_CHARACTER in text and not has_python(text)):
        raise not_text
    return text


def _read_text(path: str, text: str, byte_budget: float) -> Content:
    """Reads a file that is not a Jupyter notebook. Prose has no blocks."""
    if is_marimo(text):
        return read_marimo(path, text, byte_budget)
    if kind_of(path) is not Kind.CODE:
        if len(text) > byte_budget:
            return Content([])
        if has_fence(text):
            return read_markdown(path, text, byte_budget)
        if not is_mostly_python(text):
            return Content([])
    return Content([read_script(path, text, byte_budget)])
