"""Writes feedback as a file of the type that the student handed in, which Canvas needs."""

import gzip
import io
import tarfile
import textwrap
from collections.abc import Callable

import msgspec

from grader.disk import zip_bytes
from grader.model.result import Result


def _text(result: Result) -> str:
    """Returns the feedback as plain text."""
    from grader.model.feedback import text

    return text(result)


def _python(result: Result, page: bytes) -> bytes:
    """Returns the feedback as a Python file of comments."""
    # The first two lines are ours, since Python reads an encoding from them.
    lines = ["Feedback", "", *_text(result).splitlines()]
    return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode()


def _markdown(result: Result) -> str:
    return "# Feedback\n\n" + textwrap.indent(_text(result), "    ") + "\n"  # indented, so that none of it is markup


def _notebook(result: Result, page: bytes) -> bytes:
    """Returns the feedback as a notebook with one Markdown cell."""
    cell = {"cell_type": "markdown", "metadata": {}, "source": _markdown(result)}
    return msgspec.json.encode({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def _tar(result: Result, page: bytes) -> bytes:
    """Returns a tar archive that holds the feedback page."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        member = tarfile.TarInfo("feedback.html")
        member.size = len(page)
        archive.addfile(member, io.BytesIO(page))
    return data.getvalue()


# Best to read first.
_WRITERS: dict[str, Callable[[Result, bytes], bytes]] = {
    ".html": lambda result, page: page,
    ".txt": lambda result, page: _text(result).encode(),
    ".py": _python,
    ".ipynb": _notebook,
    ".md": lambda result, page: _markdown(result).encode(),
    ".zip": lambda result, page: zip_bytes([("feedback.html", page)]),
    ".tar": _tar,
    ".tar.gz": lambda result, page: gzip.compress(_tar(result, page), mtime=0),
    ".tgz": lambda result, page: gzip.compress(_tar(result, page), mtime=0),
    ".json": _notebook,
}


def writable_type(name: str) -> tuple[int, str] | None:
    """Returns the rank (0 is the best to read) and extension of a file's type, or None if it cannot be written."""
    return next(((rank, ending) for rank, ending in enumerate(_WRITERS) if name.lower().endswith(ending)), None)


def as_file(name: str, result: Result, page: bytes) -> bytes:
    """Returns the feedback in the format that the extension of `name` calls for."""
    return next(write for ending, write in _WRITERS.items() if name.endswith(ending))(result, page)
