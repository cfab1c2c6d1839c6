"""Runs a public test suite on the variables that are live in a notebook's kernel, and then puts them back."""

import ast
import copy
import os
import shutil
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType, TracebackType
from typing import Any

from grader.checks.dialogue import hold_with
from grader.course.syntax import DEFINITIONS
from grader.guest.calls import Surroundings
from grader.guest.locked_cells import locked_statements
from grader.guest.stubs import Stubs
from grader.guest.suite_calls import SuiteCaller
from grader.judge.findings import AnswerCode
from grader.model.result import QuestionResult
from grader.questions.base import QuestionJudge


class _Notebook(ModuleType):
    """A module whose variables are the kernel's."""

    def __init__(self, scope: dict[str, Any]) -> None:
        super().__init__("__main__")
        vars(self)["__scope__"] = scope

    def __getattr__(self, name: str) -> Any:
        if name not in self.__scope__:
            raise AttributeError(name)
        return self.__scope__[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self.__scope__[name] = value

    def __delattr__(self, name: str) -> None:
        getattr(self, name)
        del self.__scope__[name]


def suite_result(
    judge: QuestionJudge, scope: dict[str, Any], stubs: Stubs, locate: Callable[[TracebackType | None], str]
) -> QuestionResult:
    """Returns how the notebook does on one suite. The tests work in a temporary folder."""
    assert judge.question.target
    names = [name for some in judge.question.target.names.values() for name in some]
    if names and all(stubs.is_placeholder(scope.get(name)) for name in names):
        return judge.unanswered("missing", AnswerCode.NOT_STARTED.found())
    modules, notebook = judge.modules, _Notebook(scope)
    modules.activate()
    variables, environment, folder = dict(scope), dict(os.environ), os.getcwd()
    with tempfile.TemporaryDirectory(prefix="grader-") as temporary, warnings.catch_warnings():
        os.chdir(shutil.copytree(modules.public, temporary, dirs_exist_ok=True))
        surroundings = Surroundings(modules.support_names, modules.support.__getitem__, locate)
        caller = SuiteCaller(lambda _: notebook, surroundings)
        try:
            _copy_locked_variables(scope, names, stubs)
            return hold_with(judge.score(), caller, judge.byte_budget).result
        finally:
            caller.undo_patches()
            os.chdir(folder)
            _restore(scope, variables)
            _restore(os.environ, environment)


def _copy_locked_variables(scope: dict[str, Any], names: list[str], stubs: Stubs) -> None:
    """Gives the tests copies of what locked cells have built, since the cell below will make the same calls again."""
    locked = (node for node in locked_statements(stubs.text) if not isinstance(node, DEFINITIONS))
    parts = (part for node in locked for part in ast.walk(node) if isinstance(part, ast.Name))
    bound, copies = {part.id for part in parts if isinstance(part.ctx, ast.Store)}, dict[int, Any]()
    for name in bound.intersection(names, scope):
        with suppress(Exception):  # a generator or an open file has no copy
            scope[name] = copy.deepcopy(scope[name], copies)


def _restore(mapping: Any, before: dict[str, Any]) -> None:
    for name in mapping.keys() - before.keys():
        del mapping[name]
    mapping.update(before)
