"""Runs a suite on the reference, to learn its tests and what they do."""

import hashlib
from contextlib import closing
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from grader.course.modules import CourseError
from grader.model.settings import MB
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import Stopped
from grader.suites.messages import Start, Test
from grader.suites.running import Progress, run_suite
from grader.wire.messages import Job

MOST_BYTES = 64 * MB  # in one message of the reference's


class LockedSuite(Struct, frozen=True):
    """What the lock holds for a suite. Fields may be added, with defaults, but never changed."""

    tests: list[Test]
    allowed: list[str]  # see `allowance`
    reply_bytes: int  # of the reference's largest message
    is_repeatable: bool  # two runs sent the same messages, so a verdict can be reused
    skipped: list[str] = []


@dataclass
class _Run:
    progress: Progress = field(default_factory=Progress)
    sent: "hashlib._Hash" = field(default_factory=hashlib.sha256)
    reply_bytes: int = 0


def lock_suite(name: str, start: Start, session: GuestSession) -> LockedSuite:
    """Raises CourseError unless every test that is not skipped passes. `session` holds the reference."""
    first, second = (_run(name, start, session) for _ in range(2))
    outcomes = first.progress.outcomes
    tests = [test for test in first.progress.tests if not outcomes[test.name].is_skipped]
    if not tests:
        raise CourseError(f"no test ran in {', '.join(start.suite.files)}. A test's name starts with `test`.")
    return LockedSuite(
        [replace(test, messages=outcomes[test.name].messages) for test in tests],
        sorted({deed for run in (first, second) for deed in run.progress.used or ()}),
        first.reply_bytes,
        first.sent.digest() == second.sent.digest(),
        [test.name for test in first.progress.tests if test not in tests],
    )


def _run(name: str, start: Start, session: GuestSession) -> _Run:
    run, reply = _Run(), None
    session.run_for(name)
    try:
        with closing(session), closing(run_suite(start, run.progress)) as dialogue:
            if name in session.load().absent:
                raise CourseError("the reference has no solution for these tests that differs from the stub.")
            while True:
                round = dialogue.send(reply)  # type: ignore[arg-type]
                job = Job(name, round.calls, MOST_BYTES, round.is_first, True, round.is_mid_call, is_of_suite=True)
                (reply,) = session.ask([job], [1]).replies
                run.sent.update(round.calls)
                run.reply_bytes = max(run.reply_bytes, len(reply))
    except Stopped as stop:
        raise CourseError(f"in {run.progress.running or 'loading the tests'}, the reference {stop.finding}.") from None
    except StopIteration:
        pass
    failures = [each for each in run.progress.outcomes.values() if each.status != "passed" and not each.is_skipped]
    for each in failures[:1]:
        what = f"{each.name} fails on the reference" if each.name else "the tests do not load"
        more = f" So do {len(failures) - 1} more." * (len(failures) > 1)
        details = (each.detail or each.message, each.example.traceback if each.example else "")
        raise CourseError("\n".join(filter(None, [f"{what}.{more}", *details])))
    if run.progress.used is None:
        raise CourseError(f"{run.progress.running or 'loading the tests'} ran out of time or memory.")
    return run
