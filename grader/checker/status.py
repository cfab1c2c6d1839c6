"""Words the result of the public checks for a student."""

import textwrap
from collections import Counter
from enum import Enum

from grader.judge.findings import AnswerCode
from grader.model.feedback import question_text
from grader.model.findings import Audience, Code
from grader.model.result import QuestionResult, Result
from grader.model.text import printable

FURTHER = "These are only the public checks. Grading uses hidden checks that go further."
# By the name of a question's only public check.
_LITTLE_CHECKED = {
    "value": " (type only: the value is checked in grading)",
    "present": " (it has no example, so only that it is there)",
    "started": " (its tests are hidden, so only that it is started)",
}


class CheckerCode(Code):
    """What only a notebook's live check can find."""

    NOT_RUN = Audience.STUDENT, "`{name}` is not defined. Run its cell first."
    FORBIDDEN_IMPORT = Audience.STUDENT, "{reason}"
    ENDLESS = Audience.STUDENT, "It was stopped after {seconds:g} s. Is there an endless loop?"
    NO_MEMORY = Audience.STUDENT, "It ran out of memory."


class Progress(Enum):
    """How far a student is with one question. Each value is the word that is shown."""

    PASSING = "passing"
    FAILING = "failing"
    NOT_STARTED = "not started"


def progress_of(question: QuestionResult) -> Progress:
    if question.has_full_marks:
        return Progress.PASSING
    is_absent = question.checks[0].code in (AnswerCode.NOT_STARTED.key, AnswerCode.NOT_FOUND.key)
    return Progress.NOT_STARTED if is_absent else Progress.FAILING


def all_pass(result: Result) -> bool:
    return result.score == result.max_score


def first_to_fix(result: Result) -> QuestionResult | None:
    """Chooses a failing question. A fault in what is written comes first, and a cause before its effects."""
    failing = [question for question in result.questions if progress_of(question) is Progress.FAILING]
    return min(failing, key=lambda q: (bool(q.fix_first), q.checks[0].status == "missing"), default=None)


def status_text(result: Result) -> str:
    """Lists each question with its progress, and then shows the first thing to fix."""
    lines: list[str] = []
    exercise = None
    for question in result.questions:
        if question.exercise != exercise and len(result.questions) > 1:
            lines.append(exercise := question.exercise)
        progress = progress_of(question)
        word = progress.value.upper() if progress is Progress.FAILING else progress.value
        remark = _LITTLE_CHECKED.get(question.checks[-1].name, "") if progress is Progress.PASSING else ""
        lines.append(f"  {word:<12} {question.name}{remark}")
    if len(result.questions) > 1:
        counts = Counter(map(progress_of, result.questions))
        lines += ["", ", ".join(f"{counts[progress]} {progress.value}" for progress in Progress) + "."]
    if notes := [*result.notes, *filter(None, [result.fault])]:
        lines += ["", "Notes:", *(f"  - {note}" for note in notes)]
    waiting = next((question for question in result.questions if progress_of(question) is Progress.NOT_STARTED), None)
    if first := first_to_fix(result):
        lines += [
            "",
            f"First thing to fix: {first.name}",
            textwrap.indent(question_text(result, first, is_public=True), "  "),
        ]
    elif waiting and len(result.questions) > 1:
        lines += ["", f"Next: {waiting.name}, in {waiting.exercise}."]
    elif len(result.questions) == 1 and result.questions[0].output:
        lines.append(textwrap.indent(question_text(result, result.questions[0], is_public=True), "  "))
    return printable("\n".join([*lines, "", FURTHER]).lstrip("\n"))
