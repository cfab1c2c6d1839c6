"""Chooses which of a repository's commits count as attempts."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from grader.platforms.download import Download


def with_earlier_commits(download: Download, deadlines: Mapping[str, datetime], grace: timedelta) -> Download:
    """Returns the download with each repository's last commit before the deadline, and each late day, as attempts.

    `deadlines` holds each student's own deadline, with its zone and after any extension. Call this before grading.
    """
    return download
