"""Runs `pytest reference/`: each check on the reference, under live Hypothesis with its shrinker and debugger."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import hypothesis
import pytest

from grader.cases import drawing
from grader.cases.case import case_of
from grader.cases.runner import LocalRunner
from grader.checks.exceptions import students_exception
from grader.checks.observation import Observation
from grader.checks.suite import Check
from grader.course.layout import SETTINGS, open_course
from grader.model.errors import UsageError
from grader.model.packages import module_name
from grader.questions.reference import Reference, load_reference


@cache
def _reference(folder: Path) -> Reference:
    return load_reference(open_course(folder.parents[1]).assignment(folder.name))


class ReferenceFile(pytest.Module):
    """Collects one test for each check in a reference file."""

    def _getobj(self) -> Any:
        return _reference(self.folder).secret_modules[module_name(self.exercise)]

    @property
    def folder(self) -> Path:
        """Returns its assignment's folder."""
        return next(folder for folder in self.path.parents if (folder.parent / SETTINGS.name).is_file())

    @property
    def exercise(self) -> str:
        return self.path.relative_to(self.folder).as_posix().removesuffix(".py")

    def collect(self) -> Iterator[pytest.Item]:
        try:
            reference = _reference(self.folder)
        except UsageError as error:
            raise self.CollectError(str(error)) from None
        for question in reference.questions:
            if question.exercise == self.exercise and (suite := question.check_suite):
                runner = LocalRunner(suite, reference.modules, reference.assignment.settings.limits)
                for check in suite.checks:
                    name = f"{question.name}.{check.name}"
                    yield pytest.Function.from_parent(self, name=name, callobj=_test(runner, check))


def _test(runner: LocalRunner, check: Check) -> Callable[[], None]:
    suite = runner.suite

    def holds(inputs: dict[str, Any]) -> None:
        (trial,) = runner.run(suite.reference, check, [case_of(inputs, runner.modules.support_names)])
        if trial.error and not students_exception(trial.error):
            raise trial.error
        if problem := runner.problem(trial):
            # Call it directly if the check allows that, so that the debugger stops in the reference.
            if suite.observation == Observation() and not check.uses:
                if check.function:
                    check.function(suite.reference, **inputs)
                else:
                    suite.reference(**inputs)
            raise AssertionError(problem)

    def test() -> None:
        runner.modules.activate()
        for pinned in suite.pinned_for(check):
            holds(pinned)
        if source := check.inputs or suite.inputs:
            relaxed = hypothesis.settings(deadline=None, suppress_health_check=list(hypothesis.HealthCheck))
            relaxed(hypothesis.given(drawing.values_of(source))(holds))()
        elif not (suite.pinned or check.pinned):
            holds({})

    return test
