"""The pytest plugin that runs a suite's tests one by one, and reports how each ended."""

import ast
import dis
import inspect
import os
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from msgspec.structs import replace

from grader.checks.cpu import cpu_limit
from grader.guest.calls import Interrupted
from grader.guest.randomness import SeededRandom
from grader.guest.statements import walk_code
from grader.model.findings import Finding
from grader.model.result import Counterexample, Status
from grader.suites import cells, shims
from grader.suites.findings import SuiteCode
from grader.suites.messages import Began, Outcome, Report, Test
from grader.suites.modules import Missing, ModuleMirror
from grader.suites.student import StudentLine
from grader.suites.transcript import words_for
from grader.wire.mirrors import is_mirror

_STATUSES: dict[object, Status] = {SuiteCode.RAISED: "error", SuiteCode.TOO_MANY_CALLS: "timeout"}


class _Cells(pytest.Module):
    """A file whose tests `cells` makes into functions, since pytest would not find them."""

    def _getobj(self) -> Any:
        return cells.module_of(self.path, self.config.pluginmanager.getplugin("suite").start.suite)


class SuitePlugin:
    """Collects and runs the tests of one run. It tells `report` when each begins, and how it ended."""

    __name__ = "suite"

    def __init__(self, line: StudentLine, random: SeededRandom, report: Callable[[Report], None]) -> None:
        self.line, self.start, self.random, self.report = line, line.start, random, report
        self.failure: Outcome | None = None  # the first of the present test

    def is_public(self, path: Path) -> bool:
        name = path.relative_to(self.line.folder)
        return not (self.start.secret and Path(self.start.secret, name).exists())

    # Collecting.

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self) -> bool:
        return True  # pytest asks only about the files beside those that it was given

    def pytest_pycollect_makemodule(self, module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
        is_cell = self.start.suite.variables or cells.is_bare(ast.parse(module_path.read_bytes()).body, False)
        return _Cells.from_parent(parent, path=module_path) if is_cell else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Module | None:
        is_doctest = file_path.suffix != ".py" and parent.session.isinitpath(file_path)
        return _Cells.from_parent(parent, path=file_path) if is_doctest else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, obj: object) -> list[pytest.Item] | None:
        return [] if is_mirror(obj) or type(obj) in (ModuleMirror, Missing) else None

    def pytest_make_parametrize_id(self) -> str:
        return "case"  # pytest's own would show the expected value

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if isinstance(node, pytest.Collector) and call.excinfo:
            error = call.excinfo.value
            is_wrapped = isinstance(error, pytest.Collector.CollectError) and error.__cause__
            self.report(self.outcome_of(error.__cause__ if is_wrapped else error, node.path))

    def described(self, items: list[pytest.Item]) -> Iterator[tuple[pytest.Item, Test]]:
        """Yields each test with a name that holds nothing of its parameters."""
        seen = Counter[str]()
        # gradescope-utils gives nothing for a test that has no weight.
        weighted = {item.path for item in items if hasattr(getattr(item, "obj", None), "__weight__")}
        for item in items:
            path = item.nodeid.partition("[")[0].removeprefix("tests/")
            seen[path] += 1
            function, case = getattr(item, "obj", None), f" (case {seen[path]})" * ("[" in item.nodeid)
            summary = (function.__doc__ or "").strip().partition("\n")[0] if function else ""
            title = getattr(function, "__title__", None) or summary or f"`{path.rpartition('::')[2]}`"
            number = f"{function.__number__}) " if function and hasattr(function, "__number__") else ""
            is_visible = getattr(function, "__visibility__", "visible") == "visible"
            weight = float(getattr(function, "__weight__", item.path not in weighted))
            yield item, Test(path + case, number + title + case, weight, is_visible)

    # Running.

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        wanted = self.start.tests
        chosen = [pair for pair in self.described(session.items) if wanted is None or pair[1].name in wanted]
        chosen = [pair for pair in chosen if pair[1].name not in self.start.done]
        for (item, test), following in zip(chosen, [*(item for item, _ in chosen[1:]), None], strict=False):
            self.report(Began(test))
            outcome = self.run(item, test, following)
            if outcome.status != "passed" and (hint := getattr(getattr(item, "obj", None), "__hint__", None)):
                outcome = replace(outcome, message=f"{outcome.message}\n{hint}")
            self.report(replace(outcome, messages=self.line.messages))
            if outcome.status != "passed" and self.start.stops_at_failure:
                break
        return True

    def run(self, item: pytest.Item, test: Test, following: pytest.Item | None) -> Outcome:
        line, function, self.failure = self.line, getattr(item, "obj", None), None
        is_xfail = any(mark.args[:1] != (False,) for mark in item.iter_markers("xfail"))
        if is_xfail or getattr(function, "__unittest_expecting_failure__", False):
            item.add_marker("skip")
        vars(item)["location"] = item.nodeid, None, ""  # which pytest would search the source for
        line.begin(test.name, None if self.start.tests is None else self.start.tests[test.name])
        self.random.reseed(self.start.suite.seed)
        line.workplace.seeds.clear()
        shims.scores.clear()
        _make_repeatable(function)
        if name := next(_missing_names(function), None):
            line.allowance.refusal = SuiteCode.NAME_MISSING.found(name=name)
        with cpu_limit(self.start.limits.question_seconds):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        outcome = self.failure or (self.failed(line.allowance.refusal) if line.allowance.refusal else None)
        if shims.scores and test.weight and not line.allowance.refusal:
            share = min(max(float(shims.scores[-1]) / test.weight, 0), 1)
            if share == 1:
                return Outcome(test.name, "passed")
            return replace(outcome or self.failed(self.unexplained()), share=share)
        return outcome or Outcome(test.name, "passed")

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Notes a failure, of a subtest too, and spares pytest the work of explaining it."""
        if call.excinfo and not self.failure:
            self.failure = self.outcome_of(call.excinfo.value, item.path)
        return pytest.TestReport(item.nodeid, item.location, {}, "failed" if call.excinfo else "passed", "", call.when)

    def outcome_of(self, error: Any, path: Path) -> Outcome:
        line, raised = self.line, self.line.raised
        causes = (error, error.__context__)
        if line.allowance.refusal:
            finding = line.allowance.refusal
        elif isinstance(error, Interrupted | MemoryError):
            finding = SuiteCode.TOO_MANY_CALLS.found()
        elif line.missing_name and isinstance(error, NameError | AttributeError | ImportError | KeyError):
            finding = SuiteCode.NAME_MISSING.found(name=line.missing_name)
        elif raised and (any(raised[0] is each for each in causes) or not isinstance(error, AssertionError)):
            finding = SuiteCode.RAISED.found(exception=words_for(raised[0]))
        elif self.is_public(path):
            finding = SuiteCode.PUBLIC_TEST_FAILED.found(reason=self.quoted(error, 1500))
        else:
            finding = self.unexplained()
        is_skipped = type(error).__name__ in ("Skipped", "SkipTest", "XFailed") and not is_mirror(error)
        detail = f"{self.quoted(error, 3000)} {line.allowance.refusal or ''}" if self.start.allowed is None else ""
        return replace(self.failed(finding), is_skipped=is_skipped, detail=detail)

    def unexplained(self) -> Finding:
        """Says that a hidden test failed. The call that is shown beside it may well be a right one."""
        return (SuiteCode.TEST_FAILED_AFTER if self.line.transcript.last else SuiteCode.TEST_FAILED).found()

    def failed(self, finding: Finding) -> Outcome:
        line = self.line
        example = line.transcript.example(line.raised[1] if line.raised else "")
        if finding.code is SuiteCode.RAISED and not (example and example.code):  # so that it is hidden as a case is
            example = Counterexample(
                "# The test reads one of your variables.", "", traceback=example.traceback if example else ""
            )
        return Outcome(line.test, _STATUSES.get(finding.code, "failed"), str(finding), finding.code.key, example)

    def quoted(self, error: BaseException, size: int) -> str:
        """Words an exception, with the last line of the tests that it passed through."""
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if each.filename.startswith(self.line.folder)
        ]
        place = "".join(f"{each.filename}, line {each.lineno}: {each.line}\n" for each in frames[-1:])
        words = words_for(error) if is_mirror(error) or not isinstance(error, AssertionError) else str(error)
        return f"{place}{words}".replace(self.line.folder + os.sep, "").strip()[:size]


def _make_repeatable(test: Any) -> None:
    """Gives a Hypothesis test the same inputs on every run, and no deadline, whatever its own settings say."""
    test = getattr(test, "__func__", test)
    if own := getattr(test, "_hypothesis_internal_use_settings", None):
        hypothesis = sys.modules["hypothesis"]
        test._hypothesis_internal_use_settings = hypothesis.settings(
            own,
            derandomize=True,
            database=None,
            deadline=None,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
        )


def _missing_names(test: Any) -> Iterator[str]:
    """Yields the names that a test function mentions, and that its file could not import from the student."""
    test = inspect.unwrap(getattr(test, "__func__", test))
    for code in walk_code(test.__code__) if hasattr(test, "__code__") else ():
        if missing := [name for name in code.co_names if type(dict.get(test.__globals__, name)) is Missing]:
            read = (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
            yield from (test.__globals__[name].name for name in read if name in missing)
