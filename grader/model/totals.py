"""Words a result's total: what it is, or is so far, and how it differs from the sum of the questions."""

from collections.abc import Iterator

from grader.model.result import Marking, Result
from grader.model.text import counted, listed, points


def score_so_far(result: Result) -> float:
    """Returns the total if each question that has no score yet earned nothing."""
    if result.score is not None:
        return result.score
    marking, earned = result.marking or Marking(), sum(question.score or 0 for question in result.questions)
    return round(max(0, earned - marking.penalty) + marking.bonus, 6)


def headline(result: Result) -> str:
    """Words the score."""
    if result.score is None and not result.questions:
        return "Not graded"
    return f"{points(score_so_far(result))} / {points(result.max_score)}{' so far' if result.score is None else ''}"


def adjustments(result: Result) -> list[str]:
    """Says how the score differs from the sum of the questions, and why."""
    lines = ["The grader had a fault of its own. Your TA will grade this again."] if result.fault else []
    if result.score is None and not result.fault:
        if waiting := [f"`{question.name}`" for question in result.questions if question.score is None]:
            lines.append(f"This is not final: your TA has yet to mark {listed(waiting)}.")
        elif not result.questions:
            lines.append("This is not a zero. The notes below say why nothing could be graded.")
    if result.marking and result.marking.conflicts:
        lines.append("This is not final: your TAs have yet to agree on a mark.")
    if extra := sum(question.score or 0 for question in result.questions if question.is_extra_credit):
        lines.append(f"Your answers earned {counted(extra, 'point')} of extra credit.")
    return [*lines, *_decisions(result, result.marking)] if result.marking else lines


def _decisions(result: Result, marking: Marking) -> Iterator[str]:
    """Yields what the late rule and the TA did to the score."""
    if marking.raw_score is not None and (marking.penalty or marking.bonus or marking.override is not None):
        yield f"The questions add up to {points(marking.raw_score)}."
    if marking.override is not None:
        is_free = " No late penalty is taken off that." if marking.penalty else ""
        yield f"Your TA set the score to {points(marking.override)}.{is_free}"
    elif marking.penalty and marking.penalty == marking.raw_score:
        yield f"Your work was {counted(marking.days_late or 0, 'day')} late, so by the late rule it earns nothing."
    elif marking.penalty:
        cost = f"{'up to ' if result.score is None else ''}{counted(marking.penalty, 'point')}"
        yield f"Your work was {counted(marking.days_late or 0, 'day')} late, which costs {cost}."
    if marking.bonus:
        yield f"Bonus from your TA: {points(marking.bonus)}."
    for mark in marking.marks:
        if mark.counts:
            yield f"Your TA gave `{mark.question}` {counted(mark.score, 'point')}."
    if marking.comment:
        yield f"From your TA: {marking.comment}"
