"""Makes the public half of an assignment. Each kind of question says what it takes from the reference."""

import ast

from msgspec.structs import replace

from grader.course.layout import PUBLIC_CHECKS
from grader.course.syntax import named_statements
from grader.model.public import PublicAssignment, PublicQuestion
from grader.questions.reference import Reference
from grader.questions.rules import rules_of


def describe(reference: Reference) -> PublicAssignment:
    """Returns what students may know of an assignment. The course's seed is left out."""
    assignment = reference.assignment
    stubs, checks = assignment.stubs(), assignment.public / PUBLIC_CHECKS
    statements = {exercise: list(named_statements(ast.parse(text).body)) for exercise, text in stubs.items()}
    questions = []
    for question in reference.questions:
        own = [node for name, node in statements[question.exercise] if name == question.name]
        details = question.public_details(own, assignment.public / f"{question.exercise}.py", reference.modules)
        questions.append(
            PublicQuestion(
                question.name,
                question.exercise,
                question.kind,
                question.is_variable,
                details,
                question.is_script,
                question.is_tests,
                question.target and question.target.for_students(),
            )
        )
    questions += [further for question in reference.questions for further in question.further_public()]
    return PublicAssignment(
        replace(assignment.settings, seed=0),
        assignment.name,
        tuple(questions),
        {name: stubs[name] for name in (*(question.exercise for question in questions), *reference.tested)},
        assignment.support(),
        checks.read_bytes() if checks.exists() else b"",
        rules=rules_of(reference),
    )
