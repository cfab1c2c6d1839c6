"""Chooses which of a repository's commits count as attempts."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from grader.platforms.download import Download
from grader.platforms.github import GitHubClassroom
from grader.platforms.hand_in import Attempt, HandIn, started_days
from grader.submission.entry import Entry, Part
from grader.submission.repository import Commit, UnreadableHistory, open_repository

MAX_EARLIER_COMMITS = 10  # for one student; the least late ones are kept


def with_earlier_commits(download: Download, deadlines: Mapping[str, datetime], grace: timedelta) -> Download:
    """Returns the download with each repository's last commit before the deadline, and each late day, as attempts.

    `deadlines` holds each student's own deadline, with its zone and after any extension. Call this before grading.
    """
    if not isinstance(download.platform, GitHubClassroom):
        return download
    submissions = [
        _with_commits(each, deadlines[each.student], grace) if each.student in deadlines else each
        for each in download.submissions
    ]
    return replace(download, submissions=submissions)


def with_outdated_commits_flagged(download: Download, deadlines: Mapping[str, datetime], grace: timedelta) -> Download:
    """Flags each late repository whose earlier commits were chosen by another deadline than the one given here."""
    if not isinstance(download.platform, GitHubClassroom):
        return download
    advice = "Its deadline has changed since its commits were chosen, so another may count. Run `grader batch`."
    submissions = []
    for each in download.submissions:
        deadline = deadlines.get(each.student)
        is_late = deadline and each.submitted and _days_late(each.submitted, deadline, grace)
        is_outdated = deadline and is_late and each.commits_chosen_by != _rule_text(deadline, grace)
        submissions.append(each.flagged(advice) if is_outdated else each)
    return replace(download, submissions=submissions)


def _rule_text(deadline: datetime, grace: timedelta) -> str:
    return f"{deadline.isoformat()} with {grace} of grace"


def _with_commits(submission: HandIn, deadline: datetime, grace: timedelta) -> HandIn:
    """Puts earlier commits before the latest attempt, which is the folder as it lies on disk."""
    if submission.submitted and _days_late(submission.submitted, deadline, grace) == 0:
        return submission
    submission = replace(submission, commits_chosen_by=_rule_text(deadline, grace))
    parts = submission.entry.parts
    if len(parts) != 1 or parts[0].member is not None:
        return submission.flagged(
            "Its commits were not read. Give the download as a folder of repositories, not a zip."
        )
    try:
        with open_repository(parts[0].path) as repository:
            commits, is_whole = repository.history()
    except UnreadableHistory as error:
        return submission.flagged(f"Its commits were not read: {error}.")
    earlier = _last_of_each_day(commits, deadline, grace)
    if not is_whole and not (earlier and _days_late(earlier[0].time, deadline, grace) == 0):
        submission = submission.flagged("Only its latest commits could be read, and an earlier one may be on time.")
    attempts = [
        Attempt(Entry(submission.student, (Part("", parts[0].path, commit=each.id),)), each.time, _label(each))
        for each in earlier
    ]
    return replace(submission, attempts=(*attempts, replace(submission.attempts[-1], label=_label(commits[0]))))


def _last_of_each_day(commits: Sequence[Commit], deadline: datetime, grace: timedelta) -> list[Commit]:
    """Returns the last commit of each day that is less late than the checked-out commit, which is given first."""
    by_days: dict[int, Commit] = {}
    for each in sorted(commits, key=lambda commit: commit.time, reverse=True):  # within one second, children stay first
        by_days.setdefault(_days_late(each.time, deadline, grace), each)
    latest = _days_late(commits[0].time, deadline, grace)
    return [by_days[days] for days in sorted(by_days) if days < latest][:MAX_EARLIER_COMMITS]


def _days_late(time: datetime, deadline: datetime, grace: timedelta) -> int:
    """Returns the number of started days past the deadline, by the wall clock of the deadline's zone."""
    return started_days(time.astimezone(deadline.tzinfo) - deadline, grace)


def _label(commit: Commit) -> str:
    return f"commit {commit.id[:7]}"
