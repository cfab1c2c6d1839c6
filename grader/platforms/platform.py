"""The one interface behind which every platform stands. Each part has a default that does nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from grader.model.result import Result
from grader.platforms.hand_in import HandIn
from grader.platforms.listing import Item
from grader.tables.table import Line, Table


class Upload(Struct, frozen=True):
    """What a platform says about one file or folder of its download."""

    item: Item
    student: str
    file: str | None  # the student's own name for it; "" for a folder of work; None for the platform's own record
    name: str = ""
    attempt: str = ""  # equal for the files of one attempt
    submitted: datetime | None = None
    late: bool = False
    label: str = ""
    attention: str = ""


class Skipped(Struct, frozen=True):
    item: Item
    why: str


class Column(Struct, frozen=True):
    """A column that can take scores."""

    index: int
    title: str  # without the ids and points that the platform adds
    points: str | None  # None: the file does not say, and scores go in as they are
    points_line: Line


class Layout(Struct, frozen=True):
    """What is where in a grade file."""

    students: list[Line]
    columns: list[Column]
    kept: list[int]  # the columns that go back up, beside the chosen one
    ids: list[int]  # columns that tell students apart
    names: list[int]  # columns that together hold the name
    keys: list[str] | None = None  # for each student, the id that the platform's own download uses
    locked: frozenset[int] = frozenset()  # numbers of the rows whose score cannot be changed


class Platform:
    title: str
    shares_ids = True  # the download's ids mean something in a grade file from elsewhere
    names_may_serve = False  # to find a student's row, if ids do not
    times_in_grade_file = False
    takes_feedback = False

    def uploads(self, folder: Item, items: Sequence[Item], assignment: str) -> Iterator[Upload | Skipped]:
        """Those of the folder's items that are named in this platform's way."""
        return iter(())

    def exported(self, table: Table) -> bool:
        """Whether the table is this platform's grade file."""
        return False

    def layout(self, table: Table, column: str | None) -> Layout:
        raise NotImplementedError

    def groups(self, table: Table, layout: Layout) -> list[str] | None:
        """Each student's group, where the download has one submission a group, under its name."""
        return None

    def with_row(self, submission: HandIn, table: Table, line: Line) -> HandIn:
        """The submission, with whatever its row of the platform's grade file adds."""
        return submission

    def feedback_name(self, submission: HandIn) -> str | None:
        """The name of its file in the feedback zip; None if the platform cannot take one."""
        return None

    def feedback_file(self, name: str, result: Result, page: bytes) -> bytes:
        return page
