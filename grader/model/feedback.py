"""Lays out a student's feedback as plain text."""

import textwrap
from collections.abc import Iterator

from grader.model.explanations import Explanation, QuestionFeedback, feedback_on, lost, reprieves, score_words
from grader.model.listing import listing, place_of
from grader.model.result import Counterexample, QuestionResult, Result
from grader.model.text import printable
from grader.model.totals import adjustments, headline

_INDENT = " " * 6


def question_text(result: Result, question: QuestionResult, is_public: bool = False) -> str:
    """Returns the feedback on one question, for a student who has their code at hand.

    With `is_public` it names no points, since the public checks decide none.
    """
    feedback = feedback_on(result, question)
    lines = list(_explanation_lines(feedback, with_costs=not is_public))
    lines += [f"Your code: {place_of(excerpt)}" for excerpt in feedback.excerpts[:1]]
    if question.output:
        lines += ["It printed:", textwrap.indent(question.output.rstrip(), _INDENT)]
    return printable("\n".join(lines))


def title_of(question: QuestionResult) -> str:
    """Returns what a platform's list of tests calls a question."""
    return f"{question.name} (extra credit)" if question.is_extra_credit else question.name


def text(result: Result) -> str:
    """Returns the whole feedback, with the student's code."""
    lines = [f"{result.name or result.student}, {result.assignment}: {headline(result)}", *adjustments(result)]
    for question in lost(result):
        feedback = feedback_on(result, question)
        lines += ["", f"{question.name}: {score_words(question)}"]
        lines += [textwrap.indent(line, "  ") for line in (*_explanation_lines(feedback), *_code_lines(feedback))]
    if full := [question.name for question in result.questions if question.has_full_marks]:
        lines += ["", textwrap.fill(f"Full marks: {', '.join(full)}.", 100, subsequent_indent="  "), *reprieves(result)]
    if result.notes:
        lines += ["", "Notes:", *(f"  - {note}" for note in result.notes)]
    return printable("\n".join(lines))


def _explanation_lines(feedback: QuestionFeedback, with_costs: bool = True) -> Iterator[str]:
    yield from feedback.remarks
    for each in feedback.explanations:
        yield f"{each.heading} ({each.cost})" if each.cost and with_costs else each.heading
        yield from _detail_lines(each)


def _detail_lines(explanation: Explanation) -> Iterator[str]:
    example = explanation.example or Counterexample("", "")
    yield from (f"  Check: {title}" for title in explanation.titles)
    details = {
        "Hint": explanation.hint,
        "": explanation.message,
        "Try": example.code,
        "Your run": example.transcript,
        "Got": example.got,
        "Expected": example.expected,
        "Difference (- is missing from yours, + is only in yours)": example.difference,
        "Where": example.traceback,
    }
    for label, value in details.items():
        if value and label and ("\n" in value or label not in ("Hint", "Got", "Expected")):
            yield from (f"  {label}:", textwrap.indent(value.rstrip("\n"), _INDENT))
        elif value:
            yield f"  {label}: {value}" if label else textwrap.indent(value, "  ")


def _code_lines(feedback: QuestionFeedback) -> Iterator[str]:
    for excerpt in feedback.excerpts:
        yield f"Your code, in {excerpt.label}:"
        for line in listing(excerpt, feedback.traceback):
            yield f"{'>' if line.is_failing else ' '} {line.number or '':>4}  {line.text}".rstrip()
