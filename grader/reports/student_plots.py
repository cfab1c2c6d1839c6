"""Renders the plots that a student's code drew as a page for the TA."""

from base64 import b64encode

from grader.model.result import Result
from grader.reports.templating import render


def plots_page(result: Result) -> str:
    """Returns a page that holds the plots. Their bytes are the student's, so a browser gets them only as images."""
    drawn = (question for question in result.questions if question.images)
    questions = [(each.name, [b64encode(image).decode() for image in each.images]) for each in drawn]
    return render("plots.html", student=result.student, questions=questions)
