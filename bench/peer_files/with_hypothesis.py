"""pytest with live Hypothesis: the course's own strategies and properties, on as many examples as the lock holds."""

import runpy
from functools import cache

import hypothesis
import numpy as np
import pytest
import stored
from hypothesis import strategies as st

from grader.course.layout import bundled_root, open_course
from grader.questions.reference import load_reference

load = cache(runpy.run_path)
QUESTIONS = {
    question.name: question for question in load_reference(open_course(bundled_root()).assignment("pac")).questions
}


@pytest.mark.parametrize("name", stored.CHECKS)
def test_check(name):
    exercise, question_name, _, _ = stored.CHECKS[name]
    scope, suite = load(f"{exercise}.py"), QUESTIONS[question_name].check_suite
    if suite is None or "__corner_" in name:  # corner cases are not drawn
        return stored.run(name, scope)
    check, answer = next(c for c in suite.checks if name == f"{question_name}__{c.name}"), scope[question_name]
    inputs = check.inputs or suite.inputs

    @hypothesis.settings(
        max_examples=check.count or inputs.count,
        database=None,
        deadline=None,
        derandomize=True,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.fixed_dictionaries(inputs.strategy) if isinstance(inputs.strategy, dict) else inputs.strategy)
    def holds(case):
        if check.function:
            check.function(lambda *args: np.asarray(answer(*args)).tolist(), **case)
        else:
            assert stored.same(answer(**case), suite.reference(**case))

    holds()
