"""`pytest reference/`: each check runs on the reference under live Hypothesis, with its shrinker and debugger."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from grader.authoring import drawing
from grader.authoring.locking import Locker
from grader.course.api import Check, Code
from grader.course.layout import open_course
from grader.course.reference import Reference, load_reference
from grader.model.errors import UsageError


@lru_cache(maxsize=1)  # one assignment's modules are importable at a time
def _reference(folder: Path) -> Reference:
    return load_reference(open_course(folder.parents[1]).assignment(folder.name))


class ReferenceFile(pytest.Module):
    def _getobj(self) -> Any:
        return _reference(self.path.parent).secret[self.path.stem]

    def collect(self) -> Iterator[pytest.Item]:
        try:
            questions = _reference(self.path.parent).questions
        except UsageError as error:
            raise self.CollectError(str(error)) from None
        for question in questions:
            if isinstance(question, Code) and question.exercise == self.path.stem:
                for check in question.checks:
                    test = _test(self.path.parent, question.name, check.name)
                    yield pytest.Function.from_parent(self, name=f"{question.name}.{check.name}", callobj=test)


def _test(folder: Path, question_name: str, check_name: str) -> Any:
    def test() -> None:
        reference = _reference(folder)
        question = next(q for q in reference.questions if q.name == question_name)
        assert isinstance(question, Code)
        _run(reference, question, next(check for check in question.checks if check.name == check_name))

    return test


def _run(reference: Reference, question: Code, check: Check) -> None:
    locker = Locker(reference, question)

    def holds(inputs: dict[str, Any]) -> None:
        (trial,) = locker.run(question.answer, check, [drawing.case_of(inputs, reference.support)])
        if trial.error and "reply" not in vars(trial.error):
            raise trial.error
        if problem := locker.problem(trial):
            if check.function:  # once more without the wire between them, so that the debugger stops in the reference
                check.function(question.answer, **inputs)
            else:
                question.answer(**inputs)
            raise AssertionError(problem)

    for pinned in question.pinned_for(check):
        holds(pinned)
    if source := check.inputs or question.inputs:
        relaxed = hypothesis.settings(deadline=None, suppress_health_check=list(hypothesis.HealthCheck))
        relaxed(hypothesis.given(drawing.values_of(source))(holds))()
    elif not (question.pinned or check.pinned):
        holds({})
