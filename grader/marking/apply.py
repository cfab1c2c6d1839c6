"""Applies marks and lateness to a result, and removes them so that a stored result can be marked again."""

from msgspec.structs import replace

from grader.course.layout import digest
from grader.marking.lateness import LateRule
from grader.marking.marks import MARKS, Marks
from grader.model.result import Mark, Marking, Result, total
from grader.platforms.hand_in import HandIn


def apply_marking(result: Result, submission: HandIn, row: Marks, rule: LateRule, before: Marking | None) -> Result:
    """Returns the result with the TA's marks, the late penalty and the platform's notes applied.

    `result` must have no marking yet. `row` is the student's row of marks.csv, and `before` is their marking from the
    last run, if any.
    """
    marks = tuple(
        Mark(question.name, row.scores[question.name], question.score)
        for question in (result.questions if row.scores and not result.fault else ())
        if question.name in row.scores
    )
    work_digest = _marked_work_digest(result, row)
    # Marks stay tied to the work that they were entered for until the TA edits them, so a resubmission is flagged.
    unchanged = before is not None and typed_marks(before) == (_scores(marks), row.override, row.comment)
    entered_for = before.marked_submission if before and unchanged and before.marked_submission else work_digest
    result = _with_scores(result, {mark.question: mark.score for mark in marks})
    days = rule.days_late(submission.submitted, row.days_late, row.extension)
    penalty = rule.penalty(days, result.max_score if result.score is None else result.score)

    attention = list(submission.attention)
    if work_digest and entered_for != work_digest:
        attention.append(f"The work changed after it was marked in {MARKS}. To confirm, edit the mark or the comment.")
    if row.scores and not result.questions and not result.fault and row.override is None:
        attention.append(f"Its marks in {MARKS} do not count, as nothing could be read. Enter an override.")
    marking = Marking(
        raw_score=result.score,
        submitted=submission.submitted.isoformat(timespec="seconds") if submission.submitted else "",
        late=submission.late if days is None else days > 0,
        days_late=days,
        penalty=penalty,
        override=row.override,
        comment=row.comment,
        marks=marks,
        marked_submission=entered_for,
        notes=submission.notes,
        attention=tuple(attention),
    )
    earned = None if result.score is None else round(result.score - penalty, 6)
    return replace(
        result,
        name=submission.name,
        score=earned if row.override is None else row.override,
        notes=marking.notes + result.notes,
        attention=marking.attention + result.attention,
        marking=marking,
    )


def remove_marking(result: Result) -> Result:
    """Undoes `apply_marking`, and returns the result with its automatic scores.

    Marking puts its own notes and attention lines first, so they are removed by their number.
    """
    if (marking := result.marking) is None:
        return result
    bare = replace(
        result,
        score=marking.raw_score,
        notes=result.notes[len(marking.notes) :],
        attention=result.attention[len(marking.attention) :],
        marking=None,
    )
    return _with_scores(bare, {mark.question: mark.automatic for mark in marking.marks})


def typed_marks(marking: Marking) -> tuple[dict[str, float], float | None, str]:
    """Returns what the TA typed about the work itself: the scores by question, the override and the comment."""
    return _scores(marking.marks), marking.override, marking.comment


def _scores(marks: tuple[Mark, ...]) -> dict[str, float]:
    return {mark.question: mark.score for mark in marks}


def _with_scores(result: Result, scores: dict[str, float | None]) -> Result:
    """Replaces the scores of the named questions, and adds up the total again."""
    if not scores:
        return result
    questions = tuple(replace(each, score=scores.get(each.name, each.score)) for each in result.questions)
    return replace(result, questions=questions, score=total(questions))


def _marked_work_digest(result: Result, row: Marks) -> str:
    """Returns a digest of the work that the row gives marks for, or "" if it gives none.

    If it marks only written answers, only those count, so a student's change to their code does not flag the marks.
    """
    if row.override is None and not row.scores:
        return ""
    written = {each.name: each.written for each in result.questions if each.written is not None}
    if row.override is None and row.scores.keys() <= written.keys():
        return digest([written[name] for name in sorted(row.scores)])
    return result.digests.submission
