"""Adds the earlier commits that the late rule could prefer to a download of repositories."""

from grader.marking.lateness import latest_deadline
from grader.marking.marks import Marks
from grader.platforms.commits import with_earlier_commits
from grader.platforms.download import Download
from grader.runs.decisions import Decisions


def with_commits_by_deadline(download: Download, decisions: Decisions) -> Download:
    """Returns the download with the commits that each student's own deadline calls for, if it has any commits."""
    rule, deadlines = decisions.rule, {}
    if rule.due is None:
        return download
    for student in (each.student for each in download.submissions):
        extensions = (decisions.sheet.marks.get(student, Marks()).extension, decisions.extensions.days.get(student, 0))
        deadlines[student] = latest_deadline(rule.due, extensions)
    return with_earlier_commits(download, deadlines, rule.grace)
