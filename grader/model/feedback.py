"""Words a result as a student's feedback, showing no more than the course reveals."""

import textwrap
from dataclasses import dataclass

from grader.model.result import CheckResult, Counterexample, QuestionResult, Result, Reveal
from grader.model.text import points, printable

STATUS_WORDS = {
    "failed": "Failed check",
    "error": "Error",
    "timeout": "Too slow",
    "memory": "Out of memory",
    "missing": "Not answered",
    "ungraded": "Not graded yet",
}


@dataclass(frozen=True)
class FeedbackItem:
    """One thing to learn from: a failing check, with the others that failed for the same reason."""

    status: str
    titles: list[str]
    hint: str
    message: str
    example: Counterexample | None


def items(question: QuestionResult, reveal: Reveal) -> list[FeedbackItem]:
    """Returns what to say of one question. A named mistake comes before a bare counterexample."""
    found: list[FeedbackItem] = []
    failing = [check for check in question.checks if check.status != "passed" and not _marked(question, check)]
    failing.sort(key=lambda check: not check.hint)
    for check in failing if reveal != "scores" else ():
        first, example = failing[0], check.counterexample
        # Whatever comes from code that has seen an input can quote it: a message, and even a variable's value.
        secret = reveal == "hints" and example is not None and bool(example.code or example.got)
        message = "" if secret and example and example.code else check.message
        alike = check.message == first.message and (example is None or check.status == "error")
        if found and alike and check.hint in ("", first.hint):
            found[0].titles.append(check.title)
        else:
            hint = "" if any(item.hint == check.hint for item in found) else check.hint
            found.append(
                FeedbackItem(STATUS_WORDS[check.status], [check.title], hint, message, None if secret else example)
            )
    return found


def _marked(question: QuestionResult, check: CheckResult) -> bool:
    """Says whether a TA's mark has made this check's remark untrue."""
    was_found_elsewhere = question.written is not None and check.status == "missing" and bool(question.score)
    return was_found_elsewhere or (check.status == "ungraded" and question.score is not None)


def headline(result: Result) -> str:
    """Words the score."""
    if result.score is not None:
        return f"{points(result.score)} / {points(result.max_score)}"
    so_far = sum(question.score or 0 for question in result.questions)
    return f"Not final: {points(so_far)} / {points(result.max_score)} so far" if result.questions else "Not graded"


def adjustments(result: Result) -> list[str]:
    """Says how the score differs from the sum of the questions, and why."""
    lines = ["The grader had a fault of its own. Your TA will grade this again."] if result.fault else []
    if marking := result.marking:
        if marking.raw_score is not None and (marking.penalty or marking.bonus or marking.override is not None):
            lines.append(f"The questions add up to {points(marking.raw_score)}.")
        if marking.penalty:
            lines.append(f"Late penalty: {points(marking.penalty)} (days late: {points(marking.days_late)}).")
        if marking.bonus:
            lines.append(f"Bonus from your TA: {points(marking.bonus)}.")
        if marking.override is not None:
            lines.append(f"Your TA set the score to {points(marking.override)}.")
        lines += [f"Your TA gave {mark.question} {points(mark.score)}." for mark in marking.marks if mark.counts]
        lines += [f"From your TA: {marking.comment}"] if marking.comment else []
    return lines


def fix_first(question: QuestionResult) -> str:
    return f"Fix {', '.join(question.fix_first)} first: this answer uses it." if question.fix_first else ""


def lost(result: Result) -> list[QuestionResult]:
    return [question for question in result.questions if question.score != question.max_score]


def question_text(result: Result, question: QuestionResult) -> str:
    """Returns the feedback on one question, as plain text."""
    lines = [fix_first(question)] if question.fix_first and result.reveal != "scores" else []
    for item in items(question, result.reveal):
        lines.append(f"{item.status}: {' '.join(item.titles)}")
        example = item.example or Counterexample("", "")
        details = (("Hint", item.hint), ("", item.message), ("Try", example.code), ("Got", example.got))
        for label, value in (*details, ("Expected", example.expected), ("Where", example.traceback)):
            if "\n" in value or label == "Try" and value:
                lines += [f"  {label}:"] * bool(label) + [textwrap.indent(value, "      ")]
            elif value:
                lines.append(f"  {label}: {value}" if label else f"  {value}")
    if question.output:
        lines += ["It printed:", textwrap.indent(question.output.rstrip(), "      ")]
    return printable("\n".join(lines))


def text(result: Result) -> str:
    """Returns the whole feedback, as plain text."""
    lines = [f"{result.name or result.student}, {result.assignment}: {headline(result)}", *adjustments(result)]
    for question in lost(result):
        lines += ["", f"{question.name}: {points(question.score) or '?'} / {points(question.max_score)}"]
        lines += filter(None, [textwrap.indent(question_text(result, question), "  ")])
    if full := [question.name for question in result.questions if question.score == question.max_score]:
        lines += ["", textwrap.fill(f"Full marks: {', '.join(full)}.", 100, subsequent_indent="  ")]
    if result.notes:
        lines += ["", "Notes:", *(f"  - {note}" for note in result.notes)]
    return printable("\n".join(lines))
