"""Reads a Python file, restoring the code that was commented out if it was exported from a notebook.

A comment becomes code only where the exporter left its own mark. Every line keeps its number.
"""

import re

from grader.model.source import Block
from grader.submission.cells import WRAPPER_MAGIC, translate
from grader.submission.notebook import without_checker

# Colab puts this line above a cell with a magic. It comments out the whole of a `%%` cell, but only a `%` line itself.
_COLAB_MARK = "# Commented out IPython magic to ensure Python compatibility.\n"
_COLAB_CELL_MAGIC = re.compile(r"\A(?:# ?\n)*# %%.*\n(?:#(?: .*)?\n)*")
_COLAB_ANY_MAGIC = re.compile(r"^# [ \t]*%", re.M)

# Databricks puts `# MAGIC` before each line of a cell that starts with a magic.
_DATABRICKS_MARK = re.compile(r"^# (?:Databricks notebook source|COMMAND -{10})", re.M)
_DATABRICKS_CELL = re.compile(r"(?:^# MAGIC(?: .*)?\n)+", re.M)
_DATABRICKS_OTHER_LANGUAGE = re.compile(r"%(?:md|sql|scala|r|sh|fs|skip|environment)\b")

# Jupytext comments out each magic's own line, and gives a second `#` to a comment that looks like one.
_JUPYTEXT_MARK = "\n#   jupytext:\n"

_COMMENTED_LINE_MAGIC = re.compile(
    r"^([ \t]*)# ([ \t]*(?:\w+ *= *)?%(?:time|run|pylab|cd|pushd|popd|mkdir|env)\b)", re.M
)
_WRAPPER_LINE = re.compile(rf"^(?:{WRAPPER_MAGIC}|%python\b)", re.M)
# This is stricter than the test for a cell, so that ordinary Python is spared the import of IPython.
_MAGIC_SIGNS = (re.compile(r"%[a-z]"), re.compile(r"![a-z./]"))  # far quicker to look for, each by its first letter
_MAGIC_LINE = re.compile(r"^[ \t]*(?:\w[\w, ]*= *)?(?:%%?[a-z]{2}|![a-z./])", re.M)


def read_script(path: str, text: str, byte_budget: float) -> Block:
    """Makes one block of a Python file. Code past the budget is not worth restoring or translating."""
    text = without_checker(text)
    if len(text) > byte_budget:
        return Block(path, text)
    if _COLAB_MARK in text:
        start, *pieces = f"{text}\n".split(_COLAB_MARK)
        text = _COLAB_MARK.join([start, *map(_restore_colab, pieces)])
    if "# MAGIC" in text and _DATABRICKS_MARK.search(text):
        text = _DATABRICKS_CELL.sub(_restore_databricks, f"{text}\n")
    if _JUPYTEXT_MARK in text:
        text = restore_line_magics(text)
    if not (any(sign.search(text) for sign in _MAGIC_SIGNS) and _MAGIC_LINE.search(text)):
        return Block(path, text)
    # The added line stops IPython from dropping blank lines at the top, or giving the whole file to a `%%` magic.
    return Block(path, text, translate(f"pass\n{text}").removeprefix("pass\n"))


def restore_line_magics(text: str) -> str:
    """Uncomments the line magics that take effect, in text where an exporter has commented them out."""
    return _COMMENTED_LINE_MAGIC.sub(r"\1\2", text)


def _restore_colab(text: str) -> str:
    """Restores the cell at the start of the text that follows one of Colab's marks."""
    if cell := _COLAB_CELL_MAGIC.match(text):
        return _as_script(re.sub(r"(?m)^# ?", "", cell[0])) + text[cell.end() :]
    magic = _COLAB_ANY_MAGIC.search(text)
    if not magic:
        return text
    # Nothing shows where the cell ends, but it surely reaches the first blank line after its first magic.
    cell_end, blank_line, rest = text[magic.start() :].partition("\n\n")
    return text[: magic.start()] + restore_line_magics(cell_end) + blank_line + rest


def _restore_databricks(commented: re.Match[str]) -> str:
    """Restores one run of `# MAGIC` lines, if it is a cell of Python."""
    cell = re.sub(r"(?m)^# MAGIC ?", "", commented[0])
    if not cell.lstrip().startswith("%") or _DATABRICKS_OTHER_LANGUAGE.match(cell.lstrip()):
        return commented[0]
    return _as_script(cell)


def _as_script(cell: str) -> str:
    """Rewrites a cell to stand among the other lines of a file, in as many lines as it had."""
    cell = _WRAPPER_LINE.sub("", cell)
    if not cell.lstrip().startswith("%%"):
        return cell
    call = translate(cell).strip()  # the cell's end is known only here, so its magic is given its body now
    return call + "\n" * (cell.count("\n") - call.count("\n"))
