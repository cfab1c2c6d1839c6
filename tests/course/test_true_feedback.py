"""Over every wrong answer that the tests know, a shown call gives the shown "Got", and the reference the "Expected"."""

import ast
import math
from contextlib import suppress
from itertools import zip_longest
from types import GeneratorType

import msgspec
import numpy as np
import pandas as pd
import pytest
from answers import compose, learning, pac
from harness import ROOT, grade_folder, write
from IPython.core.inputtransformer2 import TransformerManager

from grader.checks.dialogue import hold_here
from grader.course.layout import open_course
from grader.judge.plan import hidden_plan
from grader.model.result import Result
from grader.questions.reference import load_reference

CANNOT_BE_PASTED = ("<the check's", "too large to show>")
ASSIGNMENTS = {
    "pac": (ROOT, pac.WRONG),
    "learning": (ROOT, learning.WRONG),
    "basics": (ROOT / "tests/courses/intro", {}),
}


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def assignment(request):
    return open_course(ASSIGNMENTS[request.param][0]).assignment(request.param)


@pytest.fixture(scope="module")
def judges(assignment):
    """The judges of the questions that are called, by name."""
    plan = hidden_plan(load_reference(assignment))
    return {judge.question.name: judge for judge in plan.judges if judge.question.check_suite}


def plain(value):
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    return [plain(item) for item in value] if isinstance(value, list | tuple | range | GeneratorType) else value


def same(one, other):
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    if isinstance(one, float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-15) or (math.isnan(one) and math.isnan(other))
    return one == other


def outcome(code, scope):
    """Runs some code, and returns what its last line gives or raises."""
    *before, last = ast.parse(code).body
    for statement in before:
        with suppress(Exception):  # a check may ask for an exception, and go on
            exec(ast.unparse(statement), scope)
    try:
        return plain(eval(ast.unparse(last), scope))
    except Exception as error:
        return error


def gives(code, name, answer, shown):
    scope = {name: answer, "np": np, "pd": pd}
    value = outcome(code, scope)
    if isinstance(value, Exception):
        return shown in (f"{type(value).__name__}: {value}".rstrip(": "), type(value).__name__)
    if shown.endswith(" object>"):
        return shown == f"<{type(value).__name__} object>"
    return same(value, plain(eval(shown, scope)))


def lies_in(question, judge, answer):
    """Yields, for each value that a question's feedback shows, whether it is false, and where it stands."""
    judge.modules.activate()
    for check in question.checks:
        example = check.counterexample
        if example and example.code and not any(words in example.code for words in CANNOT_BE_PASTED):
            got = "" if check.name.endswith("follows_rng") else example.got  # such an answer never repeats itself
            for shown, source in ((got, answer), (example.expected, judge.question.check_suite.reference)):
                if shown:
                    yield not gives(example.code, question.name, source, shown), (check.name, example.code, shown)


def definitions(result):
    """Runs a submission's definitions, as they were graded."""
    scope = {}
    for text in result.attempts[-1].text.values():
        with suppress(SyntaxError):
            for statement in ast.parse(TransformerManager().transform_cell(text)).body:
                if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                    with suppress(ImportError):
                        exec(ast.unparse(statement), scope)
    return scope


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_wrong_answers_and_the_samples(assignment, judges, tmp_path):
    course, wrong = ASSIGNMENTS[assignment.name]
    mixtures = {f"wrong-{n}.py": compose(filter(None, some)) for n, some in enumerate(zip_longest(*wrong.values()))}
    samples = (path for path in assignment.samples.rglob("*") if path.is_file() and "endless" not in path.name)
    files = {str(path.relative_to(assignment.samples)): path.read_bytes() for path in samples}
    graded = grade_folder(
        write(tmp_path / "class", files | mixtures), tmp_path / "out", course, "--assignment", assignment.name
    )
    found = []
    for stored in graded.values():
        result = msgspec.convert(stored, Result)
        failed = [each for each in result.questions if each.name in judges and not each.has_full_marks]
        scope = definitions(result) if failed else {}
        for question in failed:
            found += lies_in(question, judges[question.name], scope.get(question.name))
            assert question.excerpts or not question.is_answered, (result.student, question.name)
    assert len(found) > sum(len(wrong.get(name, ())) for name in judges)
    assert [where for is_false, where in found if is_false] == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_known_mistakes(judges):
    found, count = [], 0
    for judge in judges.values():
        for mistake in judge.question.mistakes:
            verdict = hold_here(judge.score(), mistake.answer, judge.modules, judge.byte_budget)
            explained = hold_here(judge.explain(verdict, False), mistake.answer, judge.modules, judge.byte_budget)
            found += [*lies_in(verdict.result, judge, mistake.answer), *lies_in(explained, judge, mistake.answer)]
            count += 1
    assert len(found) > count
    assert [where for is_false, where in found if is_false] == []
