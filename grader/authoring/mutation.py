"""Tests how well cases tell wrong from right: it finds mutants that pass, and cases that depend on rounding."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from grader.authoring.boundaries import BoundarySearch
from grader.authoring.memory import Found
from grader.authoring.mutants import Mutant, Mutator, roundings, slips
from grader.cases import drawing
from grader.cases.case import case_literal, shortest_first
from grader.cases.runner import BrokenQuestion, LocalRunner, quietly
from grader.checks.cpu import cpu_limit
from grader.checks.dialogue import hold_here
from grader.checks.failures import all_failures
from grader.checks.suite import Case, Check, Inputs
from grader.guest.calls import Interrupted
from grader.model.result import QuestionResult
from grader.model.settings import MB
from grader.questions.base import QuestionJudge
from grader.questions.reference import Reference
from grader.wire.calls import Reply
from grader.wire.tree import byte_size

SEARCH_CASES = 1000  # drawn for the longer search
SEARCH_BYTES = 2**25  # which they may take, as may their results
BOUNDARY_SECONDS = 3  # for finding more, at the boundaries of comparisons
QUICK_SECONDS = 0.002  # a case; a reference that takes longer, such as a simulation, is spared that search
CORNER_CASES, CORNER_SHARE = 3, 0.05  # an answer that fails no more than this has slipped only at a corner
SLOWDOWN, LEAST_SECONDS = 20, 0.25  # a mutant this much slower than the reference is taken to be stuck


class MutationTest:
    """Tries the mutants of one question's reference on its locked cases."""

    def __init__(self, judge: QuestionJudge, runner: LocalRunner, reference: Reference, mutator: Mutator) -> None:
        self.judge, self.question, self.reference = judge, judge.question, reference
        locked = reference.lock.questions[judge.question.name]
        # A case that the latest answer failed, if it failed only a few of the first check's.
        self.rare_failure: Case | None = None
        self.corner_warnings: list[str] = []
        self.runner, self.mutator = runner, mutator
        self.suite = suite = runner.suite
        scored = {check: locked.checks[check.name].scored for check in suite.checks}
        self.scored = {check: (cases.inputs, cases.replies()) for check, cases in scored.items()}
        self.longer: dict[Check, tuple[list[Case], list[Reply]]] = {}
        self.drawn: dict[int, list[Case]] = {}
        began = time.process_time()
        self.seconds = runner.seconds
        self.failing_case(suite.reference)
        spent = time.process_time() - began
        self.seconds = max(SLOWDOWN * spent, LEAST_SECONDS)
        self.is_quick = spent < QUICK_SECONDS * judge.case_count
        self.count = 0

    def failing(
        self, answer: Any, check: Check, cases: list[Case], expected: list[Reply], seconds: float
    ) -> Case | None:
        """Returns the first of these cases that an answer fails, or an empty one if it got stuck."""
        try:
            with cpu_limit(seconds):
                found = all_failures(self.suite, self.runner.each_trial(answer, check, cases, expected), expected)
                failed = [failure.trial.case for failure in islice(found, CORNER_CASES + 1)]
        except (Interrupted, MemoryError):
            return {}
        is_rare = 0 < len(failed) <= min(CORNER_CASES, CORNER_SHARE * len(cases))
        self.rare_failure = failed[0] if is_rare and check is self.suite.checks[0] else None
        return failed[0] if failed else None

    def failing_case(self, answer: Any) -> Case | None:
        """Returns one of the locked cases that an answer fails, or an empty one if it got stuck."""
        for check in self.suite.checks:
            if (case := self.failing(answer, check, *self.scored[check], self.seconds)) is not None:
                return case
        return None

    def is_caught(self, answer: Any, description: str) -> bool:
        """Says whether an answer fails a locked case. It warns of the first that one corner case leaves with 0.

        There is no warning without a `description`, which a changed number, such as 49 for 50, is not given.
        """
        self.rare_failure = None
        is_caught, question = self.failing_case(answer) is not None, self.question
        if (case := self.rare_failure) and description and question.points and not self.corner_warnings:
            with suppress(Interrupted), cpu_limit(self.seconds):
                if not result_here(self.judge, answer).score:
                    self.corner_warnings.append(
                        f"{question.place}: one corner case costs all of `{question.name}`: {description} scores 0, "
                        f"and is right on nearly every case. Give it a check of its own: "
                        f'{question.name}.corner("Title.", {case_literal(case)}); '
                        f"or give a known mistake credit=0.7."
                    )
        return is_caught

    def survivors(self) -> Iterator[str]:
        """Yields a problem for each mutant that gets full marks although it is wrong."""
        for mistake in self.suite.mistakes:
            self.is_caught(mistake.answer, f"the mistake `{mistake.name}`")
        for mutant in self.mutator.mutants(self.question, slips):
            self.count += 1
            is_caught = self.is_caught(
                mutant.answer, "" if mutant.before.isdigit() else f"`{mutant.after}` for `{mutant.before}`"
            )
            if not is_caught and (found := self.search(mutant)):
                check, case = found
                where = f"the check `{check.name}`" if check.inputs or check.function else "the question"
                yield (
                    f"{mutant.place}: `{self.question.name}` with `{mutant.after}` for `{mutant.before}` is wrong, "
                    f"but gets full marks. Add this to the pinned=[...] of {where}: {case_literal(case)}"
                )

    def search(self, mutant: Mutant) -> tuple[Check, Case] | None:
        """Looks among many further cases for one that shows a mutant wrong."""
        for check in self.suite.checks:
            if inputs := check.inputs or self.suite.inputs:
                if id(inputs) not in self.drawn:
                    self.drawn[id(inputs)] = self.further_cases(inputs, check)
                if check not in self.longer:
                    self.longer[check] = self.drawn[id(inputs)], self.runner.expected(check, self.drawn[id(inputs)])
                if case := self.failing(mutant.answer, check, *self.longer[check], self.seconds * 20):
                    return check, case
        return None

    def further_cases(self, inputs: Inputs, check: Check) -> list[Case]:
        """Draws the cases of the longer search, which are fewer if they or their results are large."""
        strategy = drawing.strategy_of(inputs, self.runner.modules.support_names)
        sizes = list(map(byte_size, self.scored[check][1])) or [1]
        count = min(SEARCH_CASES, SEARCH_BYTES * len(sizes) // sum(sizes) + 1)
        with drawing.favouring(self.reference.source_graph.code_of([self.suite.place, inputs.place, inputs.origin])):
            seed = f"{self.reference.assignment.settings.seed}/search"
            cases = drawing.draw_within(strategy, count, seed, SEARCH_BYTES)
            if self.is_quick and count == SEARCH_CASES:
                search = BoundarySearch(self.question, check, self.runner, self.mutator)
                with suppress(Interrupted), cpu_limit(BOUNDARY_SECONDS):
                    cases.extend(search.cases(strategy, list(cases), seed))
        return shortest_first(cases)

    def rounding_warnings(self) -> Iterator[str]:
        """Yields a warning for each case whose result depends on rounding."""
        seen = set()
        for mutant in self.mutator.mutants(self.question, roundings):
            if (case := self.failing_case(mutant.answer)) and (text := case_literal(case)) not in seen:
                seen.add(text)
                yield (
                    f"{mutant.place}: on {text}, `{self.question.name}` depends on how `{mutant.before}` is rounded, "
                    "so a right answer could fail. Keep such cases out with .filter(...)."
                )


def result_here(judge: QuestionJudge, answer: Any) -> QuestionResult:
    """Scores the course's own code, such as a known mistake, in this process."""
    suite = judge.question.check_suite
    others = {name: each for check in (suite.checks if suite else ()) for name, each in check.uses.items()}
    with quietly():
        return hold_here(judge.score(), answer, judge.modules, judge.byte_budget, answers=others.copy).result


@contextmanager
def _memory_limit(megabytes: float) -> Iterator[None]:
    """Caps this process's memory: a mutant that doubles a string for ever would fill the machine in no time."""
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


def mutation_findings(reference: Reference, mutator: Mutator, judge: QuestionJudge) -> Found:
    """Tries the mutants of one question."""
    limits, suite = reference.assignment.settings.limits, judge.question.check_suite
    if not suite:
        return Found()
    test, problems = MutationTest(judge, LocalRunner(suite, reference.modules, limits), reference, mutator), list[str]()
    try:
        with _memory_limit(limits.memory_mb):
            problems += test.survivors()
    except BrokenQuestion as error:  # the longer search found a case that the reference itself fails
        problems.append(str(error))
    return Found(problems, [*test.corner_warnings, *test.rounding_warnings()], mutants=test.count)
