"""Turns the tests that pytest would not collect into functions: bare statements, doctests, and otter's two formats."""

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.suites.messages import Suite
from grader.suites.modules import ModuleMirror, Variables
from grader.suites.shims import marked

Test = Callable[..., None]


def is_bare(body: list[ast.stmt], variables: bool) -> bool:
    """Says whether a file's statements are themselves its test."""
    tests = {
        node.name
        for node in body
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and any("test" in ast.unparse(part).lower() for part in _heading(node))
    }
    called = {ast.unparse(n.value.func) for n in body if isinstance(n, ast.Expr) and isinstance(n.value, ast.Call)}
    if variables:
        return not tests or bool(tests & called) or any(isinstance(node, ast.Assert) for node in body)
    return not tests and any(isinstance(part, ast.Assert) for node in body for part in ast.walk(node))


def _heading(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[ast.expr]:
    return [ast.Name(node.name[:4]), *node.decorator_list, *getattr(node, "bases", ())]


def module_of(path: Path, suite: Suite) -> ModuleType:
    """Returns a module whose functions are the tests of a file."""
    module = sys.modules[f"_tests_{path.stem}"] = ModuleType(f"_tests_{path.stem}")
    module.__file__, text = str(path), path.read_text("utf-8-sig")
    scope: dict[str, Any] = {"__name__": module.__name__, "__file__": str(path)}
    if suite.variables:
        student = sys.modules["__main__"] = import_module(suite.exercise)  # as in `patch("__main__.helper")`
        assert isinstance(student, ModuleMirror)
        scope = Variables(student, **scope)
    title = f"The tests in `{path.name}`"
    if path.suffix != ".py":
        vars(module)["test"] = marked(_doctest(text, scope, path), title=title)
        return module
    body, code = ast.parse(text).body, compile(text, path, "exec", dont_inherit=True)
    if _is_ok_format(body):
        exec(code, ok := dict[str, Any]())
        cases = [case for each in ok["test"]["suites"] for case in each["cases"]]
        weights = otter_points(ok["test"].get("points"), [case.get("points") for case in cases])
        for number, (case, weight) in enumerate(zip(cases, weights, strict=True), 1):
            title = f"{ok['test'].get('name', path.stem)}, test {number}"
            test = _doctest(case["code"], scope, path)
            hint = None if case.get("hidden") else case.get("failure_message")
            vars(module)[f"test_{number}"] = marked(test, title=title, weight=weight, hint=hint)
    elif is_bare(body, suite.variables):
        vars(module)["test"] = marked(lambda: exec(code, scope), title=title)
    else:
        exec(code, scope)
        vars(module).update({name: _with_variables(each, scope, suite) for name, each in dict.items(scope)})
        vars(module).pop("__builtins__")
        tests = [each for each in vars(module).values() if _is_function(each) and hasattr(each, "__otter_points__")]
        weights = otter_points(dict.get(scope, "points"), [each.__otter_points__ for each in tests])
        for test, weight in zip(tests, weights, strict=True):
            marked(test, weight=weight)
    return module


def otter_points(total: Any, given: Sequence[float | None]) -> list[float]:
    """Shares out a question's points among its tests, as otter does."""
    if isinstance(total, list):
        total, given = None, total
    spoken_for = sum(points or 0 for points in given)
    rest = (0 if spoken_for else 1) if total is None else total - spoken_for
    return [rest / list(given).count(None) if points is None else points for points in given]


def _is_function(value: object) -> bool:
    return type(value) is FunctionType  # `isinstance` would also pass the mirror of a student's function


def _is_ok_format(body: list[ast.stmt]) -> bool:
    """Says whether a file is in otter's "OK format", which is a dict of doctests."""
    return any(isinstance(node, ast.Assign) and ast.unparse(node).startswith("test = {") for node in body)


def _doctest(text: str, scope: dict[str, Any], path: Path) -> Test:
    def test() -> None:
        import doctest

        examples, report = doctest.DocTestParser().get_doctest(text, {}, path.name, path.name, 0), list[str]()
        examples.globs = scope
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.FAIL_FAST)
        if runner.run(examples, out=report.append, clear_globs=False).failed:
            raise AssertionError("".join(report).lstrip("*\n"))

    return test


def _with_variables(test: Any, scope: dict[str, Any], suite: Suite) -> Any:
    """Gives a test function those of its parameters that are the student's variables."""
    if not _is_function(test) or not (test.__name__.startswith("test") or hasattr(test, "__otter_points__")):
        return test
    assert isinstance(scope, Variables)
    signature, marks = inspect.signature(test), str([mark.args[:1] for mark in getattr(test, "pytestmark", ())])
    known = {"env", *suite.names, *scope.student.__libraries__} - dict.keys(scope)
    taken = [name for name in signature.parameters if name in known and name not in marks]

    @functools.wraps(test)
    def given(**fixtures: Any) -> Any:
        return test(**fixtures, **{name: scope if name == "env" else scope[name] for name in taken})

    others = [each for name, each in signature.parameters.items() if name not in taken]
    return marked(given, signature=signature.replace(parameters=others)) if taken else test
