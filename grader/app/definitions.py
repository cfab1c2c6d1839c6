"""Finds where a student's text defines a name. The text is parsed, and never run."""

import ast
import warnings
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from grader.course.syntax import named_statements
from grader.model.result import CodeExcerpt

MAX_PARSED = 200_000  # characters of one file or cell


def definitions_in(text: Mapping[str, str], names: Collection[str]) -> dict[str, CodeExcerpt]:
    """Returns the last statement that defines each name or, for a program, the file that is named after it."""
    found: dict[str, CodeExcerpt] = {}
    for label, code in text.items():
        if (stem := PurePosixPath(label).stem) in names:
            found.setdefault(stem, CodeExcerpt(label, 1, code.rstrip()))
        if len(code) > MAX_PARSED or not any(name in code for name in names):
            continue
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                statements = ast.parse(code).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # the student's page still has the whole file
        lines = code.split("\n")
        for name, node in named_statements(statements):
            if name in names:
                found[name] = CodeExcerpt(label, node.lineno, "\n".join(lines[node.lineno - 1 : node.end_lineno]))
    return found
