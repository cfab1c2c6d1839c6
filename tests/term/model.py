"""Works out what the grade file should hold, from the rules in the TA's guide."""

import math
from datetime import datetime

from term.classes import DAY, DUE, MINUTE, POINTS, WRITTEN_POINTS


def deadline(work):
    extension = work.decisions.extension or 0
    granted = extension if isinstance(extension, datetime) else DUE + extension * DAY
    return max(DUE, work.members[0].own_due or DUE, DUE + work.standing_days * DAY, granted)


def after_penalty(sample, work, points, time):
    rule, late = sample.rule, time - deadline(work)
    if late <= rule.grace_minutes * MINUTE:
        return points
    if rule.limit_days is not None and late > rule.limit_days * DAY:
        return 0
    per_day = float(rule.penalty.rstrip("%")) * (sample.full_marks / 100 if "%" in rule.penalty else 1)
    return max(0, points - per_day * math.ceil(late / DAY))


def attempt_that_counts(sample, work):
    def earns(attempt):
        if attempt.right is None:
            return 0
        points = sum(checked_points(attempt).values()) + WRITTEN_POINTS * sample.has_written
        return after_penalty(sample, work, points, attempt.time)

    latest = work.attempts[-1]
    is_late = latest.time - deadline(work) > sample.rule.grace_minutes * MINUTE
    return max(reversed(work.attempts), key=earns) if is_late and work.decisions.days_late is None else latest


def checked_points(attempt):
    return {question: points * (question in (attempt.right or ())) for question, points in POINTS.items()}


def score(sample, work):
    """Returns the final score, or None for a blank."""
    decisions, attempt = work.decisions, attempt_that_counts(sample, work)
    if decisions.override is not None:
        return decisions.override
    if attempt.right is None or (sample.has_written and "why" not in decisions.marks):
        return None
    questions, seen = checked_points(attempt), checked_points(work.attempt_seen or attempt)
    for question, mark in decisions.marks.items():
        is_overtaken = question in POINTS and seen[question] <= mark < questions[question]
        if not is_overtaken:
            questions[question] = mark
    time = attempt.time if decisions.days_late is None else DUE + decisions.days_late * DAY
    return after_penalty(sample, work, sum(questions.values()), time) + (decisions.bonus or 0)


def written_cells(sample, platform):
    """Returns what should be written into the grade file, by the person's number and the column's title."""
    work_of, may_have_handed_in = {}, set()
    for work in sample.works:
        is_named = work.decisions.names_its_rows
        owners = work.members if is_named else platform.matched_rows(work, sample)
        work_of |= {person.number: work for person in owners}
        may_have_handed_in |= {
            person.number for person in (owners if is_named else platform.possible_rows(work, sample))
        }

    cells, title = {}, platform.score_title(sample)
    for person in sample.people:
        work = work_of.get(person.number)
        if person.is_excused or (person.has_foreign_score and not sample.overwrite):
            continue
        if work and score(sample, work) is not None:
            share = score(sample, work) / sample.full_marks
            cells[person.number, title] = (min(share, 1) if platform.caps_bonus else share) * sample.column_points
            if platform.comment_title and work.decisions.comment and (sample.overwrite or not person.comment):
                cells[person.number, platform.comment_title] = work.decisions.comment
        elif sample.zero_missing and person.number not in may_have_handed_in and not person.cell:
            cells[person.number, title] = 0
    return cells
