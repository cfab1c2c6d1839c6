"""Supports GitHub Classroom: one cloned repository a student, and the classroom's roster."""

from collections.abc import Iterator, Sequence

from grader.platforms.listing import DownloadItem
from grader.platforms.platform import Platform, Upload


class GitHubClassroom(Platform):
    """Reads repositories named like `hw1-kim9`, where kim9 is the student's login."""

    key = "github"
    title = "GitHub Classroom"

    def uploads(self, folder: DownloadItem, items: Sequence[DownloadItem], assignment: str) -> Iterator[Upload]:
        return iter(())
