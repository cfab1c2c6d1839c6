"""Supports GitHub Classroom: one cloned repository a student, and the classroom's roster."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader.platforms.claims import Claim, Ids, by_group, by_id, index_ids
from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.platforms.plain import PlainPlatform
from grader.platforms.platform import GradebookLayout, Skipped, Upload, Wanted
from grader.submission.repository import UnreadableHistory, open_repository
from grader.tables.table import Line, Table, read_table

ROSTER = "classroom_roster.csv"
_LOGIN = "githubusername"


class GitHubClassroom(PlainPlatform):
    """Reads repositories named like `hw1-kim9`. That name is the student's id, and kim9 is their login."""

    key = "github"
    title = "GitHub Classroom"

    def is_own_download(self, items: Sequence[DownloadItem]) -> bool:
        repositories = [item.name for item in items if _is_repository(item)]
        return bool(_prefixes(repositories)) and len(repositories) * 2 >= sum(item.is_folder for item in items)

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted
    ) -> Iterator[Upload | Skipped]:
        """Yields each repository with its latest commit's time. A roster beside them gives each student's own id."""
        repositories = [item for item in items if item.is_folder]
        identifiers, teams = dict[str, str](), dict[str, tuple[str, ...]]()
        for roster in (item for item in items if item.name == ROSTER and not item.is_folder):
            yield Skipped(roster, "the classroom's roster")
            if roster.members is None and not roster.is_link:
                identifiers, teams = _identifiers(Path(roster.path), [item.stem for item in repositories])
        for item in repositories:
            upload = Upload(item, item.stem, "", login=identifiers.get(item.stem, ""), members=teams.get(item.stem, ()))
            if item.members is None:
                with suppress(UnreadableHistory), open_repository(item.path) as repository:  # flagged under a late rule
                    upload = replace(upload, submitted=repository.head().time)
            yield upload

    def id_kinds(self, submissions: Sequence[HandIn]) -> list[Ids]:
        return [*super().id_kinds(submissions), *_logins([each.student for each in submissions])]

    def is_own_gradebook(self, table: Table) -> bool:
        return bool(table.columns("identifier") and table.columns(_LOGIN))

    def claims(self, submissions: Sequence[HandIn], table: Table, layout: GradebookLayout) -> dict[str, Claim] | None:
        """Matches the repositories of a group assignment, whose roster has each student's team."""
        team = table.column("groupname")
        if team is None:
            return None
        return _team_claims([each.student for each in submissions], layout.students, team)


def _team_claims(repositories: Sequence[str], lines: Sequence[Line], team: int) -> dict[str, Claim] | None:
    """Returns each repository's claim to its team's rows of the roster, or None if none is named after a team."""
    readings = [by_group(names, lines, team, _slug) for names in _logins(repositories)]
    best = [claims for claims in readings if len(claims) == max(map(len, readings))]
    if not best or not best[0]:
        return None
    if len(best) > 1:
        return dict.fromkeys(repositories, Claim([], "its name could end in that of several teams"))
    return dict.fromkeys(repositories, Claim([], "no row has its team")) | best[0]


def _is_repository(item: DownloadItem) -> bool:
    if item.members is None:
        return item.is_folder and os.path.lexists(os.path.join(item.path, ".git"))
    return any(below.startswith(".git/") for below, _ in item.members)


def _prefixes(names: Sequence[str]) -> list[str]:
    """Returns each start, up to a hyphen, that most of the names share. One of them is the assignment's."""
    middle = sorted(names)[len(names) // 2] if names else ""  # a start that most names share is this one's too
    starts = [middle[: hyphen.end()] for hyphen in re.finditer("-", middle)]
    return [start for start in starts if sum(name.startswith(start) for name in names) * 2 > len(names)]


def _logins(names: Sequence[str]) -> list[Ids]:
    """Returns each way to read the repositories' names as logins, since a login may hold a hyphen too."""
    return [{name: name.removeprefix(start) for name in names if name.startswith(start)} for start in _prefixes(names)]


def _identifiers(roster: Path, names: Sequence[str]) -> tuple[dict[str, str], dict[str, tuple[str, ...]]]:
    """Returns the ids that the teacher entered in the roster: by repository, its owner's, and its team's members'."""
    table = read_table(roster, _LOGIN, "the columns identifier and github_username")
    identifier, login = table.column("identifier"), table.columns(_LOGIN)[0]
    if identifier is None:
        raise table.error(table.header, "no column is called identifier. Download the roster again.")
    team = table.column("groupname")
    if team is not None and (teams := _team_claims(names, table.lines, team)):
        rows = {name: claim.rows for name, claim in teams.items() if not claim.problem}
        return {}, {name: tuple(line.cells[identifier].strip() for line in lines) for name, lines in rows.items()}
    claims = by_id(_logins(names), [index_ids((line.cells[login] for line in table.lines), table.lines)], table)
    return {name: claim.rows[0].cells[identifier].strip() for name, claim in claims.items() if not claim.problem}, {}


def _slug(team: str) -> str:
    """Returns a team's name as it is in a repository's name."""
    return re.sub(r"[^\w]+", "-", team.casefold()).strip("-")
