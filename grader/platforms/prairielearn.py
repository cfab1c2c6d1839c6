"""Supports PrairieLearn: builds the results file of an external grader."""

from pathlib import Path
from typing import Any

from grader.model.feedback import question_text, title_of
from grader.model.result import Result

MAX_CHARACTERS = 120_000  # in all: even escaped, they stay under the platform's 1 MB
FAILED = {"gradable": False, "format_errors": ["The grader failed. This is not your fault: tell your TA."]}


def other_copies(work: Path, course: Path) -> list[Path]:
    """Returns where PrairieLearn puts a second copy of the course, given the student's folder and the course's."""
    roots = [
        work.resolve().parent,
        *(each.parent for each in (course, *course.parents) if each.name == "serverFilesCourse"),
    ]
    return [root / "shared" for root in dict.fromkeys(roots)]


def results(result: Result) -> dict[str, Any]:
    """Returns the content of PrairieLearn's results.json.

    Unreadable work and the grader's own fault are "not gradable", which costs the student no attempt. Written answers
    are left to manual grading. The platform takes no score above 1, so extra credit only makes up for losses.
    """
    notes = [note[: MAX_CHARACTERS // 4 // len(result.notes)] for note in result.notes]
    if result.fault:
        return FAILED
    if not result.questions:
        return {"gradable": False, "format_errors": notes or ["Nothing could be read."]}
    questions = [question for question in result.questions if question.written is None]
    tests = [
        {
            "name": title_of(question),
            "points": question.score,
            "max_points": 0 if question.is_extra_credit else question.max_score,
            "output": question_text(result, question)[: MAX_CHARACTERS * 3 // 4 // len(questions)],
        }
        for question in questions
    ]
    maximum = sum(question.max_score for question in questions if not question.is_extra_credit)
    score = min(1.0, round(sum(question.score or 0 for question in questions) / maximum, 6)) if maximum else 0
    return {"gradable": True, "score": score, "output": "\n".join(notes), "tests": tests}
