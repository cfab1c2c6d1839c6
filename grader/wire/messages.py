"""The requests that the judge sends to a child, and the child's responses.

A child is asked to `Prepare`, then to `Load`, and then any number of times to `Ask`. No student code runs before
`Load`, so `Prepared` can be trusted. Student code may have forged any later response.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Protocol

from msgspec import Struct

from grader.model.packages import importable
from grader.model.public import SuiteTarget
from grader.model.rules import Breach, Rule
from grader.model.settings import Settings
from grader.model.source import Source
from grader.wire.calls import Raised

# An analysis treats state that has no variable as if it were one, under these names.
FILES = "<files>"
PYTHON_RANDOM = "<random>"
NUMPY_RANDOM = "<numpy.random>"
OWN_MODULES = "<modules>"  # the variables of the submission's other files


class Setup(Struct, frozen=True):
    """What every child of one assignment is told. Nothing in it is secret."""

    questions: dict[str, str]  # each question's exercise
    variables: frozenset[str]  # the questions whose answers are read, and never called
    stubs: tuple[str, ...]  # the source of the handout's exercises
    support: tuple[str, ...]  # the names of the support modules
    libraries: tuple[str, ...]
    output_bytes: int
    opening_calls: dict[str, bytes] = {}  # each question's first calls, to be decoded once before forking
    rules: dict[str, tuple[Rule, ...]] = {}  # of the questions that have some
    programs: dict[str, str] = {}  # the questions that are scripts, each with the longest line of its stub
    tests: frozenset[str] = frozenset()  # those of them that are files of tests
    figures: frozenset[str] = frozenset()  # the variables that hold figures
    suites: dict[str, SuiteTarget] = {}

    @property
    def exercises(self) -> dict[str, str]:
        """Returns the exercise of every question, programs too, and of each name that a test suite uses."""
        tested = {name: each for suite in self.suites.values() for each, some in suite.names.items() for name in some}
        tested |= {name: suite.exercise for name, suite in self.suites.items()}
        return tested | self.questions | {name: name for name in self.programs}


class Asked(Protocol):
    """What a child must know of a question."""

    @property
    def name(self) -> str: ...
    @property
    def exercise(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def is_variable(self) -> bool: ...
    @property
    def is_script(self) -> bool: ...
    @property
    def is_tests(self) -> bool: ...
    @property
    def target(self) -> SuiteTarget | None: ...


def make_setup(settings: Settings, questions: Sequence[Asked], stubs: Mapping[str, str], files: Iterable[str]) -> Setup:
    """Makes an assignment's setup, without opening calls. `files` names its public support files."""
    questions = [each for each in questions if each.kind != "written_code"]  # a TA reads those, and nothing runs them
    exercises = {each.name: each.exercise for each in questions if not (each.is_script or each.target)}
    suites = {each.name: each.target for each in questions if each.target}
    variables = frozenset(each.name for each in questions if each.is_variable)
    programs = {each.name: max(stubs[each.name].split("\n"), key=len).strip() for each in questions if each.is_script}
    tests = frozenset(each.name for each in questions if each.is_tests)
    libraries = tuple(dict.fromkeys([*settings.libraries, *["pytest"] * bool(tests)]))
    modules = tuple(importable(files, stubs))
    output_bytes = int(settings.limits.output_kb * 1024)
    return Setup(
        exercises,
        variables,
        tuple(stubs.values()),
        modules,
        libraries,
        output_bytes,
        programs=programs,
        tests=tests,
        suites=suites,
    )


class Confinement(Struct, frozen=True):
    """What a confined child may read and use. Paths are bytes, since a file's name need not be text."""

    readable: tuple[bytes, ...]
    listable: tuple[bytes, ...]
    memory_bytes: int
    file_bytes: int


class Started(Struct, frozen=True):
    """Says whether the warm process can confine children."""

    protections: tuple[str, ...] = ()
    unavailable: str = ""  # the piece that this machine lacks


class _Message(Struct, frozen=True, array_like=True):
    """Sets how requests, responses and their parts are stored: as lists."""


class Chosen(_Message, frozen=True):
    """The statements that one test suite needs, by number. Its own child then need not analyse the source again."""

    needed: list[int]
    paths: list[str]  # of the files that are loaded
    rebound: dict[str, list[tuple[int, str, list[str]]]]  # by path, as `guest.selection.Rebound` has them


class Prepare(_Message, frozen=True, tag=True):
    """Asks the child to parse the source, choose the statements to run, and import their libraries."""

    sources: list[Source]
    whole: bool  # run every statement, needed or not
    stopped: list[int]  # the statements that ended an earlier child
    strict_from: int | None  # past this statement, leave out those that only may change what an answer reads
    import_here: bool  # if false, a child that lacks a heavy library says so, and does not import it
    analyse: bool  # send a report of each statement
    may_take_shortcut: bool = False  # see `guest.shortcut`
    failed: list[int] = []  # the statements that rules should leave out, since they raised an exception
    suite: str = ""  # the one test suite that this child serves, if its tests run at a place in a notebook
    chosen: Chosen | None = None  # for that suite, by an earlier child
    chooses_for_suites: bool = False  # also choose the statements of each suite that runs at a place


