"""Holds what grading any number of submissions needs, and gives the one function that grades them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cases.lock import current_lock
from grader.course.layout import PACKAGE, Assignment, digest
from grader.model.result import Digests, Result
from grader.sandbox.interface import Sandbox
from grader.sandbox.opening import Mode, open_sandbox
from grader.sandbox.readable_paths import course_secrets
from grader.wire.messages import Setup

if TYPE_CHECKING:
    from grader.judge.plan import GradingPlan
    from grader.questions.reference import Reference
    from grader.submission.entry import Entry
    from grader.submission.files import Gathered

# The packages whose code decides a result.
_ENGINE = (
    "cases",
    "checks",
    "course",
    "guest",
    "judge",
    "model",
    "questions",
    "sandbox",
    "submission",
    "suites",
    "wire",
)


@cache
def engine_digest() -> str:
    """Returns a digest of the code that decides a result. It is the same on every machine and Python."""
    paths = (path for name in _ENGINE for path in sorted((PACKAGE / name).rglob("*.py"), key=Path.as_posix))
    return digest([path.read_bytes().replace(b"\r\n", b"\n") for path in paths])


@dataclass(frozen=True)
class GradingTask:
    """An assignment, and how to grade it. The course is loaded on first need, and only once."""

    assignment: Assignment
    other_secrets: tuple[Path, ...]  # what student code must not read, beside the course
    sandbox: Mode
    hides_scored_cases: bool = False
    jobs: int | None = None  # for bringing the lock up to date

    @property
    def secrets(self) -> list[Path]:
        return [*course_secrets(self.assignment.root), *self.other_secrets]

    @cached_property
    def reference(self) -> "Reference":
        from grader.questions.reference import load_reference

        return load_reference(self.assignment, self.jobs)

    @cached_property
    def plan(self) -> "GradingPlan":
        from grader.judge.plan import hidden_plan

        return hidden_plan(self.reference, self.hides_scored_cases)

    @cached_property
    def digests(self) -> Digests:
        """Returns the digests of the course and the grader. With a current lock, this loads nothing of the course."""
        if "plan" not in vars(self) and not current_lock(self.assignment):
            self.plan  # noqa: B018  Making it brings the lock up to date.
        return Digests("", self.assignment.digest(), engine_digest())

    @contextmanager
    def grading(self) -> Iterator[Callable[["Entry | Gathered"], Result]]:
        """Gives the function that grades one submission, in a sandbox that stays open until the block ends."""
        limits = self.assignment.settings.limits
        with ExitStack() as opened:

            def sandbox_for(setup: Callable[[], Setup], mode: Mode = self.sandbox) -> Sandbox:
                return opened.enter_context(open_sandbox(mode, self.secrets, limits, setup))

            sandbox = sandbox_for(lambda: self.plan.setup)
            from grader.judge.grade import grade_work
            from grader.judge.lender import Lender

            as_confined: Mode = "required" if sandbox.protections else "off"
            lender = Lender(self.reference, self.plan.setup, lambda setup: sandbox_for(lambda: setup, as_confined))
            plan = replace(self.plan, lender=lender)

            def grade(work: "Entry | Gathered") -> Result:
                result = grade_work(plan, sandbox, work, self.digests)
                deserves_second_try = result.fault and not result.questions  # as when it was killed from outside
                return grade_work(plan, sandbox, work, self.digests) if deserves_second_try else result

            yield grade
