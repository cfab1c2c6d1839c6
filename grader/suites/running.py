"""Holds a run of a suite as a dialogue: a runner's messages are its rounds, and a student's are their replies."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from grader.checks.dialogue import Dialogue, Round
from grader.checks.trial import Trial
from grader.course.layout import PACKAGE
from grader.model.errors import GraderFault
from grader.sandbox.launch import environment, import_roots
from grader.suites.messages import Began, Ended, Finished, Outcome, Report, Sent, Start, Test, receive, send
from grader.wire.crossing import RAISE, RETURN, decode_message
from grader.wire.decode import Malformed

_REPORT: "msgspec.msgpack.Decoder[Report]" = msgspec.msgpack.Decoder(Report)
_idle: dict[int, list[Any]] = {}  # the runners that wait for work, by the process that started them


@dataclass
class Progress:
    """What a run has reported so far."""

    tests: list[Test] = field(default_factory=list)  # that have begun
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    used: frozenset[str] | None = None  # the deeds that `allowance` noted; None until the run finishes
    is_unscored: bool = False  # of the latest message

    @property
    def running(self) -> str:
        """Returns the name of the test that has begun and not ended, or ""."""
        return next((test.name for test in self.tests[-1:] if test.name not in self.outcomes), "")


def _runner() -> Any:
    """Returns an idle runner's process, or starts one."""
    if idle := _idle.setdefault(os.getpid(), []):
        return idle.pop()
    paths = [*import_roots(), str(PACKAGE.parent)]
    start = f"import gc, sys; gc.disable(); sys.path[:] = {paths!r}; from grader.suites.runner import main; main()"
    return subprocess.Popen(
        [sys.executable, "-S", "-c", start],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment(tempfile.gettempdir()),
    )


def run_suite(start: Start, progress: Progress, trial_of: Callable[[Sent], Trial] | None = None) -> Dialogue[None]:
    """Runs a suite, and fills in its progress. `trial_of` says what to blame if a message gets no response."""
    runner, is_first, is_mid_call = _runner(), True, False
    try:
        send(runner.stdin, start)
        while not isinstance(report := receive(runner.stdout, _REPORT), Ended):
            if isinstance(report, Began):
                progress.tests.append(report.test)
            elif isinstance(report, Outcome):
                progress.outcomes.setdefault(report.name, report)
            elif isinstance(report, Finished):
                progress.used = report.used
            else:
                progress.is_unscored = report.is_unscored
                trials = [trial_of(report)] if trial_of else []
                try:
                    reply = yield Round(report.data, 1, is_first, True, report.is_mid_call, trials, is_of_suite=True)
                    is_first, is_mid_call = False, decode_message(reply).action not in (RETURN, RAISE)
                except (GeneratorExit, Malformed):
                    send(runner.stdin, None)
                    receive(runner.stdout, _REPORT)
                    runner = _rest(runner)
                    raise
                send(runner.stdin, reply)
        runner = _rest(runner)
        if is_mid_call:
            raise Malformed("the run ended in a callback")
    except (EOFError, BrokenPipeError):
        raise GraderFault("The process that runs the tests has ended; the machine may be short of memory.") from None
    finally:
        if runner:
            runner.kill()
            runner.communicate()


def _rest(runner: Any) -> Any:
    """Keeps a runner for the next run, if it can serve another. Otherwise it returns the runner."""
    if not hasattr(os, "fork"):
        return runner
    _idle[os.getpid()].append(runner)
    return None