class StatementReport(_Message, frozen=True):
    """One top-level statement. Its variables are written `path:name`, so that those of two files differ."""

    label: str
    line: int
    end: int  # its last line
    binds: list[str]
    reads: list[str]  # now, or when code that it defines is called
    changes: list[str]
    is_fixed: bool  # it binds only things that cannot change: constants, plain functions, libraries
    is_import: bool = False
    follows_in_cell: bool = False  # in Jupyter, an error earlier in its cell would have kept it from running
    is_skipped: bool = False
    ignores_arguments: bool = False  # it defines a function that reads none of its parameters
    is_filler: bool = False  # it defines a function that works nothing out, as `return todo` does
    is_stub: bool = False  # it binds a question's name, and is the handout's own


class Prepared(_Message, frozen=True):
    """The response to `Prepare`."""

    statement_count: int
    libraries: list[str]  # the course's libraries, beyond NumPy's core, that the chosen statements import
    is_ready: bool  # false if it lacks one of those, and was told not to import it
    is_whole: bool  # the chosen statements do all that a whole run would
    analysis: list[StatementReport] = []
    took_shortcut: bool = False
    breaches: dict[str, dict[str, list[Breach]]] = {}  # by question with rules, and file that answers it
    chosen: dict[str, Chosen] = {}  # by test suite that runs at a place, if that was asked for


class StandIn(_Message, frozen=True):
    """A name of the student's whose place is taken by an answer in another process."""

    name: str
    is_variable: bool = False
    is_given: bool = False  # it is there even if the student has not defined it
    containers: dict[str, str] = {}  # by parameter, in order: "array" or "list" if its cases give that, or else ""
    is_seeded: bool = False  # it draws from the shared generators, whose states go with each call


class Borrow(_Message, frozen=True):
    """A stand-in's call. The child sends it, encoded once more, in place of any response, and waits for `Borrowed`."""

    name: str
    calls: bytes


class Borrowed(_Message, frozen=True, tag=True):
    """The reply to a stand-in's call."""

    replies: bytes


class Load(_Message, frozen=True, tag=True):
    """Asks the child to run the chosen statements."""

    scratch_budget: int | None = None  # if given, the child measures its folder after each statement
    stand_ins: list[StandIn] = []
    copies: dict[str, list[int]] = {}  # by variable, the statements before which to keep it as an earlier answer
    cut_short: dict[int, float] = {}  # by statement, the seconds after which to interrupt it and keep what it has done


class Unparsable(_Message, frozen=True, tag=4):
    """A statement has a syntax error."""

    line: int
    message: str


class TooComplex(_Message, frozen=True, tag=5):
    """A statement is too deeply nested or too large for Python to compile."""


class Excerpt(_Message, frozen=True):
    """Where a statement is, and how it begins."""

    number: int
    label: str
    line: int
    first_line: str


class StatementFailure(_Message, frozen=True):
    """A statement that was skipped, or that stopped part-way."""

    statement: Excerpt
    cause: Raised | Unparsable | TooComplex | None  # None: it ended an earlier child, and the judge knows how
    traceback: str
    is_needed: bool


class Lack(Enum):
    """Why a question has no answer."""

    NOT_STARTED = 0
    NOT_FOUND = 1
    UNDER_MAIN_GUARD = 2
    FAILED_TO_LOAD = 3
    GAVE_NONE = 4
    NO_FILE = 5


class Absence(_Message, frozen=True):
    """What is known of a question that has no answer."""

    lack: Lack
    similar_name: str = ""
    failure: StatementFailure | None = None  # of the statement that should have defined it
    source: str = ""  # of that statement


class Rivals(_Message, frozen=True):
    """Several files give different answers to one question."""

    question: str
    chosen: str
    others: list[str]


class Rebinding(_Message, frozen=True):
    """A statement gives a new value to a built-in or an import that earlier answers use."""

    statement: Excerpt
    name: str
    questions: list[str]


class Loaded(_Message, frozen=True):
    """The response to `Load`."""

    absent: dict[str, Absence] = {}
    replaced: dict[str, int] = {}  # how many earlier definitions each question has
    failures: list[StatementFailure] = []
    reindented: list[Excerpt] = []
    rivals: list[Rivals] = []
    rebindings: list[Rebinding] = []
    needs_analysis: bool = False  # the shortcut was taken, and something is amiss
    answer_files: dict[str, str] = {}  # for each question with rules, the file whose answer counts


class Job(_Message, frozen=True):
    """One round of calls on one answer."""

    question: str
    calls: bytes | None  # None: its opening calls
    byte_budget: int  # for the replies together
    is_first: bool  # the answer's objects from earlier rounds are forgotten, and randomness is seeded
    may_call_back: bool = False  # the job is then one call, and alone in its message
    is_mid_call: bool = False  # an earlier call is waiting for a callback's outcome
    earlier: int = 0  # which replaced definition to call in place of the answer, counting back
    is_of_suite: bool = False


class Ask(_Message, frozen=True, tag=True):
    """Asks the child to perform these jobs, in order."""

    jobs: list[Job]


class Answered(_Message, frozen=True):
    """The response to `Ask`."""

    replies: list[bytes]  # one entry a job
    printed: list[str]


class Probe(_Message, frozen=True, tag=True):
    """Asks the child to try what it must not be able to do. The response lists what worked."""

    secrets: list[bytes]
    canary: bytes  # a file that it must not be able to write to


Request = Prepare | Load | Ask | Probe | Borrowed
