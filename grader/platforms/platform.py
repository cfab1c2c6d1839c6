"""Defines the interface that every platform implements, and the records that it returns."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, tzinfo
from pathlib import Path

from msgspec import Struct

from grader.model.result import Result
from grader.platforms.claims import Claim, Ids, by_id, index_ids
from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.tables.table import Line, Table


class Wanted(Struct, frozen=True):
    """Tells `read_download` what to look for, and what to leave out."""

    assignment: str  # its folder's name, where the download has several
    exercises: Collection[str]  # their names tell one student's folder from a class's
    excluded: Collection[Path] = ()  # the TA's own files and folders, which may lie among the work
    platform: str | None = None  # a platform's key; None to recognise it from the file names
    zone: tzinfo | None = None  # that of --due, which gives meaning to an abbreviation such as EST


class Upload(Struct, frozen=True):
    """Holds what a platform says about one file or folder of its download."""

    item: DownloadItem
    student: str
    file: str | None  # the student's own name for it; "" for a folder of work; None for the platform's own record
    name: str = ""  # the student's name
    attempt: str = ""  # equal for the files of one attempt
    submitted: datetime | None = None
    late: bool = False
    label: str = ""  # the part of its name that a feedback upload must reuse
    attention: str = ""  # why a TA should look
    login: str = ""  # another id of the student, which a grade file may share
    members: tuple[str, ...] = ()  # for a team's work, such an id of each member


class Skipped(Struct, frozen=True):
    """Names a file or folder of the download that is not graded, with the reason."""

    item: DownloadItem
    why: str


class ScoreColumn(Struct, frozen=True):
    """Describes a column of a grade file that can take scores."""

    index: int
    title: str  # without the ids and points that the platform adds
    points: str | None  # None: the file does not say, and scores go in as they are
    points_line: Line  # where the points are given, for error messages


class GradebookLayout(Struct, frozen=True):
    """Says where the students, their ids and their scores are in a grade file. Columns are given by index."""

    students: list[Line]
    columns: list[ScoreColumn]
    kept: list[int]  # the columns that go back up, beside the chosen one
    ids: list[int]  # columns that tell students apart
    names: list[int]  # columns that together hold the name
    keys: list[str] | None = None  # for each student, the id that the platform's own download uses
    locked: frozenset[int] = frozenset()  # numbers of the rows whose score cannot be changed
    handed_in: frozenset[int] = frozenset()  # numbers of the rows that the file itself shows to have work
    comments: int | None = None  # the column for the TA's comment


class Platform:
    """Knows how one platform names its downloads, lays out its grade file and takes feedback.

    To add a platform, subclass this, override the methods that apply, and list it in `known.PLATFORMS` and in the
    choices of `--platform`.
    """

    key: str  # its value for --platform
    title: str  # its name in messages
    shares_ids = True  # the download's ids mean something in a grade file from elsewhere
    may_match_by_name = False  # a name may find a student's row, if no id does
    times_in_grade_file = False  # hand-in times are there, and not in the download
    takes_feedback = False  # it has a bulk upload for feedback files
    takes_bonus = True  # its importer accepts a score above the column's points
    may_cap_bonus = False  # it accepts one, but a setting decides whether the score is kept whole
    translates_headers = False  # its grade file may have no English word in it
    shortens_names = False  # its download spells names worse than its grade file does
    is_roster = False  # its grade file only lists students, and a column for scores may be added

    def is_own_download(self, items: Sequence[DownloadItem]) -> bool:
        """Says whether the items could be this platform's download, where each one's name alone cannot tell."""
        return True

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], wanted: Wanted
    ) -> Iterator[Upload | Skipped]:
        """Yields a record for each of the folder's items that is named in this platform's way."""
        return iter(())

    def is_own_gradebook(self, table: Table) -> bool:
        """Says whether the table is a grade file that this platform exported."""
        return False

    def layout(self, table: Table) -> GradebookLayout:
        """Finds the students and the score columns in this platform's grade file."""
        raise NotImplementedError

    def id_kinds(self, submissions: Sequence[HandIn]) -> list[Ids]:
        """Returns each kind of id under which a table from elsewhere may list the submissions."""
        logins = {each.student: each.login for each in submissions if each.login}
        return [{each.student: each.student for each in submissions}, logins] if self.shares_ids else [logins]

    def claims(self, submissions: Sequence[HandIn], table: Table, layout: GradebookLayout) -> dict[str, Claim] | None:
        """Matches this platform's download to its own grade file, or returns None to leave it to the general rule."""
        if layout.keys is None:
            return None
        ids = {each.student: each.student for each in submissions}
        return by_id([ids], [index_ids(layout.keys, layout.students)], table)

    def with_rows(self, submissions: Sequence[HandIn], table: Table, rows: Mapping[str, list[Line]]) -> list[HandIn]:
        """Returns the submissions with what their rows of the grade file add, such as hand-in times."""
        return list(submissions)

    def own_deadlines(self, table: Table) -> dict[int, datetime]:
        """Returns, by row number, each deadline that the grade file gives a student."""
        return {}

    def groups(self, submissions: Sequence[HandIn], table: Table) -> dict[int, str]:
        """Returns, by row number, the group of each student whom the grade file puts in one."""
        return {}

    def comment_cell(self, comment: str) -> str:
        """Returns a TA's comment as the grade file's column of comments must hold it."""
        return comment

    def feedback_name(self, submission: HandIn) -> str | None:
        """Returns the name of the submission's file in the feedback zip, or None if it cannot have one."""
        return None

    def feedback_file(self, name: str, result: Result, page: bytes) -> bytes:
        """Returns the content of the feedback file called `name`. By default it is the HTML page."""
        return page
