"""Adds the earlier commits that the late rule could prefer to a download of repositories."""

from datetime import datetime

from grader.marking.lateness import latest_deadline
from grader.platforms.commits import with_earlier_commits, with_outdated_commits_flagged
from grader.platforms.download import Download
from grader.runs.decisions import Decisions


def with_commits_by_deadline(download: Download, decisions: Decisions) -> Download:
    """Returns the download with the commits that each student's own deadline calls for, if it has any commits."""
    deadlines = _deadlines(decisions)
    return with_earlier_commits(download, deadlines, decisions.rule.grace) if deadlines else download


def with_commits_checked(decisions: Decisions) -> Download:
    """Returns the decisions' download, with a flag on work whose deadline now calls for other commits."""
    typed = {student for student, marks in decisions.sheet.marks.items() if marks.days_late is not None}
    deadlines = {student: each for student, each in _deadlines(decisions).items() if student not in typed}
    return with_outdated_commits_flagged(decisions.download, deadlines, decisions.rule.grace)


def _deadlines(decisions: Decisions) -> dict[str, datetime]:
    """Returns each student's deadline after their extensions. Without a due date, nobody has one."""
    due, sheet, standing = decisions.rule.due, decisions.sheet, decisions.extensions.days
    if due is None:
        return {}
    return {
        student: latest_deadline(due, (sheet.row(student).extension, standing.get(student, 0)))
        for student in (each.student for each in decisions.download.submissions)
    }
