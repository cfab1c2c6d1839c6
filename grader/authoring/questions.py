"""Audits questions one by one, outside the sandbox, so that the work can be shared out and remembered."""

import gc
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from grader.authoring.memory import Found
from grader.authoring.mutants import Mutator
from grader.authoring.mutation import mutation_findings, result_here
from grader.cases.workers import for_each
from grader.checks.suite import Mistake
from grader.course.layout import Assignment
from grader.model.result import QuestionResult
from grader.model.text import points
from grader.questions.base import QuestionJudge
from grader.runs.task import GradingTask


class QuestionAuditor:
    """Has a method for each step of one question's audit."""

    def __init__(self, task: GradingTask) -> None:
        self.task, self.judges = task, {judge.question.name: judge for judge in task.plan.judges}

    @classmethod
    def loaded(cls, assignment: Assignment) -> "QuestionAuditor":
        return cls(GradingTask(assignment, (), "preferred"))

    def each(self, step: Callable[["QuestionAuditor", str], Found], names: list[str]) -> dict[str, Found]:
        """Runs one step on some questions."""
        return for_each(step, self, partial(QuestionAuditor.loaded, self.task.assignment), names, self.task.jobs)

    def checks(self, name: str) -> Found:
        """Looks at a question's checks and cases, and scores its known mistakes."""
        judge = self.judges[name]
        results = {mistake: result_here(judge, mistake.answer) for mistake in judge.question.mistakes}
        scores = ", ".join(f"{mistake.name} {points(result.score)}" for mistake, result in results.items())
        line = f"{name}, out of {points(judge.question.points)}: {scores}"
        return Found([*judge.audit(), *_mistake_problems(judge, results)], scores=[line] * bool(results))

    def mutants(self, name: str) -> Found:
        return mutation_findings(self.task.reference, self.mutator, self.judges[name])

    @cached_property
    def mutator(self) -> Mutator:
        mutator = Mutator(self.task.reference)
        gc.freeze()  # a full collection would be charged to whichever mutant was running
        return mutator


def _mistake_problems(judge: QuestionJudge, results: dict[Mistake, QuestionResult]) -> Iterator[str]:
    """Yields each known mistake that gets full marks, or not its own hint."""
    question = judge.question
    for mistake, result in results.items():
        named = [check.mistake for check in result.checks if check.mistake]
        start = f"{question.place}: the mistake `{mistake.name}` of `{question.name}`"
        if result.has_full_marks:
            yield f"{start} gets full marks. {judge.uncaught_mistake_advice}"
        elif mistake.name not in named:
            instead = f"the hint of `{named[0]}`" if named else "no hint"
            yield f"{start} gets {instead}. Add a pinned case that tells them apart, or drop one."
