"""Defines the public half of an assignment: all that a checker needs, and the whole of what a handout is made from."""

from msgspec import Struct

from grader.model.errors import UsageError
from grader.model.rules import Rule
from grader.model.settings import Settings


class SuiteTarget(Struct, frozen=True):
    """What a test suite needs of a submission."""

    exercise: str
    names: dict[str, list[str]]  # that its tests use, by exercise
    after: str = ""  # the notebook's cell at which they run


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
