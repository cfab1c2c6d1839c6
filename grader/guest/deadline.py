"""Interrupts Python code that has run too long, and leaves its process alive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from grader.guest.calls import Interrupted

REPEAT_SECONDS = 0.1  # in case the code catches the exception


@contextmanager
def stopped_after(seconds: float, clock: Callable[[], float]) -> Iterator[None]:
    """Raises Interrupted in the block after this long by `clock`. A thread does it, so it works on every system."""
    import ctypes
    import threading  # only now, since it would add to the cost of every fork

    done, target, deadline = threading.Event(), ctypes.c_ulong(threading.get_ident()), clock() + seconds

    def interrupt() -> None:
        while not done.wait(REPEAT_SECONDS):
            if clock() >= deadline and not done.is_set():
                ctypes.pythonapi.PyThreadState_SetAsyncExc(target, ctypes.py_object(Interrupted))

    threading.Thread(target=interrupt, daemon=True).start()
    try:
        yield
    finally:
        done.set()
