"""Defines the public half of an assignment: all that a checker needs, and the whole of what a handout is made from."""

from msgspec import Struct
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.model.rules import Rule
from grader.model.settings import Settings

# A line with only this string starts a cell of a reference. A comment could not, as a reference's are not kept.
CELL_MARK = "# %%"


class CellSeed(Struct, frozen=True):
    """The seed that each cell of a notebook starts with when it is graded."""

    value: int
    variable: str = ""  # if given, this variable is set to the value, and the generators are left alone


class SuiteTarget(Struct, frozen=True):
    """What a test suite needs of a submission."""

    exercise: str
    names: dict[str, list[str]]  # that its tests use, by exercise
    after: str = ""  # the notebook's cell at which they run
    seed: CellSeed | None = None

    @property
    def test_seed(self) -> int:
        """Returns the seed that the generators have at the start of each test."""
        return self.seed.value if self.seed and not self.seed.variable else 0

    def for_students(self) -> "SuiteTarget":
        """Leaves out a variable's seed, which is secret: the handout gives that variable a value of its own."""
        return replace(self, seed=None) if self.seed and self.seed.variable else self


class PublicQuestion(Struct, frozen=True):
    """What students may know of one question."""

    name: str
    exercise: str
    kind: str
    is_variable: bool
    details: bytes  # in a form of its kind's choosing
    is_script: bool = False
    is_tests: bool = False
    target: SuiteTarget | None = None


class PublicAssignment(Struct, frozen=True):
    settings: Settings  # without the seed
    assignment: str
    questions: tuple[PublicQuestion, ...]
    stubs: dict[str, str]
    support: dict[str, bytes]
    checks: bytes  # the source of public_checks.py
    rules: dict[str, tuple[Rule, ...]] = {}  # of the questions that have some

    def exercise_by_question(self) -> dict[str, str]:
        return {question.name: question.exercise for question in self.questions}

    def select(self, names: tuple[str, ...]) -> tuple[PublicQuestion, ...]:
        """Returns the questions with these names or in these exercises; or all, if there is no name."""
        known = [name for question in self.questions for name in (question.name, question.exercise)]
        for name in names:
            if name not in known:
                import difflib

                near = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(name, known, 1))
                raise UsageError(f"There is no file, exercise or question named {name}.{near}")
        return tuple(each for each in self.questions if not names or each.name in names or each.exercise in names)
