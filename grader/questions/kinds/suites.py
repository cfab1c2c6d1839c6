"""A question that is graded by ordinary unittest, pytest or doctest files."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from grader.cases.lock import LockedQuestion
from grader.checks.suite import Mistake, require, require_seconds
from grader.course.modules import CourseError, CourseModules, calling_place
from grader.model.public import CellSeed, PublicQuestion, SuiteTarget
from grader.model.settings import Limits
from grader.questions.base import PUBLIC_PLACE, Question, QuestionJudge
from grader.questions.confined_solution import confined_solution
from grader.questions.options import checked_options, checked_points
from grader.questions.reference import Reference, declare
from grader.questions.suite_judge import SuiteJudge
from grader.sandbox.limits import LimitWatcher
from grader.suites.locking import LockedSuite, lock_suite
from grader.suites.messages import Start, Suite
from grader.suites.reading import find_file, public_tests

if TYPE_CHECKING:
    from grader.cases.locking import LockContext


def suite(
    *files: str,
    points: float | None = None,
    all_or_nothing: bool = False,
    variables: bool = False,
    after: str | None = None,
    seconds: float | None = None,
    seed: int | None = None,
    seed_variable: str = "",
    **options: Any,
) -> Any:
    """Makes a question that is graded by files of tests, which run unchanged in the judge. Each test is one check.

    Args:
        *files: Paths such as "tests/test_x.py". One under reference/ is hidden, and one under exercises/ is public.
        points: What the question is worth. By default each test is worth its `@weight`, or else 1.
        all_or_nothing: Whether the points need every test to pass.
        variables: Whether the names that a file does not define are the student's top-level variables.
        after: The nbgrader `grade_id` or otter question at whose place in a notebook the tests run.
        seconds: A time limit in place of the course's, for each call and for all of them together.
        seed: What `random` and `numpy.random` are seeded with before each cell and each test. It needs `after`.
        seed_variable: The name of a variable that is set to the seed before each cell, in place of that.
        **options: Those that every kind of question takes, such as `extra_credit=True`.

    Raises:
        CourseError: If an argument is wrong.

    Example:
        deposits = suite("tests/test_account.py", points=4)
    """
    require(files and all(isinstance(name, str) for name in files), 'Name its files: suite("tests/test_x.py")')
    require(after is None or isinstance(after, str), 'Write after= as the id of a cell, such as after="q1".')
    require_seconds(seconds)
    require(seed is None or (type(seed) is int and 0 <= seed < 2**32 and after), 'Write seed=42, beside after="q1".')
    is_named = isinstance(seed_variable, str) and seed_variable.isidentifier() and seed is not None
    require(is_named or not seed_variable, 'Write seed_variable="rng_seed", beside seed=42.')
    require(not {"forbid", "require"} & options.keys(), "A suite takes no rules. Give them to a `question`.")
    question = SuiteQuestion(
        points=0 if points is None else checked_points(points),
        place=calling_place(),
        options=checked_options(options),
        suite=Suite(list(files), "", [], [], [], bool(variables)),
        has_own_points=points is not None,
        all_or_nothing=bool(all_or_nothing),
        after=after or "",
        own_seconds=seconds,
        seed=None if seed is None else CellSeed(seed, seed_variable or ""),
    )
    return declare(question)


@dataclass(eq=False, kw_only=True)
class SuiteQuestion(Question):
    kind = "suites"

    suite: Suite
    has_own_points: bool = True
    all_or_nothing: bool = False
    after: str = ""
    own_seconds: float | None = None
    seed: CellSeed | None = None
    reference: Reference | None = field(default=None, repr=False)  # None in the students' checker
    libraries: tuple[str, ...] = ()

    def join(self, reference: Reference) -> None:
        self.reference, self.libraries = reference, reference.assignment.settings.libraries
        self.suite, self.target = self.read(self.suite.files, self.suite.variables, self.after)

    def read(self, files: list[str], variables: bool, after: str) -> tuple[Suite, SuiteTarget]:
        assert self.reference
        found, names = self.reference.suite_reader.read(self.exercise, files, variables)
        target = SuiteTarget(self.exercise, names, after, self.seed if after else None)
        return replace(found, seed=target.test_seed), target

    def start(self, modules: CourseModules, limits: Limits) -> Start:
        secret = str(self.reference.assignment.secret) if self.reference else ""
        call, question = (max(each, self.seconds or 0) for each in (limits.call_seconds, limits.question_seconds))
        limits = replace(limits, call_seconds=call, question_seconds=question)
        return Start(self.suite, str(modules.public), secret, self.libraries, limits)

    @property
    def is_of_given_data(self) -> bool:
        return self.suite.is_of_given_data

    @property
    def seconds(self) -> float | None:
        return self.own_seconds

    def lock(self, context: "LockContext", earlier: LockedQuestion | None) -> LockedQuestion:
        assert self.reference
        limits, solution = context.settings.limits, context.opened.get(partial(confined_solution, self.reference))
        watcher = LimitWatcher(limits, {self.name: self.seconds} if self.seconds else {})
        try:
            with solution.session(watcher) as session:
                locked = lock_suite(self.name, self.start(context.modules, limits), session)
            require(not self.points or any(test.weight for test in locked.tests), "every test has the weight 0.")
        except CourseError as error:
            return LockedQuestion(broken=f"{self.place}: `{self.name}`: {error}")
        return LockedQuestion(suite=msgspec.msgpack.encode(locked))

    def make_judge(self, locked: LockedQuestion | None, modules: CourseModules, limits: Limits) -> QuestionJudge:
        known = msgspec.msgpack.decode(locked.suite, type=LockedSuite) if locked and locked.suite else None
        if not self.has_own_points:  # which only running the tests can tell
            self.points = round(sum(test.weight for test in known.tests), 6) if known else 1
        judge = SuiteJudge(self, known, modules, limits)
        judge.broken = locked.broken if locked else ""
        return judge

    def public_details(self, stubs: list[ast.stmt], path: Path, modules: CourseModules) -> bytes:
        assert self.reference
        assignment = self.reference.assignment
        files = [name for name in self.suite.files if (assignment.public / name).is_file()]
        return self.encoded(self.read(files, self.suite.variables, self.after)[0])

    def encoded(self, public: Suite) -> bytes:
        return msgspec.msgpack.encode((public, self.seconds, self.libraries))

    def further_public(self) -> Iterator[PublicQuestion]:
        """Yields a question for each public file of tests that no suite names, if this is the first suite."""
        assert self.reference
        assignment, questions = self.reference.assignment, self.reference.questions
        suites = [each for each in questions if isinstance(each, SuiteQuestion)]
        named, taken = {name for each in suites for name in each.suite.files}, {each.name for each in questions}
        for file in (file for file in public_tests(assignment) if self is suites[0] and file not in named):
            text = find_file(assignment, file).read_text("utf-8", "replace")
            like = next((each for each in suites if each.exercise.rpartition("/")[2] in text), self)
            public, target = like.read([file], like.suite.variables, "")
            name = Path(file).stem + "_public" * (Path(file).stem in taken)
            yield PublicQuestion(name, like.exercise, self.kind, False, like.encoded(public), target=target)

    @classmethod
    def from_public(cls, public: PublicQuestion, modules: CourseModules) -> Question:
        found, seconds, libraries = msgspec.msgpack.decode(
            public.details, type=tuple[Suite, float | None, tuple[str, ...]]
        )
        return cls(
            points=1,
            place=PUBLIC_PLACE,
            name=public.name,
            exercise=public.exercise,
            suite=found,
            target=public.target,
            own_seconds=seconds,
            libraries=libraries,
        )

    @property
    def mistakes(self) -> Sequence[Mistake]:
        return ()

    @property
    def stub_form(self) -> str:
        return f"{self.exercise}.py"

    def stub_problems(self, stub: ast.stmt) -> Iterator[str]:
        yield f"line {stub.lineno}: `{self.name}` is also the name of a suite. Rename the suite."
