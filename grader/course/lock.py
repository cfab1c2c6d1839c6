"""The lock file: an assignment's drawn cases, with what the reference and each known mistake make of them."""

import zlib
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from grader.course.layout import Assignment
from grader.disk import write_whole
from grader.model.errors import UsageError

FORMAT = 1


class Drawn(Struct, frozen=True):
    digest: str  # of the strategy's source; while it stays the same, so do the cases
    cases: list[dict[str, Any]]
    small: list[dict[str, Any]]  # met while shrinking; they improve feedback and earn no points
    shrunk: list[str]  # the mistakes whose smallest counterexample is among `small`


class Cases(Struct, frozen=True):
    """Shortest first."""

    inputs: list[dict[str, Any]]
    sizes: list[int]
    expected: list[Any]  # the reference's reply to each, for a comparison


class LockedCheck(Struct, frozen=True):
    scored: Cases
    small: bytes  # Cases
    mistakes: dict[str, bytes]  # the replies, by case, of each mistake that fails this check
    operators: list[str] | None  # that the check applies to the reference's objects


class LockedQuestion(Struct, frozen=True):
    drawn: bytes  # a Drawn by the name of the check that owns its strategy; "" for the question's own
    checks: dict[str, LockedCheck]
    broken: str = ""  # why the question cannot be graded


class Lock(Struct, frozen=True):
    format: int
    digest: str  # of the assignment's files
    questions: dict[str, LockedQuestion]


class _Format(Struct):
    format: int


def read_lock(assignment: Assignment) -> Lock | None:
    path = assignment.lock
    if not path.exists():
        return None
    try:
        data = zlib.decompress(path.read_bytes())
        if msgspec.msgpack.decode(data, type=_Format).format > FORMAT:
            raise UsageError(f"{path} was written by a newer pac-grader. Upgrade this one.")
        return msgspec.msgpack.decode(data, type=Lock)
    except (zlib.error, msgspec.DecodeError) as error:
        raise UsageError(f"{path} is damaged ({error}). Restore it, or delete it to draw new cases.") from None


def current_lock(assignment: Assignment) -> Lock | None:
    lock = read_lock(assignment)
    return lock if lock and lock.digest == assignment.files_digest() else None


def write_lock(assignment: Assignment, lock: Lock) -> None:
    with suppress(OSError):  # a read-only course is graded from the lock in memory
        write_whole(assignment.lock, zlib.compress(msgspec.msgpack.encode(lock)))
