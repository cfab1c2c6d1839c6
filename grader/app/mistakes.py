"""Writes a group's wrong answer as a `@mistake`, for the author to paste into the course."""

import ast

from grader.app.alike import Group
from grader.course.syntax import DEFINITIONS
from grader.model.result import CodeExcerpt


def mistake_source(group: Group, kind: str, hint: str, score: float | None) -> str:
    """Returns the code to paste below the question in the reference, or "" if the group cannot be written as one.

    `kind` is the question's, and is empty if the output folder does not say.
    """
    if group.check.mistake or kind not in ("", "functions", "classes"):
        return ""
    credit = round(score / group.members[0].question.max_score, 4) if score and score > group.score else 0
    arguments = repr(hint or "Say here what to think about.") + f", credit={credit:g}" * (0 < credit < 1)
    excerpts = {each.question.excerpts for each in group.members if each.question.excerpts}
    for shortest in sorted(excerpts, key=lambda some: (len(some), len(some[0].text), some[0].text))[:10]:
        if definition := _renamed(shortest, group.question, f"{group.question}_{group.key[:4]}"):
            return f"@{group.question}.mistake({arguments})\n{definition}"
    return ""


def _renamed(excerpts: tuple[CodeExcerpt, ...], name: str, new_name: str) -> str:
    """Returns an answer's definition under a new name, without its docstring, or "" if it is no whole definition.

    A function's helpers are put inside it, so that they replace nothing in the reference.
    """
    try:
        (definition,), *helpers = (ast.parse(each.text).body for each in excerpts)
        if not isinstance(definition, DEFINITIONS) or (helpers and isinstance(definition, ast.ClassDef)):
            return ""
        body = definition.body[1:] if ast.get_docstring(definition) else definition.body
        definition.name, definition.body = new_name, [*(each for helper in helpers for each in helper), *body]
        for node in ast.walk(definition):
            if isinstance(node, ast.Name) and node.id == name:
                node.id = new_name
        return ast.unparse(definition)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
