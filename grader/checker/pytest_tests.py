"""Runs the public checks as pytest tests. The handout's test_answers.py imports these."""

from pathlib import Path

import pytest

from grader.checker.check import check_work, own_work
from grader.checker.handout import PUBLIC_FILE, read_public
from grader.model.feedback import question_text
from grader.model.result import Result

__all__ = ["checked", "pytest_generate_tests", "test_answer"]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    public = read_public(Path(metafunc.module.__file__).with_name(PUBLIC_FILE))
    metafunc.parametrize("name", [question.name for question in public.questions])


@pytest.fixture(scope="module")
def checked(request: pytest.FixtureRequest) -> Result:
    public = read_public(request.path.with_name(PUBLIC_FILE))
    return check_work(public, own_work(request.path.parent, public))


def test_answer(checked: Result, name: str) -> None:
    question = next((question for question in checked.questions if question.name == name), None)
    if question is None or not question.has_full_marks:
        said = question_text(checked, question, is_public=True) if question else " ".join(checked.notes)
        pytest.fail(said, pytrace=False)
