"""The runner starts pytest once, and then forks for each run of a suite, so that no run affects the next."""

import gc
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from io import FileIO
from pathlib import Path
from typing import NoReturn

import msgspec
import pytest

from grader.guest import scratch
from grader.model.settings import MB
from grader.suites import shims
from grader.suites.messages import Ended, Start, receive, send
from grader.suites.one_run import SuiteRun, pytest_options, text_of

_HEAVY = ("hypothesis", "pandas", "doctest")  # imported before the fork, if the tests mention them
_START = msgspec.msgpack.Decoder(Start)


def main() -> None:
    """Serves runs until the judge hangs up. Where there is no `fork`, it serves one."""
    requests, reports = FileIO(os.dup(0)), FileIO(os.dup(1), "w")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    shims.install()
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()  # it was off for the imports
    folder = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
    try:
        with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
            if hasattr(os, "fork"):
                os.mkdir(f"{folder}/work")
                os.chdir(f"{folder}/work")
                pytest.main(pytest_options(folder), [_Forking(folder, requests, reports)])
            else:
                SuiteRun(receive(requests, _START), folder, requests, reports).run(None)
                os.chdir(os.path.dirname(folder))  # Windows cannot remove the working folder
                shutil.rmtree(folder, ignore_errors=True)
                send(reports, Ended())
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


class _Forking:
    """A pytest plugin that holds a session before it has seen any test, and gives each run a copy of it."""

    def __init__(self, folder: str, requests: FileIO, reports: FileIO) -> None:
        self.folder, self.requests, self.reports = folder, requests, reports

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> NoReturn:
        session.config.pluginmanager.unregister(self)
        with suppress(ValueError):
            sys.meta_path.remove(session.config.pluginmanager.rewrite_hook)  # type: ignore[arg-type]
        self.clear()
        with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
            while True:
                self.serve(receive(self.requests, _START), session)
        os._exit(0)

    def serve(self, start: Start, session: pytest.Session) -> None:
        text = text_of(start)
        for name in (name for name in _HEAVY if name in text):
            with suppress(ImportError):
                import_module(name)
        gc.freeze()
        os.mkdir(self.folder, 0o700)
        try:
            os.waitpid(os.fork() or self.run(start, session), 0)
        finally:
            self.clear()
        send(self.reports, Ended())

    def run(self, start: Start, session: pytest.Session) -> NoReturn:
        try:
            _limit(start)
            SuiteRun(start, self.folder, self.requests, self.reports).run(session)
        finally:
            os._exit(0)

    def clear(self) -> None:
        """Removes the folder, whose path the session keeps for every run."""
        os.chdir(os.sep)
        scratch.remove(self.folder)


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
