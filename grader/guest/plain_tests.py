"""Runs a student's tests without pytest, where they use nothing of it but `parametrize` and its assertions.

The tests run once for each wrong version, and starting pytest costs several times what such a run does. This need only
be cautious: what it refuses, pytest runs.
"""

import inspect
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

Ended = tuple[str, BaseException | None]  # a test's name, and what it failed with
_Test = tuple[str, Callable[[], object]]
_NOT_A_FAILURE = ("Skipped", "SkipTest", "XFailed")
_HOOKS = ("setup", "teardown", "pytest_", "pytestmark", "__test__")  # how the names start that pytest acts on


class NeedsPytest(Exception):
    """The tests use a fixture, a mark or a hook. None of them has been run."""


def run_plain_tests(module: ModuleType) -> list[Ended]:
    """Returns how each test ended, but for those that were skipped. Raises `NeedsPytest` if it cannot tell."""
    ended: list[Ended] = []
    for name, test in list(_tests_in(vars(module))):
        try:
            test()
            ended.append((name, None))
        except BaseException as error:
            ended += [] if type(error).__name__ in _NOT_A_FAILURE else [(name, error)]
    return ended + (_run_cases(module) if any(map(_is_case, vars(module).values())) else [])


def _is_case(value: object) -> bool:
    return "unittest" in sys.modules and isinstance(value, type) and issubclass(value, sys.modules["unittest"].TestCase)


def _run_cases(module: ModuleType) -> list[Ended]:
    """Runs a module's subclasses of `unittest.TestCase`."""
    unittest, ended = sys.modules["unittest"], list[Ended]()

    def note(test: Any, info: Any = (None, None)) -> None:
        ended.append((test.id().replace(f"{module.__name__}.", ""), info[1]))

    result = unittest.TestResult()
    result.addSuccess = result.addError = result.addFailure = note
    result.addSubTest = lambda test, _, info: note(test, info) if info else None
    result.addUnexpectedSuccess = lambda test: note(test, (None, AssertionError("it was expected to fail")))
    unittest.TestLoader().loadTestsFromModule(module).run(result)
    return ended


def _tests_in(scope: Mapping[str, Any], owner: type | None = None) -> Iterator[_Test]:
    """Yields the tests of a module, or of one of its classes."""
    for name, value in scope.items():
        is_function = type(value) is FunctionType
        is_fixture = "Fixture" in type(value).__name__ or (is_function and "_pytestfixturefunction" in vars(value))
        if is_fixture or name.startswith(_HOOKS):
            raise NeedsPytest
        if is_function and not vars(value).get("__test__", True):
            continue
        if _is_case(value):
            _check_case(value)
        elif isinstance(value, type) and name.startswith("Test"):
            if owner or value.__bases__ != (object,) or "__init__" in vars(value):
                raise NeedsPytest
            yield from _tests_in(vars(value), value)
        elif name.startswith("test") and is_function:
            yield from _variants(f"{owner.__name__}.{name}" if owner else name, value, owner)
        elif name.startswith("test") and (callable(value) or owner):
            raise NeedsPytest


def _check_case(case: type) -> None:
    """Refuses a subclass of `unittest.TestCase` that has pytest's marks or fixtures."""
    for name, value in vars(case).items():
        if name == "pytestmark" or hasattr(value, "pytestmark") or "Fixture" in type(value).__name__:
            raise NeedsPytest


def _variants(name: str, function: Any, owner: type | None) -> Iterator[_Test]:
    """Yields a test once for each set of arguments that `pytest.mark.parametrize` gives it."""
    marks = getattr(function, "pytestmark", ())
    is_plain = all(
        mark.name == "parametrize" and len(mark.args) == 2 and mark.kwargs.keys() <= {"ids"} for mark in marks
    )
    if not is_plain or inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise NeedsPytest
    parameters = list(inspect.signature(function).parameters)[bool(owner) :]
    for rows in itertools.product(*(_rows(*mark.args) for mark in marks)):
        given = {key: row[key] for row in rows for key in row}
        if given.keys() != set(parameters):
            raise NeedsPytest
        yield name, partial(_call, function, owner, given)


def _rows(argnames: Any, argvalues: Any) -> Iterator[dict[str, Any]]:
    if not isinstance(argvalues, list | tuple | range):  # looking at an iterator would use it up
        raise NeedsPytest
    names = argnames.replace(",", " ").split() if isinstance(argnames, str) else list(argnames)
    for row in argvalues:
        values = [row] if [argnames] == names else row
        if type(row).__name__ == "ParameterSet" or not isinstance(values, list | tuple) or len(values) != len(names):
            raise NeedsPytest
        yield dict(zip(names, values, strict=True))


def _call(function: Any, owner: type | None, given: dict[str, Any]) -> None:
    function(*([owner()] if owner else []), **given)
