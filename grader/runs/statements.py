"""Gathers what a TA reads beside an answer, so that marking needs no course."""

import ast
from collections.abc import Iterator, Mapping

from grader.questions.reference import Reference
from grader.runs.points import Statement
from grader.submission.sheet import stub_cells


def statements_of(reference: Reference) -> dict[str, Statement]:
    """Returns each question's statement and marking guide."""
    stubs, found = reference.assignment.stubs(), {}
    kinds = {question.name: question.kind for question in reference.questions}
    texts = {exercise: dict(_texts(stubs[exercise], kinds)) for exercise in {q.exercise for q in reference.questions}}
    for question in reference.questions:
        text = texts[question.exercise].get(question.name, "")
        if question.is_script or question.name not in texts[question.exercise]:  # it is about the whole file
            text = ast.get_docstring(ast.parse(stubs[question.exercise])) or ""
        found[question.name] = Statement(text, getattr(question, "guide", ""), question.kind)
    return found


def _texts(stub: str, kinds: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Yields each question of a stub, with the handout's text since the question before it."""
    above: list[str] = []
    for cell in stub_cells(stub, kinds):
        if cell.question:
            yield cell.question, "\n\n".join(above)
            above = []
        elif cell.kind == "markdown":
            above.append(cell.source)
