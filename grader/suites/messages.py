"""The messages between the judge and a runner, which is the process that runs a suite's tests. Both are trusted."""

import sys
from io import RawIOBase
from typing import TypeVar

import msgspec
from msgspec import Struct

from grader.model.result import Counterexample, Status
from grader.model.settings import Limits

T = TypeVar("T")
_TESTING = ("unittest", "doctest", "bdb", "pytest", "hypothesis")  # whose exceptions steer a test


class Suite(Struct, frozen=True):
    """What a suite's tests are, and what they may use. The students' checker gets this with only the public files."""

    files: list[str]  # relative to the assignment's folder
    exercise: str  # the module whose variables the tests see
    exercises: list[str]  # the modules that are the student's
    support: list[str]
    names: list[str]  # that the solution defines, and the tests mention
    variables: bool = False
    globals: list[str] = []  # those of the names that a test's own assignment changes for the student's code too
    imports: dict[str, list[str]] = {}  # by exercise; tests take what these bind from the library, never the student
    is_of_given_data: bool = False  # it tests no answer, and no function or class of the handout's
    seed: int = 0  # of the generators, at the start of each test


class Start(Struct, frozen=True):
    """Asks for one run of a suite."""

    suite: Suite
    public: str  # the assignment's folders; the second is "" in the students' checker
    secret: str
    libraries: tuple[str, ...]
    limits: Limits
    allowed: frozenset[str] | None = None  # see `allowance`
    tests: dict[str, int] | None = None  # the tests to run, each with the messages that the reference needs; None: all
    done: list[str] = []  # the tests that an earlier run has ended
    stops_at_failure: bool = False
    skips_unscored: bool = False  # since a call in an `unscored` block has hung or crashed

    def is_library(self, module: str) -> bool:
        """Says whether a module is a library that the tests and the student's code may both use."""
        top = module.partition(".")[0]
        return (top in ("numpy", *self.libraries) or top in sys.stdlib_module_names) and top not in _TESTING


class Test(Struct, frozen=True):
    name: str
    title: str
    weight: float = 1
    is_visible: bool = True  # its failing call may be shown
    messages: int = 0


class Began(Struct, frozen=True, tag=True):
    test: Test


class Sent(Struct, frozen=True, tag=True):
    """A message for the student's process, whose response the runner now waits for."""

    data: bytes
    is_mid_call: bool
    calls: str  # the latest, as code
    is_unscored: bool


class Outcome(Struct, frozen=True, tag=True):
    """How one test ended. The name "" stands for loading the files."""

    name: str
    status: Status
    message: str = ""
    code: str = ""  # of the finding that the message words
    example: Counterexample | None = None
    share: float = 0  # of its points, that it keeps although it did not pass
    messages: int = 0
    is_skipped: bool = False
    detail: str = ""  # for the author, since it may quote the test


class Finished(Struct, frozen=True, tag=True):
    used: frozenset[str]  # see `allowance`


class Ended(Struct, frozen=True, tag=True):
    """The process of one run is gone, whether or not it finished."""


Report = Began | Sent | Outcome | Finished | Ended


def send(pipe: RawIOBase, message: object) -> None:
    data = msgspec.msgpack.encode(message)
    unsent = memoryview(len(data).to_bytes(4, "big") + data)
    while unsent:
        unsent = unsent[pipe.write(unsent) :]


def receive(pipe: RawIOBase, decoder: "msgspec.msgpack.Decoder[T]") -> T:
    """Reads one message and no more, since a process and its child take turns on one pipe. Raises EOFError."""
    return decoder.decode(_read(pipe, int.from_bytes(_read(pipe, 4), "big")))


def _read(pipe: RawIOBase, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        if not (part := pipe.read(min(size - len(data), 2**16))):
            raise EOFError
        data += part
    return data
