"""Defines the interface that every platform implements, and the records that it returns."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from grader.model.result import Result
from grader.platforms.hand_in import HandIn
from grader.platforms.listing import DownloadItem
from grader.tables.table import Line, Table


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

    def uploads(
        self, folder: DownloadItem, items: Sequence[DownloadItem], assignment: str
    ) -> Iterator[Upload | Skipped]:
        """Yields a record for each of the folder's items that is named in this platform's way."""
        return iter(())

    def is_own_gradebook(self, table: Table) -> bool:
        """Says whether the table is a grade file that this platform exported."""
        return False

    def layout(self, table: Table, column: str | None) -> GradebookLayout:
        """Finds the students and the score columns in this platform's grade file. `column` is from --column."""
        raise NotImplementedError

    def groups(self, table: Table, layout: GradebookLayout) -> list[str] | None:
        """Returns the group of each student in the grade file, or None if work is not handed in by groups."""
        return None

    def with_row(self, submission: HandIn, table: Table, line: Line) -> HandIn:
        """Returns the submission with what its row of the grade file adds, such as the hand-in time."""
        return submission

    def feedback_name(self, submission: HandIn) -> str | None:
        """Returns the name of the submission's file in the feedback zip, or None if it cannot have one."""
        return None

    def feedback_file(self, name: str, result: Result, page: bytes) -> bytes:
        """Returns the content of the feedback file called `name`. By default it is the HTML page."""
        return page
