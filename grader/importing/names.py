"""Chooses names for exercises and questions, and writes the reference's declarations."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterable

from grader.course.cells import SOLUTION_MARK
from grader.importing.notebook import is_future_import, parse
from grader.importing.scopes import bound_names


def identifier(text: str, prefix: str) -> str:
    """Makes a Python name of some text, starting it with the prefix if it could not start as it is."""
    name = "".join(sign if f"_{sign}".isidentifier() else "_" for sign in text)
    return name if name.isidentifier() and not keyword.iskeyword(name) and name[0] != "_" else f"{prefix}_{name}"


class QuestionNames:
    """Gives each question the source's own name for it, unless the code uses that name or another question has it."""

    def __init__(self, code: Iterable[ast.stmt]) -> None:
        self.taken = {"suite", "written", "ORDER", "HELPERS", "grader", "grader_check", *vars(builtins)}
        for node in code:
            self.taken |= bound_names(node) | {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}

    def take(self, own: str, suffix: str) -> str:
        name = identifier(own, "q")
        choices = (name, f"{name}_{suffix}", *(f"{name}_{suffix}_{n}" for n in range(2, len(self.taken) + 2)))
        name = next(choice for choice in choices if choice not in self.taken)
        self.taken.add(name)
        return name


def declaration(name: str, function: str, *arguments: object, **options: object) -> str:
    """Writes the line that makes a question. Options that are None, False or empty are left out."""
    given = {key: value for key, value in options.items() if value is not None and value is not False and value != ""}
    parts = [*map(_literal, arguments), *(f"{key}={_literal(value)}" for key, value in given.items())]
    return f"{name} = {function}({', '.join(parts)})"


def _literal(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[\w ./-]*", value):
        return f'"{value}"'
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def with_solution_below(declarations: str, solution: str) -> str:
    """Writes a reference whose solution only the sandbox runs."""
    lines, first = solution.split("\n"), []
    for node in parse(solution).body:
        if is_future_import(node):  # which must start the file
            first.append(ast.unparse(node) + "\n")
            lines[node.lineno - 1 : node.end_lineno] = [""] * ((node.end_lineno or 0) - node.lineno + 1)
    mark = f"{SOLUTION_MARK} (what follows runs only in the sandbox, as a submission)"
    return "\n".join([*first, declarations, "", mark, "", "\n".join(lines).strip("\n"), ""])
