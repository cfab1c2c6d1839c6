"""The runner imports pytest once, and then forks for each run of a suite, so that no run affects the next."""

import gc
import os
import shutil
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from io import FileIO
from pathlib import Path

import msgspec
import pytest

from grader.guest.randomness import SeededRandom
from grader.model.settings import MB
from grader.suites import borrowed_names
from grader.suites.allowance import Allowance
from grader.suites.expecting import guard_expectations
from grader.suites.inspecting import share_source
from grader.suites.messages import Ended, Finished, Outcome, Sent, Start, receive, send
from grader.suites.modules import ExerciseFinder
from grader.suites.plugin import SuitePlugin
from grader.suites.student import StudentLine
from grader.suites.workplace import Workplace
from grader.wire.exact import PLAIN_TYPES

_HEAVY = ("hypothesis", "pandas", "doctest")  # imported before the fork, if the tests mention them
_UNUSED = "cacheprovider doctest faulthandler junitxml pastebin stepwise unraisableexception threadexception"
_OPTIONS = ["-qq", "--capture=sys", "--tb=no", "--no-header", "--no-summary", "--continue-on-collection-errors"]
_START, _REPLY = msgspec.msgpack.Decoder(Start), msgspec.msgpack.Decoder(bytes | None)


def main() -> None:
    """Serves runs until the judge hangs up. Where there is no `fork`, it serves one."""
    requests, reports = FileIO(os.dup(0)), FileIO(os.dup(1), "w")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for plugin in import_module("_pytest.config").default_plugins:
        import_module(f"_pytest.{plugin}")
    borrowed_names.install()
    with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while True:
            start = receive(requests, _START)
            text = _text_of(start)
            for name in (name for name in _HEAVY if name in text):
                with suppress(ImportError):
                    import_module(name)
            gc.freeze()
            sys.dont_write_bytecode = True
            folder = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
            try:
                if not hasattr(os, "fork"):
                    _run(start, text, folder, requests, reports)
                elif pid := os.fork():
                    os.waitpid(pid, 0)
                else:
                    try:
                        _limit(start)
                        _run(start, text, folder, requests, reports)
                    finally:
                        os._exit(0)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
            send(reports, Ended())
    os._exit(0)


def _text_of(start: Start) -> str:
    paths = (Path(folder, name) for folder in filter(None, (start.public, start.secret)) for name in start.suite.files)
    return "\n".join(path.read_text("utf-8", "replace") for path in paths if path.is_file())


def _limit(start: Start) -> None:
    """Ends a run that a student's values have sent into a loop which no signal can interrupt, or that fills memory."""
    import resource

    caps = {resource.RLIMIT_CPU: int(start.limits.question_seconds * 2) + 10}
    if sys.platform == "linux":
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        caps[resource.RLIMIT_AS] = size + int(start.limits.memory_mb * MB) + 1024 * MB
    for kind, cap in caps.items():
        with suppress(ValueError, OSError):  # the present limit is lower
            resource.setrlimit(kind, (cap, cap))


def _run(start: Start, text: str, folder: str, requests: FileIO, reports: FileIO) -> None:
    def exchange(message: Sent) -> bytes:
        send(reports, message)
        try:
            return receive(requests, _REPLY) or os._exit(0)  # the judge has given the run up
        except EOFError:
            os._exit(0)

    allowance, random = Allowance(start.allowed), SeededRandom()
    try:
        workplace = Workplace(start, os.path.join(folder, "work"), allowance)
        line = StudentLine(start, workplace, exchange)
        sys.meta_path.insert(0, ExerciseFinder(line))
        sys.path += [start.public, *([start.secret, os.path.dirname(start.secret)] if start.secret else [])]
        names = {*start.suite.names, *(kind.__name__ for kind in PLAIN_TYPES.values())}
        allowance.guard_process(workplace.may_open, line.is_authored, names)
        if start.allowed is None or "changes files" in start.allowed or "tmp" in text or "temp" in text:
            line.ask("", "sync_files", None)
        if "warn" in text.lower():
            line.ask("", "pass_warnings", None)
        if "caplog" in text or "Logs(" in text:
            line.ask("", "pass_logs", None)
        share_source(line)
        guard_expectations(line)
        plugin = SuitePlugin(line, random, lambda report: send(reports, report))
        Path(folder, "pytest.ini").touch()
        is_quoted = any(plugin.is_public(Path(workplace.folder, name)) for name in start.suite.files)
        options = [*_OPTIONS, *(f"-pno:{name}" for name in _UNUSED.split()), *["--assert=plain"] * (not is_quoted)]
        options += ["-c", f"{folder}/pytest.ini", "--rootdir", ".", "--basetemp", "tmp/tests", "-Wignore"]
        status = pytest.main([*options, *start.suite.files], [plugin])
        if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            send(reports, Outcome("", "error", detail="pytest could not run these files."))
    except BaseException:
        send(reports, Outcome("", "error", detail=traceback.format_exc(limit=-3)))
    send(reports, Finished(frozenset(allowance.used)))
