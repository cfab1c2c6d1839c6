"""Ends a test that waits for ever, as on a queue that the student's code has emptied or never filled."""

import _thread
import signal
from time import process_time, sleep  # a test may patch `time`

from grader.model.settings import Limits

_TICK = 0.1  # seconds
_BUSY = _TICK / 100  # of CPU time, in a tick that was not slept through


class SleepLimit:
    """Counts the time that a run sleeps. The tests share a question's time, and each may have a call's in any case."""

    def __init__(self, limits: Limits) -> None:
        self.limits, self.slept = limits, 0.0
        self.is_excused = False  # the run is waiting for the student's process, which has limits of its own
        self.begin()
        if hasattr(signal, "pthread_kill"):
            _thread.start_new_thread(self.watch, (_thread.get_ident(),))

    def begin(self) -> None:
        """Starts on a test."""
        self.deadline = max(self.limits.question_seconds, self.slept + self.limits.call_seconds)

    def watch(self, thread: int) -> None:
        while True:
            before = process_time()
            sleep(_TICK)
            if process_time() - before < _BUSY and not self.is_excused:
                self.slept += _TICK
                if self.slept > self.deadline:
                    signal.pthread_kill(thread, signal.SIGVTALRM)  # as `cpu_limit` does
