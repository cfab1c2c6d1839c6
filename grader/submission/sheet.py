"""Splits a stub into the cells of the handout's notebook, which also tell a student's text from the handout's."""

import ast
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from grader.course.cells import is_in_cells, split_cells
from grader.course.syntax import DEFINITIONS

MARKED_BY_HAND = WRITTEN, WRITTEN_CODE = "written", "written_code"  # kinds of question
TEXT_PROMPT, CODE_PROMPT = "Type your answer here, in place of this line.", "Write your code here."
OTTER_PROMPT = "Type your answer here, replacing this text."
CHECK_HEADING, HAND_IN_HEADING = "## Check everything", "## Handing in"
# The line that opens an answer's cell, and the cell's tag. Either is enough to find it again.
ANSWER_MARK = re.compile(r"^[#*_ ]*Your (?:answer to|code for) `(\w+)`[*_]*:?(?:\*\*|__)? *", re.M)
ANSWER_TAG = re.compile(r'"answer-(\w+)"')


class SheetCell(NamedTuple):
    """One cell of the handout's notebook."""

    kind: Literal["code", "markdown"]
    source: str
    question: str = ""  # the one that is answered in it


def answer_tag(name: str) -> str:
    """Returns the tag of the cell that holds an answer for a TA to mark."""
    return f"answer-{name}"


def stub_cells(stub: str, kinds: Mapping[str, str]) -> Iterator[SheetCell]:
    """Splits an exercise's stub into cells. `kinds` gives the kind of each question, by its name.

    Comments between statements and questions' docstrings become Markdown. Each question gets a cell of its own.
    """
    if is_in_cells(stub):
        yield from (_given_cell(SheetCell(*cell), kinds) for cell in split_cells(stub))
        return
    lines, done = stub.split("\n"), 0
    pending: list[str] = []  # statements that are not questions share a cell
    for node in ast.parse(stub).body:
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        prose = "\n".join(re.sub(r"^# ?", "", line) for line in lines[done:start]).strip()
        done = node.end_lineno or start
        source, name = lines[start:done], _defined_name(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            prose, source = f"{prose}\n\n{textwrap.dedent(str(node.value.value))}".strip(), []
        elif name in kinds and isinstance(node, DEFINITIONS) and (doc := ast.get_docstring(node)):
            prose = f"{prose}\n\n### `{name}`\n\n{_fenced(doc)}".strip()
            source = lines[start : node.body[0].lineno - 1] + lines[node.body[0].end_lineno : done]
            source += ["    ..."] * (len(node.body) == 1)
        if pending and (prose or name in kinds):
            yield SheetCell("code", "\n".join(pending))
            pending = []
        if prose:
            yield SheetCell("markdown", prose)
        if name in kinds:
            yield _answer_cell(name, kinds[name], node, "\n".join(source))
        else:
            pending += source
    if pending:
        yield SheetCell("code", "\n".join(pending))


def _given_cell(cell: SheetCell, kinds: Mapping[str, str]) -> SheetCell:
    """Returns a cell of a stub that is written in cells. One that starts `name = ` may be for a TA to mark."""
    name = cell.source.partition(" = ")[0]
    if cell.kind != "code" or kinds.get(name) not in MARKED_BY_HAND:
        return cell
    if kinds[name] == WRITTEN:
        return _answer_cell(name, WRITTEN, ast.parse(cell.source).body[0], cell.source)
    starter = cell.source.partition("\n")[2] or f"# {CODE_PROMPT}"
    return SheetCell("code", f"# Your code for `{name}`:\n{starter}", name)


def _answer_cell(name: str, kind: str, stub: ast.stmt, source: str) -> SheetCell:
    if kind == WRITTEN:
        template = getattr(getattr(stub, "value", None), "value", None)  # a stub may be a text to fill in
        start = textwrap.dedent(template).strip() if isinstance(template, str) else ""
        return SheetCell("markdown", f"**Your answer to `{name}`:**\n\n{start or f'*{TEXT_PROMPT}*'}", name)
    if kind == WRITTEN_CODE and not isinstance(stub, DEFINITIONS):
        return SheetCell("code", f"# Your code for `{name}`:\n# {CODE_PROMPT}", name)
    return SheetCell("code", source, name)


def _defined_name(node: ast.stmt) -> str:
    """Returns the name that a statement defines or assigns, or "" if there is none."""
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
    return getattr(target, "id", None) or getattr(target, "name", "")


def _fenced(doc: str) -> str:
    """Puts each `>>>` example of a docstring in a Markdown code block."""
    return re.sub(r"^>>>.*(?:\n.+)*", lambda found: f"```python\n{found[0]}\n```", doc, flags=re.M)
