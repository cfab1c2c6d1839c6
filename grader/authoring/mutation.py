"""How well a question's cases tell wrong from right: mutants that get through, and cases on a knife-edge."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from grader.authoring import drawing
from grader.authoring.locking import Locker, shortest_first
from grader.authoring.mutants import Mutant, Mutator, roundings, slips
from grader.course.api import Check, Code, CourseError
from grader.course.lock import LockedQuestion
from grader.course.reference import Reference
from grader.inside.calls import Interrupted
from grader.inside.codec import Tree
from grader.judge import describe
from grader.judge.outcome import first_failure
from grader.judge.proxy import Case
from grader.judge.rounds import cpu_limit
from grader.model.settings import MB

SEARCH_CASES = 1000  # drawn for the longer search
SLOWDOWN, LEAST_SECONDS = 20, 0.25  # a mutant this much slower than the reference is taken to be stuck


class Trials:
    def __init__(self, reference: Reference, mutator: Mutator, question: Code, locked: LockedQuestion) -> None:
        self.question, self.locked, self.mutator = question, locked, mutator
        self.locker, self.support = Locker(reference, question), reference.support
        self.seed = f"{reference.assignment.settings.seed}/search"
        self.longer: dict[Check, tuple[list[Case], list[Tree]]] = {}
        self.drawn: dict[int, list[Case]] = {}
        began = time.process_time()
        self.seconds = question.seconds or reference.assignment.settings.limits.question_seconds
        self.failing_case(question.answer)
        self.seconds = max(SLOWDOWN * (time.process_time() - began), LEAST_SECONDS)
        self.count = 0

    def failing(
        self, answer: Any, check: Check, cases: list[Case], expected: list[Tree], seconds: float
    ) -> Case | None:
        try:
            with cpu_limit(seconds):
                failure = first_failure(self.question, self.locker.run(answer, check, cases), expected)
        except (Interrupted, MemoryError):
            return {}
        return failure.trial.case if failure else None

    def failing_case(self, answer: Any) -> Case | None:
        """One of the locked cases that this answer fails; an empty one if it got stuck."""
        for check in self.question.checks:
            scored = self.locked.checks[check.name].scored
            if (case := self.failing(answer, check, scored.inputs, scored.expected, self.seconds)) is not None:
                return case
        return None

    def survivors(self) -> Iterator[str]:
        for mutant in self.mutator.mutants(self.question, slips):
            self.count += 1
            if self.failing_case(mutant.answer) is None and (found := self.search(mutant)):
                check, case = found
                where = f"the check `{check.name}`" if check.inputs or check.function else "the question"
                yield (
                    f"{mutant.place}: `{self.question.name}` with `{mutant.after}` for `{mutant.before}` is wrong, "
                    f"but gets full marks. Add this to the pinned=[...] of {where}: {case_code(case)}"
                )

    def search(self, mutant: Mutant) -> tuple[Check, Case] | None:
        for check in self.question.checks:
            if inputs := check.inputs or self.question.inputs:
                if id(inputs) not in self.drawn:
                    strategy = drawing.strategy_of(inputs, self.support)
                    self.drawn[id(inputs)] = shortest_first(drawing.draw(strategy, SEARCH_CASES, self.seed, 1))
                if check not in self.longer:
                    self.longer[check] = self.drawn[id(inputs)], self.locker.expected(check, self.drawn[id(inputs)])
                if case := self.failing(mutant.answer, check, *self.longer[check], self.seconds * 20):
                    return check, case
        return None

    def knife_edges(self) -> Iterator[str]:
        seen = set()
        for mutant in self.mutator.mutants(self.question, roundings):
            if (case := self.failing_case(mutant.answer)) and (text := case_code(case)) not in seen:
                seen.add(text)
                yield (
                    f"{mutant.place}: on {text}, `{self.question.name}` depends on how `{mutant.before}` is rounded, "
                    "so a right answer could fail. Keep such cases out with .filter(...)."
                )


@contextmanager
def _memory_limit(megabytes: float) -> Iterator[None]:
    """A mutant that doubles a string for ever would fill the machine before its time is up."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + int(megabytes * MB)
    resource.setrlimit(resource.RLIMIT_AS, (cap if before[0] < 0 else min(cap, before[0]), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def case_code(case: Case) -> str:
    return "{" + ", ".join(f'"{name}": {describe.code(tree)}' for name, tree in case.items()) + "}"


def mutation_findings(reference: Reference, locks: dict[str, LockedQuestion]) -> tuple[list[str], list[str], int]:
    """Problems, warnings, and how many mutants were tried."""
    mutator, problems, warnings, count = Mutator(reference), list[str](), list[str](), 0
    for question in reference.questions:
        if isinstance(question, Code):
            trials = Trials(reference, mutator, question, locks[question.name])
            try:
                with _memory_limit(reference.assignment.settings.limits.memory_mb):
                    problems += trials.survivors()
            except CourseError as error:  # the longer search found a case that the reference itself fails
                problems.append(str(error))
            warnings += trials.knife_edges()
            count += trials.count
    return problems, warnings, count
