"""Tells a stub for a helper, which earns no points, from one whose question was forgotten."""

import ast
from collections.abc import Iterator

from grader.course.syntax import named_statements
from grader.model.packages import module_name
from grader.questions.reference import Reference
from grader.questions.solution import is_placeholder


def helper_problems(reference: Reference, exercise: str) -> Iterator[str]:
    """Yields each stub that has no question and is not among the reference's `HELPERS`, and each slip in that list."""
    assignment = reference.assignment
    path, secret = (folder / f"{exercise}.py" for folder in (assignment.public, assignment.secret))
    stubs = dict(named_statements(ast.parse(path.read_bytes()).body))
    questions = {question.name for question in reference.questions if question.exercise == exercise}
    helpers = vars(reference.modules.loaded[module_name(exercise)]).get("HELPERS", [])
    if not isinstance(helpers, list | tuple | set) or not all(isinstance(name, str) for name in helpers):
        yield f'{secret}: write HELPERS as a list of names, such as HELPERS = ["is_vowel"].'
        return
    for name in helpers:
        if name not in stubs or name in questions:
            yield f"{secret}: `{name}` is {'a question' if name in questions else 'no stub'}. Take it out of HELPERS."
    for name, node in stubs.items():
        if name not in questions and name not in helpers and is_placeholder(node):
            advice = f'Add one, or write HELPERS = ["{name}"] there if it earns no points.'
            yield f"{path}, line {node.lineno}: `{name}` has no question in {secret}. {advice}"
