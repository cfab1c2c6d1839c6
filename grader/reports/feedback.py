"""Renders a student's feedback as a page. It says the same as the text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from grader.judge.findings import AnswerCode
from grader.model.explanations import QuestionFeedback, feedback_on, lost, reprieves, score_words
from grader.model.listing import ListedLine, listing, place_of
from grader.model.result import QuestionResult, Result
from grader.model.totals import adjustments, headline, score_so_far
from grader.reports.plot import axes, worth_showing
from grader.reports.templating import render

_ABSENT = (AnswerCode.NOT_STARTED.key, AnswerCode.NOT_FOUND.key)


class _Row(NamedTuple):
    """One line of the table of all questions."""

    exercise: str
    name: str
    score: str
    state: str  # its class in feedback.css
    has_section: bool


class _Listing(NamedTuple):
    """One excerpt of the student's code, with the HTML of each line."""

    place: str
    lines: list[tuple[ListedLine, Markup]]
    failing_line: int | None


def page(result: Result) -> str:
    """Returns a student's page, which needs no other file."""
    told = (feedback_on(result, question) for question in lost(result))
    sections = [each for each in told if each.remarks or each.explanations]
    explained = {each.question.name for each in sections}
    blank = [each for each in sections if _is_blank(each)]
    rows = tuple(
        _Row(each.exercise, each.name, score_words(each), _state(each), each.name in explained)
        for each in result.questions
    )
    scored = [each for each in result.questions if each.max_score and not each.is_extra_credit]
    return render(
        "feedback.html",
        result=result,
        headline=headline(result),
        percent=min(100, round(100 * score_so_far(result) / (result.max_score or 1))),
        full_count=sum(_state(each) == "full" for each in scored),
        question_count=len(scored),
        adjustments=adjustments(result),
        reprieves=reprieves(result),
        sections=[each for each in sections if not _is_blank(each)],
        blank=[each.question for each in blank],
        table=_table(rows),
        **_TEMPLATE_HELPERS,
    )


@lru_cache(maxsize=64)
def _table(rows: tuple[_Row, ...]) -> Markup:
    """Renders the table of all questions. Most of a class shares a few, and this is most of a page's cost."""
    return Markup(render("feedback_table.html", rows=rows))


def _is_blank(feedback: QuestionFeedback) -> bool:
    """Says whether all there is to say of a question is that it was not answered."""
    return not feedback.remarks and all(check.code in _ABSENT for check in feedback.question.checks)


def _state(question: QuestionResult) -> str:
    if question.has_full_marks or question.is_dropped:
        return "full"
    if question.score is None:
        return "waiting"
    if question.is_extra_credit and not question.is_answered:
        return "untried"
    return "part" if question.score else "none"


@lru_cache(maxsize=256)  # students who fail alike are shown the same call
def _coloured(code: str) -> list[Markup]:
    from grader.reports.highlight import highlighted

    return highlighted(code)


def _listings(feedback: QuestionFeedback) -> Iterator[_Listing]:
    for excerpt in feedback.excerpts:
        lines = listing(excerpt, feedback.traceback)
        coloured = _coloured("\n".join(line.text for line in lines))
        failing = next((each.number for each in reversed(lines) if each.is_failing), None)
        yield _Listing(
            excerpt.label if failing else place_of(excerpt), list(zip(lines, coloured, strict=True)), failing
        )


_TEMPLATE_HELPERS = {
    "axes": axes,
    "coloured": _coloured,
    "listings": _listings,
    "score_words": score_words,
    "state": _state,
    "worth_showing": worth_showing,
}
