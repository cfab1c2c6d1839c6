"""Renders a student's feedback as a page. It shows the same items as the text."""

from functools import lru_cache

from grader.model.feedback import adjustments, fix_first, headline, items, lost
from grader.model.result import Result
from grader.reports.plot import axes
from grader.reports.templating import render


@lru_cache(maxsize=64)
def _table(rows: tuple[tuple[str, str, float | None, float], ...]) -> str:
    """Renders the table of all questions. Most of a class shares a few, and this is most of a page's cost."""
    return render("feedback_table.html", rows=rows)


def page(result: Result) -> str:
    rows = tuple(
        (question.exercise, question.name, question.score, question.max_score) for question in result.questions
    )
    return render(
        "feedback.html",
        result=result,
        headline=headline(result),
        adjustments=adjustments(result),
        lost=[(q, fix_first(q) if result.reveal != "scores" else "", items(q, result.reveal)) for q in lost(result)],
        table=_table(rows),
        axes=axes,
    )
