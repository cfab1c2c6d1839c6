"""Says where one student's work lies, before anything is read."""

from msgspec import Struct


class Part(Struct, frozen=True):
    """One file or folder of a submission."""

    name: str  # the student's own name for it, with / between folders; "" for a folder that is the whole submission
    path: str  # a file or folder on disk
    member: str | None = None  # a file inside the zip at `path`
    commit: str | None = None  # a commit of the git repository at `path`, whose files stand for the folder's


class Entry(Struct, frozen=True):
    """One student, and all the parts that they handed in."""

    student: str
    parts: tuple[Part, ...]
