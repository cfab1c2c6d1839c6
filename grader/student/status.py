"""What a student is told after the public checks."""

import textwrap
from collections import Counter

from grader.inside.protocol import NOT_STARTED
from grader.model.result import QuestionResult, Result
from grader.model.text import printable
from grader.reports.feedback import question_text

FURTHER = "These are only the public checks. Grading uses hidden checks that go further."


def state(question: QuestionResult) -> str:
    if question.score == question.max_score:
        return "passing"
    absent = (NOT_STARTED, f"No answer named `{question.name}` was found.")
    return "not started" if question.checks[0].message in absent else "failing"


def all_pass(result: Result) -> bool:
    return result.score == result.max_score


def first_to_fix(result: Result) -> QuestionResult | None:
    """A fault in what is written comes before what is absent, and a cause before its effects."""
    failing = [question for question in result.questions if state(question) == "failing"]
    return min(failing, key=lambda q: (bool(q.fix_first), q.checks[0].status == "missing"), default=None)


def status_text(result: Result) -> str:
    lines: list[str] = []
    exercise = None
    for question in result.questions:
        if question.exercise != exercise and len(result.questions) > 1:
            lines.append(exercise := question.exercise)
        word = state(question)
        typed = " (type only: the value is checked in grading)" if word == "passing" and _is_value(question) else ""
        lines.append(f"  {word.upper() if word == 'failing' else word:<12} {question.name}{typed}")
    if len(result.questions) > 1:
        counts = Counter(map(state, result.questions))
        lines += ["", ", ".join(f"{counts[word]} {word}" for word in ("passing", "failing", "not started")) + "."]
    if notes := [*result.notes, *filter(None, [result.fault])]:
        lines += ["", "Notes:", *(f"  - {note}" for note in notes)]
    waiting = next((question for question in result.questions if state(question) == "not started"), None)
    if first := first_to_fix(result):
        lines += ["", f"First thing to fix: {first.name}", textwrap.indent(question_text(result, first), "  ")]
    elif waiting and len(result.questions) > 1:
        lines += ["", f"Next: {waiting.name}, in {waiting.exercise}."]
    elif len(result.questions) == 1 and result.questions[0].output:
        lines.append(textwrap.indent(question_text(result, result.questions[0]), "  "))
    return printable("\n".join([*lines, "", FURTHER]).lstrip("\n"))


def _is_value(question: QuestionResult) -> bool:
    return question.checks[0].name == "value"
