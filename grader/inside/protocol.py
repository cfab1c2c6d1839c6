"""What passes between the judge and a child.

A frame is a nonce, a length and MessagePack. A reply repeats its request's nonce, so stray bytes that student code
writes to the channel are passed over. The child also keeps its position in a page of shared memory, which costs it
nothing and tells the judge where it hung or died.
"""

from typing import Literal

from msgspec import Struct

from grader.model.source import Source

NONCE = 8
HEADER = NONCE + 4
READY = b"!"  # sent before any student code is read: a death before it is the grader's fault
OUT_OF_MEMORY = 77  # exit status

# Slots of the position page, and what STAGE holds. A statement is (source, line); a call is (question, call).
STAGE, MAJOR, MINOR, IMPORTING = range(4)
IDLE, STATEMENT, CALL = range(3)
PAGE = 4096

# A top-level statement whose first line holds this is the handout's own, and is not run.
NOT_AN_ANSWER = "# grader: skip"
NOT_STARTED = "Not started."  # the message for an untouched stub


def frame(nonce: bytes, payload: bytes) -> bytes:
    return nonce + len(payload).to_bytes(4, "big") + payload


class Setup(Struct, frozen=True):
    """The same for every submission, and nothing in it is secret."""

    questions: dict[str, str]  # name to exercise
    stubs: tuple[str, ...]  # the source of the handout's exercises
    support: tuple[str, ...]  # module names
    libraries: tuple[str, ...]
    reply_bytes: int
    output_chars: int
    opening_calls: dict[str, bytes] = {}  # by question, to be decoded once before forking


class Confinement(Struct, frozen=True):
    readable: tuple[bytes, ...]  # paths are bytes, since a file's name need not be text
    listable: tuple[bytes, ...]
    memory_bytes: int
    file_bytes: int


class Load(Struct, frozen=True, tag=True, array_like=True):
    sources: list[Source]
    skip: list[tuple[int, int, str]]  # statements that ended an earlier child, and how


class Job(Struct, frozen=True, array_like=True):
    question: str
    calls: bytes | None  # None: the opening calls
    round: int
    earlier: int = 0  # which replaced definition to call in place of the answer, counting back


class Ask(Struct, frozen=True, tag=True, array_like=True):
    jobs: list[Job]


class Trace(Struct, frozen=True, tag=True, array_like=True):
    """Asks which of these questions' answers use which others, and which names that failed to load."""

    questions: list[str]


class Probe(Struct, frozen=True, tag=True, array_like=True):
    """Asks the child to try what it must not be able to do."""

    secrets: list[bytes]
    canary: bytes


class Absence(Struct, frozen=True, array_like=True):
    status: Literal["missing", "error", "timeout", "memory"]
    message: str
    traceback: str = ""
    source: str = ""  # of the statement that should have defined it


class Loaded(Struct, frozen=True, array_like=True):
    absent: dict[str, Absence]
    replaced: dict[str, int]  # how many earlier definitions a question has
    notes: list[str]
    attention: list[str]


class Answered(Struct, frozen=True, array_like=True):
    replies: list[bytes]  # one a job
    printed: list[str]


class Traced(Struct, frozen=True, array_like=True):
    calls: dict[str, list[str]]
    causes: dict[str, str]
