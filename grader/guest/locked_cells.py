"""Puts the handout's locked test cells back in a submission that has edited or deleted them, as nbgrader does."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.guest.recovery import UNPARSABLE
from grader.model.source import LOCK_END, LOCK_START, SKIP_MARK, Block, Source
from grader.wire.messages import Setup

_CHECK = r"""^grader_check\(["']({})["']\).*"""
_LOCKED = rf"(?s)^{LOCK_START} {{}}\n(.*?)\n{LOCK_END}$"


class _TestCell(NamedTuple):
    suite: str
    place: str  # its id in nbgrader
    code: str  # "" unless it is locked


def with_locked_cells(source: Source, exercise: str, setup: Setup) -> Source:
    """Returns the file that answers an exercise, with the handout's code in each locked cell."""
    cells = list(_test_cells(exercise, setup))
    blocks, deleted = list(source.blocks), list[_TestCell]()
    if not any(cell.code for cell in cells) or _has_only_lost_its_marks(blocks, cells):
        return source
    for cell in cells:
        if (index := _place_of(cell, blocks)) is None:
            deleted += [] if _overwrite(cell, blocks) else [cell]
            continue
        is_there = not cell.code or _overwrite(cell, blocks) or _is_below_its_check(cell, blocks[index:])
        _insert(blocks, index, cell, _as_text(deleted), "" if is_there else cell.code)
        deleted = []
    if text := _as_text(deleted):
        blocks.append(Block(f"{source.path}, the handout's test cells", text))
    return replace(source, blocks=blocks)


def locked_statements(stub: str) -> list[ast.stmt]:
    """Returns the statements in a stub's locked cells."""
    return [node for code in re.findall(_LOCKED.format(r"\w+"), stub, re.M) for node in _statements(code)]


def _statements(code: str) -> list[ast.stmt]:
    try:
        return ast.parse(code).body
    except UNPARSABLE:
        return []


def _test_cells(exercise: str, setup: Setup) -> Iterator[_TestCell]:
    for stub in (stub for stub in setup.stubs if LOCK_START in stub):
        for name in re.findall(_CHECK.format(r"\w+"), stub, re.M):
            if (suite := setup.suites.get(name)) and suite.exercise == exercise:
                locked = re.search(_LOCKED.format(name), stub, re.M)
                yield _TestCell(name, suite.after, locked[1] if locked else "")


def _has_only_lost_its_marks(blocks: list[Block], cells: Sequence[_TestCell]) -> bool:
    """Says whether a file has test cells but none of their places, as when a notebook is saved as a script."""
    has_code = any(cell.code and cell.code in block.text for cell in cells for block in blocks)
    return has_code and all(_place_of(cell, blocks) is None for cell in cells)


def _place_of(cell: _TestCell, blocks: list[Block]) -> int | None:
    """Returns the index of the block that a test's place is before, or within."""
    by_id = [index for index, block in enumerate(blocks) if cell.place in block.follows]
    by_check = (index for index, block in enumerate(blocks) if re.search(_CHECK.format(cell.suite), block.text, re.M))
    return max(by_id or by_check, default=None)


def _overwrite(cell: _TestCell, blocks: list[Block]) -> bool:
    """Puts a locked cell's code in place of the student's copy. Returns False if there is none."""
    for index, block in reversed(list(enumerate(blocks))) if cell.code else ():
        if block.cell_id == cell.place:
            start, end = 0, len(block.text)
        elif locked := re.search(_LOCKED.format(cell.suite), block.text, re.M):
            start, end = locked.span(1)
        else:
            continue
        if block.text[start:end].strip() != cell.code.strip():
            blocks[index] = replace(block, text=block.text[:start] + cell.code + block.text[end:], translated="")
        return True
    return False


def _is_below_its_check(cell: _TestCell, blocks: list[Block]) -> bool:
    """Says whether a locked cell has lost only its comments. The first block has the test's place."""
    rest = re.split(_CHECK.format(cell.suite), blocks[0].text, flags=re.M)[-1]
    wanted = list(map(ast.dump, _statements(cell.code)))
    below = [node for text in (rest, *(block.text for block in blocks[1:2])) for node in _statements(text)]
    return list(map(ast.dump, below[: len(wanted)])) == wanted


def _insert(blocks: list[Block], index: int, cell: _TestCell, above: str, below: str) -> None:
    """Adds code on each side of a test's place."""
    block = blocks[index]
    if cell.place in block.follows:
        at = block.follows.index(cell.place)
        for side, text, count in (("above", above, at), ("at", below, 1 if above else at + 1)):
            if text:
                label = f"{block.label}, the handout's code {side} {cell.place}"
                blocks[index : index + 1] = [
                    Block(label, text, follows=block.follows[:count]),
                    block := replace(block, follows=block.follows[count:]),
                ]
                index += 1
    elif above or below:
        text = re.sub(_CHECK.format(cell.suite), lambda line: f"{above}\n{line[0]}\n{below}", block.text, flags=re.M)
        blocks[index] = replace(block, text=text, translated="")


def _as_text(cells: Sequence[_TestCell]) -> str:
    """Writes deleted cells with their places, or nothing if none of them is locked."""
    lines = (f'grader_check("{cell.suite}")  {SKIP_MARK}\n{cell.code}' for cell in cells)
    return "\n".join(lines) if any(cell.code for cell in cells) else ""
