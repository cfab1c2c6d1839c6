"""Makes the student's and the instructor's version of a code cell that has otter's markers."""

import ast
import re

from grader.importing.notebook import is_python, parse
from grader.importing.regions import SOLUTION, Region, indent_of
from grader.importing.scopes import bound_names, free_names

_IGNORED = Region("BEGIN IGNORE", "END IGNORE")
_SOLUTION_LINE = re.compile(r"#+ *SOLUTION\b( +NO PROMPT)?")
_PROMPT_EDGE = re.compile(r"# *(?:BEGIN|END) PROMPT\s*$")


def without_ignored(text: str, place: str) -> str:
    lines = _IGNORED.replaced(text, place).split("\n")
    return "\n".join(line for line in lines if not line.rstrip().endswith("# IGNORE"))


def without_seeds(code: str) -> str:
    return "\n".join(line for line in code.split("\n") if not line.rstrip().endswith("# SEED"))


def without_otter(code: str) -> str:
    """Leaves out the top-level statements that set otter up or call it."""
    lines = code.split("\n")
    for node in reversed(parse(code).body) if is_python(code) else ():
        calls = isinstance(node, ast.Expr) and ast.unparse(node).startswith(("grader.check", "grader.export"))
        if (
            calls
            or "otter" in (bound_names(node) if isinstance(node, ast.Import) else ())
            or "otter" in free_names([node])
            and "otter.Notebook(" in ast.unparse(node)
        ):
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)


def for_students(code: str, place: str) -> str:
    """Puts `...` or the author's prompt in place of each solution."""
    kept = []
    for line in SOLUTION.replaced(code, place, "...").split("\n"):
        if not (found := _SOLUTION_LINE.search(line)):
            kept += [] if _PROMPT_EDGE.search(line) else [line]
        elif not found[1]:
            kept.append(indent_of(line) + _blank(line[: found.start()].strip()))
    return "\n".join(kept)


def _blank(line: str) -> str:
    """Returns the prompt for one line of a solution. An assignment keeps its left side."""
    match parse(line).body if is_python(line) else []:
        case [ast.Assign() | ast.AnnAssign() as node]:
            node.value = ast.Constant(...)
            return ast.unparse(node)
    return "..."
