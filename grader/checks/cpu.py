"""Limits the CPU time of code in the judge, which a hostile reply or a mutant could send into a long loop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from grader.guest.calls import Interrupted

_REPEAT_SECONDS = 0.1  # in case the code catches the exception


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    """Raises Interrupted in the block once it has used this much CPU time. An enclosing limit takes its place.

    It does nothing on Windows, or outside the main thread, where there are no timer signals.
    """
    has_timer = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    if not has_timer or signal.getitimer(signal.ITIMER_VIRTUAL)[0]:
        yield
        return
    signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _REPEAT_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Raises Interrupted, but not in Hypothesis's garbage-collection hook, where Python would only print it."""
    if not (frame and frame.f_code.co_name == "gc_callback"):
        raise Interrupted
