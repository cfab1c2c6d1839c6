"""Reads and writes the lock: an assignment's drawn cases, with what the reference and each known mistake make of them.

Users keep their locks, so fields may be added here, with defaults, but never changed.

Format 1 is one zlib stream of MessagePack. In format 2, large values follow that stream, which only names them, and a
long list of numbers may be packed. A lock that needs neither is written in format 1.
"""

import itertools
import zlib
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.cases.large import LargeValues
from grader.checks.suite import Case
from grader.course.layout import Assignment, digest, with_unix_line_ends
from grader.disk import write_whole
from grader.model.errors import UsageError
from grader.model.settings import Limits
from grader.wire.calls import CalledBack, Raised, Reply, Returned, TooLarge, WrongType
from grader.wire.tree import PACKED, Tree

FORMAT = 2
_LIMITS_THAT_MATTER = ("reply_mb", "question_seconds")  # the reference runs under these while it is locked


class Drawn(Struct, frozen=True):
    """What one strategy drew."""

    digest: str  # of the strategy's source; while it and `data` stay the same, so do the cases
    cases: list[Case]
    small: list[Case]  # met while shrinking; they improve feedback and earn no points
    shrunk: list[str]  # the mistakes whose smallest counterexample is among `small`
    data: str = ""  # a digest of the data files that the strategy may read, if there are any


class Cases(Struct, frozen=True):
    """Some cases of one check, shortest first."""

    inputs: list[Case]
    sizes: list[int]
    expected: list[Any]  # for a comparison, the reference's reply to each, as `stored_reply` writes it

    def replies(self) -> list[Reply]:
        return list(map(reply_from_stored, self.expected))


class LockedCheck(Struct, frozen=True):
    scored: Cases
    small: bytes  # Cases
    mistakes: dict[str, bytes]  # the stored replies, by case, of each mistake that fails this check
    operators: list[str] | None  # that the check applies to the reference's objects
    reply_bytes: int = 0  # the size of the reference's replies to a property
    most_printed: int = 0  # the bytes that the reference prints in its longest run
    written: list[str] = []  # the files that the reference makes


class LockedQuestion(Struct, frozen=True):
    drawn: bytes = b""  # a Drawn by the name of the check that owns its strategy; "" for the question's own
    checks: dict[str, LockedCheck] = {}
    broken: str = ""  # why the question cannot be graded
    suite: bytes = b""  # a LockedSuite, for a question that is graded by files of tests
    large: dict[bytes, Tree] = {}  # the values that `drawn` names, and that the scored cases share with it


class Lock(Struct, frozen=True):
    format: int
    digest: str  # of the assignment's files
    questions: dict[str, LockedQuestion]
    context: str = ""  # see `context_digest`


class _Format(Struct):
    format: int


def stored_reply(reply: Reply) -> Any:
    """Returns a reply as the lock holds it: a value's tree, or a list with a tag that no tree has."""
    match reply:
        case Returned(value):
            return value
        case Raised():
            return ["raised", reply.ancestry, reply.message, ""]
        case CalledBack():
            return ["called", reply.number, reply.method, reply.args, reply.keywords]
        case TooLarge():
            return ["oversize"]
        case WrongType(name):
            return ["mistyped", name]


def reply_from_stored(stored: Any) -> Reply:
    match stored if type(stored) is list else None:
        case ["raised", ancestry, message, _]:
            return Raised(ancestry, message)
        case ["called", *fields]:
            return CalledBack(*fields)
        case ["oversize"]:
            return TooLarge()
        case ["mistyped", name]:
            return WrongType(name)
    return Returned(stored)


def context_digest(assignment: Assignment) -> str:
    """Returns a digest of what the lock depends on beyond the assignment's files, or "" if there is nothing."""
    limits, defaults = assignment.settings.limits, Limits()
    changed = {name: float(getattr(limits, name)) for name in _LIMITS_THAT_MATTER}
    changed = {name: value for name, value in changed.items() if value != getattr(defaults, name)}
    shared = with_unix_line_ends(assignment.shared_data())
    return digest(changed, shared) if changed or shared else ""


def read_lock(assignment: Assignment) -> Lock | None:
    """Returns the assignment's lock, current or not, or None if it has none."""
    path = assignment.lock
    if not path.exists():
        return None
    try:
        with path.open("rb") as file:
            data = _first_stream(file)
            if msgspec.msgpack.decode(data, type=_Format).format > FORMAT:
                raise UsageError(f"{path} was written by a newer pac-grader. Upgrade this one.")
            lock: Lock = LargeValues.read(file, path.stat().st_size).decode(data, Lock)
        return lock
    except (zlib.error, msgspec.DecodeError, KeyError) as error:
        raise UsageError(f"{path} is damaged ({error}). Restore it, or delete it to draw new cases.") from None


def _first_stream(file: BinaryIO) -> bytes:
    """Reads one zlib stream, and leaves the file at its end."""
    stream, parts = zlib.decompressobj(), []
    while not stream.eof:
        if not (data := file.read(2**20)):
            raise zlib.error("it is cut short")
        parts.append(stream.decompress(data))
    file.seek(file.tell() - len(stream.unused_data))
    return b"".join(parts)


def current_lock(assignment: Assignment) -> Lock | None:
    """Returns the lock if it is up to date. One with a broken question never is, since the cause may lie outside."""
    lock = read_lock(assignment)
    if not lock or any(question.broken for question in lock.questions.values()):
        return None
    return lock if (lock.digest, lock.context) == (assignment.files_digest(), context_digest(assignment)) else None


def as_stored(question: LockedQuestion) -> LockedQuestion:
    """Returns a question's part of the lock with a name in place of each large value."""
    named = LargeValues(question.large).named

    def stored(cases: Cases) -> Cases:
        inputs = [{name: named(tree) for name, tree in case.items()} for case in cases.inputs]
        return Cases(inputs, cases.sizes, list(map(named, cases.expected)))

    checks = {name: replace(check, scored=stored(check.scored)) for name, check in question.checks.items()}
    return replace(question, checks=checks, large={key: named(tree) for key, tree in sorted(question.large.items())})


def write_lock(assignment: Assignment, lock: Lock) -> None:
    large = LargeValues({key: tree for question in lock.questions.values() for key, tree in question.large.items()})
    stored = replace(lock, questions={name: as_stored(question) for name, question in lock.questions.items()})
    data = msgspec.msgpack.encode(stored)
    if not large.trees and msgspec.msgpack.encode(PACKED) not in data:
        data = msgspec.msgpack.encode(replace(stored, format=1))
    with suppress(OSError):  # a read-only course is graded from the lock in memory
        write_whole(assignment.lock, itertools.chain([zlib.compress(data)], large.frames()))
