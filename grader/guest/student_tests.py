"""Runs a file of a student's own tests, written for pytest or for unittest."""

import inspect
import io
import itertools
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from functools import partial
from typing import Any, NamedTuple

from grader.guest.loader import Loader
from grader.wire.calls import Raised, describe_exception

MOST_REPORTED = 20
_NOT_A_FAILURE = ("Skipped", "SkipTest", "XFailed")
_NOT_RUN = ("skip", "skipif", "xfail")
Test = tuple[str, Callable[[], object]]


class TestFile:
    """A student's answer that is a file of tests."""

    def __init__(self, loader: Loader, path: str) -> None:
        self.loader, self.path = loader, path

    def __call__(self) -> tuple[int, list[tuple[str, str, str, str]]]:
        """Returns how many tests ran, and the name, exception, message and place of each that failed."""
        loader = self.loader
        scope = vars(loader.load(self.path))
        # A bare `assert` in the file is a test too.
        count = sum(each.text.startswith("assert") for each in loader.program.files[self.path].statements)
        failures = [
            (f"line {each.statement.line}", each.cause.ancestry[0], each.cause.message, each.traceback)
            for each in loader.failures
            if each.statement.path == self.path and isinstance(each.cause, Raised) and not each.statement.is_import
            if each.cause.ancestry[0] != "SystemExit"  # as `unittest.main()` raises
        ]
        for name, test in _tests_in(scope):
            try:
                test()
            except MemoryError:
                raise
            except BaseException as error:
                if type(error).__name__ in _NOT_A_FAILURE:
                    continue
                where = loader.program.locate(error.__traceback__)
                failures.append((name, type(error).__name__, describe_exception(error).message, where))
            count += 1
        return count, failures[:MOST_REPORTED]


def _tests_in(scope: dict[str, Any]) -> Iterator[Test]:
    unittest = sys.modules.get("unittest")
    for name, value in list(scope.items()):
        if inspect.isfunction(value) and name.startswith("test"):
            yield from _variants(name, value, scope)
        elif isinstance(value, type) and unittest and issubclass(value, unittest.TestCase):
            for method in unittest.TestLoader().getTestCaseNames(value):
                yield f"{name}.{method}", partial(_run_case, value, method)
        elif isinstance(value, type) and name.startswith("Test"):
            for method in (each for each in dir(value) if each.startswith("test")):
                yield from _variants(f"{name}.{method}", getattr(value, method), scope, value)


def _run_case(kind: Any, method: str) -> None:
    """Runs one method of a `unittest.TestCase`, and raises what it failed with."""
    unittest, errors = sys.modules["unittest"], list[BaseException]()
    result = unittest.TestResult()
    result.addError = result.addFailure = lambda _, info: errors.append(info[1])
    result.addSubTest = lambda _, __, info: errors.extend(info[1:2] if info else ())
    unittest.TestSuite([kind(method)]).run(result)
    if errors or result.skipped:
        raise errors[0] if errors else unittest.SkipTest


def _variants(name: str, function: Any, scope: Mapping[str, Any], owner: type | None = None) -> Iterator[Test]:
    """Yields a test once for each set of arguments that `pytest.mark.parametrize` gives it."""
    marks = [*getattr(function, "pytestmark", ()), *getattr(owner, "pytestmark", ())]
    if any(mark.name in _NOT_RUN and (mark.name != "skipif" or any(mark.args)) for mark in marks):
        return
    tables = [list(_rows(*mark.args, **mark.kwargs)) for mark in marks if mark.name == "parametrize"]
    for rows in itertools.product(*tables):
        yield name, partial(_run, function, {key: row[key] for row in rows for key in row}, scope, owner)


def _rows(argnames: Any, argvalues: Any, *_: object, **__: object) -> Iterator[dict[str, Any]]:
    names = argnames.replace(",", " ").split() if isinstance(argnames, str) else list(argnames)
    is_single = isinstance(argnames, str) and len(names) == 1
    for row in argvalues:
        values = row.values if type(row).__name__ == "ParameterSet" else [row] if is_single else row
        yield dict(zip(names, values, strict=True))


def _run(function: Any, given: dict[str, Any], scope: Mapping[str, Any], owner: type | None) -> None:
    with ExitStack() as finishing:
        fixtures = _Fixtures(dict(given), scope, owner() if owner else None, finishing)
        if set_up := getattr(fixtures.instance, "setup_method", None) or scope.get("setup_function"):
            set_up(*[function][: len(inspect.signature(set_up).parameters)])
        fixtures.call(function)


class _Fixtures:
    """Gives one test its arguments: parameters, the file's own fixtures, and a few of pytest's."""

    def __init__(self, known: dict[str, Any], scope: Mapping[str, Any], instance: Any, finishing: ExitStack) -> None:
        self.known, self.scope, self.instance, self.finishing = known | {"self": instance}, scope, instance, finishing

    def call(self, function: Any) -> Any:
        parameters = inspect.signature(function).parameters.values()
        return function(**{each.name: self.value(each.name) for each in parameters if each.default is each.empty})

    def value(self, name: str) -> Any:
        if name not in self.known:
            self.known[name] = self.make(name)
        return self.known[name]

    def make(self, name: str) -> Any:
        fixture = getattr(type(self.instance), name, None) or self.scope.get(name)
        if hasattr(fixture, "__wrapped__"):
            value = self.call(inspect.unwrap(fixture))  # type: ignore[arg-type]
            if not inspect.isgenerator(value):
                return value
            self.finishing.callback(next, value, None)
            return next(value)
        if name == "monkeypatch":
            from pytest import MonkeyPatch

            return self.finishing.enter_context(MonkeyPatch.context())
        if name == "capsys":
            return _Captured(self.finishing)
        raise LookupError(f"there is no fixture named {name!r} here. Define it in this file")


class _Captured:
    """Does what tests use of pytest's `capsys`."""

    def __init__(self, finishing: ExitStack) -> None:
        self.streams = (
            finishing.enter_context(redirect_stdout(io.StringIO())),
            finishing.enter_context(redirect_stderr(io.StringIO())),
        )

    def readouterr(self) -> "_Output":
        output = _Output(*(stream.getvalue() for stream in self.streams))
        for stream in self.streams:
            stream.seek(0)
            stream.truncate()
        return output


class _Output(NamedTuple):
    out: str
    err: str
