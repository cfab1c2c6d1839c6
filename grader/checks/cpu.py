"""Limits the CPU time of code in the judge, which a hostile reply or a mutant could send into a long loop."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from grader.guest.calls import Interrupted
from grader.guest.deadline import REPEAT_SECONDS, stopped_after

_watched = threading.Lock()  # held while a thread stands in for the timer signal


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises Interrupted in the block once it has used this much CPU time. An enclosing limit takes its place.

    It does nothing outside the main thread, where there are no timer signals.
    """
    if threading.current_thread() is not threading.main_thread() or _is_limited():
        yield
    elif hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, _interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, REPEAT_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    else:  # Windows
        with _watched, stopped_after(seconds, time.process_time):
            yield


def _is_limited() -> bool:
    return bool(signal.getitimer(signal.ITIMER_VIRTUAL)[0]) if hasattr(signal, "setitimer") else _watched.locked()


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Raises Interrupted, but not in Hypothesis's garbage-collection hook, where Python would only print it."""
    if not (frame and frame.f_code.co_name == "gc_callback"):
        raise Interrupted
