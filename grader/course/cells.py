"""Reads and writes the two files of an exercise that is a notebook.

Its stub is written in cells, each of which starts at a `# %%` line, as in Jupytext and most editors. Its reference
declares the questions, and holds the solution below a mark.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

CellKind = Literal["code", "markdown"]
# Only the sandbox runs what follows this line, since a notebook's solution may print, draw or take minutes.
SOLUTION_MARK = "# grader: solution"
# Starts a line that the notebook has as it stands, but a Python file cannot: a magic, or a prompt such as `for ...`.
VERBATIM = "#> "
VERBATIM_SIGN = re.compile(r"^# ?>(?: |$)", re.M)  # formatters put a space after the #
_OPENINGS: dict[CellKind, str] = {"code": "# %%", "markdown": "# %% [markdown]"}
_OPENING = re.compile(r"^# %%( \[markdown\])?[ \t]*$", re.M)
_SIGNS = {"code": VERBATIM_SIGN, "markdown": re.compile(r"^#>? ?", re.M)}


def is_in_cells(stub: str) -> bool:
    """Says whether a stub is written in cells, which it shows by its first line."""
    return bool(_OPENING.match(stub))


def split_cells(stub: str) -> Iterator[tuple[CellKind, str]]:
    """Yields the kind and the text of each cell that is not empty."""
    _, *parts = _OPENING.split(stub)
    for is_markdown, body in zip(parts[::2], parts[1::2], strict=True):
        kind: CellKind = "markdown" if is_markdown else "code"
        if text := _SIGNS[kind].sub("", body).strip("\n"):
            yield kind, text


def join_cells(cells: Iterable[tuple[CellKind, str]]) -> str:
    """Writes cells as a file. Lines of code that are not Python must already start with VERBATIM."""
    parts = []
    for kind, text in cells:
        lines = text.split("\n")
        shown = lines if kind == "code" else [f"# {line}" if line else "#" for line in lines]
        safe = (VERBATIM + line if _OPENING.match(each) else each for line, each in zip(lines, shown, strict=True))
        parts.append("\n".join([_OPENINGS[kind], *safe]))
    # Python would take "coding: ..." on the second line for the file's encoding, so that line is left blank.
    return "\n\n".join(parts).replace("\n", "\n\n", 1) + "\n"


def above_solution(reference: bytes) -> bytes:
    """Returns the part of a reference file that the judge runs."""
    return reference.partition(f"\n{SOLUTION_MARK}".encode())[0]
