"""Prepares a student's code and verdicts for a page."""

from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from grader.model.explanations import Explanation, feedback_on
from grader.model.listing import ListedLine, listing
from grader.model.result import CodeExcerpt, QuestionResult, Result
from grader.model.text import printable
from grader.reports.highlight import highlighted

MAX_COLOURED = 20_000  # characters of one listing; colouring more would hold up the page


class Listing(NamedTuple):
    """Some code, with the HTML of each line."""

    label: str
    lines: list[tuple[ListedLine, Markup]]


class Work(NamedTuple):
    """All that a page shows of one answer."""

    question: QuestionResult
    explanations: list[Explanation]
    listings: list[Listing]

    def unnamed(self, text: str) -> str:
        """Returns a message without the names of the student's files, which often name the student."""
        for each in self.listings:
            text = text.replace(each.label.partition(", cell ")[0], "their file")
        return text


@lru_cache(maxsize=1024)
def coloured(code: str) -> list[Markup]:
    """Returns each line of some code as HTML."""
    code = printable(code)
    return highlighted(code) if len(code) <= MAX_COLOURED else [Markup.escape(line) for line in code.split("\n")]


def listing_of(excerpt: CodeExcerpt, traceback: str = "") -> Listing:
    """Numbers and colours an excerpt, and marks the lines that a traceback names."""
    lines = listing(excerpt, traceback)
    return Listing(excerpt.label, list(zip(lines, coloured("\n".join(line.text for line in lines)), strict=True)))


def work_of(verdict: Result, question: QuestionResult, definitions: dict[str, CodeExcerpt]) -> Work:
    """Returns an answer's verdict and code, however little of that the course shows to the student.

    A verdict keeps no excerpt of a right answer, so that is taken from `definitions`.
    """
    feedback = feedback_on(verdict, replace(question, reveal="counterexamples", is_dropped=False))
    own = [definitions[question.name]] if question.name in definitions and question.written is None else []
    listings = [listing_of(each, feedback.traceback) for each in question.excerpts or own]
    return Work(question, feedback.explanations, listings)


def file_listing(label: str, code: str) -> Listing:
    """Numbers and colours a whole file or cell, with nothing left out."""
    lines = enumerate(coloured(code.rstrip("\n")), 1)
    return Listing(label, [(ListedLine(number, ""), html) for number, html in lines])
