"""Runs a suite's tests once, in a process that is then thrown away."""

import os
import sys
import traceback
from io import FileIO
from pathlib import Path

import msgspec
import pytest

from grader.guest.randomness import SeededRandom
from grader.suites import unscored
from grader.suites.allowance import Allowance
from grader.suites.expecting import guard_expectations
from grader.suites.inspecting import share_source
from grader.suites.messages import Began, Finished, Outcome, Report, Sent, Start, receive, send
from grader.suites.modules import ExerciseFinder
from grader.suites.plugin import SuitePlugin
from grader.suites.sleeping import SleepLimit
from grader.suites.student import StudentLine
from grader.suites.workplace import LEAVES_FOLDER, Workplace
from grader.wire.exact import PLAIN_TYPES

# The built-in plugins that pytest need not load.
_UNUSED = "cacheprovider doctest faulthandler junitxml pastebin stepwise unraisableexception threadexception"
_UNUSED += " setuponly setupplan"
_OPTIONS = ["-qq", "--capture=sys", "--tb=no", "--no-header", "--no-summary", "--continue-on-collection-errors"]
_REPLY = msgspec.msgpack.Decoder(bytes | None)


def pytest_options(folder: str) -> list[str]:
    """Writes empty settings in a run's folder, so that pytest looks for no others, and returns its options."""
    Path(folder, "pytest.ini").touch()
    options = [*_OPTIONS, *(f"-pno:{name}" for name in _UNUSED.split())]
    options += ["-o", "norecursedirs="]  # the files are named
    return [*options, "-c", f"{folder}/pytest.ini", "--rootdir", ".", "--basetemp", "tmp/tests", "-Wignore"]


def text_of(start: Start) -> str:
    """Returns the text of a suite's files, public and hidden."""
    paths = (Path(folder, name) for folder in filter(None, (start.public, start.secret)) for name in start.suite.files)
    return "\n".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())


class SuiteRun:
    """One run, in an empty `folder`. The judge's messages come from `requests`, and those for it go to `reports`."""

    def __init__(self, start: Start, folder: str, requests: FileIO, reports: FileIO) -> None:
        self.start, self.folder, self.requests, self.reports = start, folder, requests, reports
        self.allowance = Allowance(start.allowed)
        self.sleep_limit = SleepLimit(start.limits)

    def run(self, session: pytest.Session | None) -> None:
        """Runs the tests, in a session that has been started and has collected nothing, or else in a new one."""
        sys.dont_write_bytecode = True
        try:
            random, line = SeededRandom(), self.open_line()
            plugin = SuitePlugin(line, random, self.report)
            is_quoted = any(plugin.is_public(Path(line.folder, name)) for name in self.start.suite.files)
            if session and not any(name.endswith("conftest.py") for name in line.workplace.given):
                self.go_on_with(session, plugin, is_quoted)
            else:  # a conftest.py has a say in how pytest starts
                self.start_pytest(plugin, is_quoted)
            if not line.workplace.has_changed:
                self.allowance.used.add(LEAVES_FOLDER)
        except BaseException:
            send(self.reports, Outcome("", "error", detail=traceback.format_exc(limit=-3)))
        send(self.reports, Finished(frozenset(self.allowance.used)))

    def open_line(self) -> StudentLine:
        """Lays out the run's folder, guards this process, and connects its imports to the student's code."""
        start, text = self.start, text_of(self.start)
        workplace = Workplace(start, os.path.join(self.folder, "work"), self.allowance)
        line = StudentLine(start, workplace, self.exchange)
        sys.meta_path.insert(0, ExerciseFinder(line))
        sys.path += [start.public, *([start.secret, os.path.dirname(start.secret)] if start.secret else [])]
        names = {*start.suite.names, *(kind.__name__ for kind in PLAIN_TYPES.values())}
        self.allowance.guard_process(workplace.may_open, workplace.may_touch, line.is_authored, names)
        if start.allowed is None or "changes files" in start.allowed or "tmp" in text or "temp" in text:
            line.ask("", "sync_files", None)
        if "warn" in text.lower():
            line.ask("", "pass_warnings", None)
        if "caplog" in text or "Logs(" in text:
            line.ask("", "pass_logs", None)
        share_source(line)
        guard_expectations(line)
        unscored.lines.append(line)
        return line

    def report(self, report: Report) -> None:
        if isinstance(report, Began):
            self.sleep_limit.begin()
        send(self.reports, report)

    def exchange(self, message: Sent) -> bytes:
        self.sleep_limit.is_excused = True
        send(self.reports, message)
        try:
            return receive(self.requests, _REPLY) or os._exit(0)  # the judge has given the run up
        except EOFError:
            os._exit(0)
        finally:
            self.sleep_limit.is_excused = False

    def go_on_with(self, session: pytest.Session, plugin: SuitePlugin, is_quoted: bool) -> None:
        """Runs the tests in a session that has started. `is_quoted` says that feedback may quote their assertions."""
        config = session.config
        if is_quoted:
            sys.meta_path.insert(0, config.pluginmanager.rewrite_hook)  # type: ignore[arg-type]
        else:  # nobody reads its progress, and only a rewritten assertion asks for its writer
            config.pluginmanager.unregister(name="terminalreporter")
        config.args = list(self.start.suite.files)
        config.pluginmanager.register(plugin)
        config.hook.pytest_collection(session=session)
        config.hook.pytest_runtestloop(session=session)

    def start_pytest(self, plugin: SuitePlugin, is_quoted: bool) -> None:
        options = [*pytest_options(self.folder), *["--assert=plain"] * (not is_quoted)]
        status = pytest.main([*options, *self.start.suite.files], [plugin])
        if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            send(self.reports, Outcome("", "error", detail="pytest could not run these files."))
