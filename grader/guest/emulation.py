"""Replaces the parts of the standard library that ordinary code uses, and that need what the sandbox forbids."""

import _multiprocessing
import os
from collections.abc import Callable
from typing import Any

_RECURSIVE = 0  # multiprocessing's word for a lock that its holder may take again


class ThreadSemLock:
    """Stands in for multiprocessing's semaphore, which needs /dev/shm. With no other process, a thread's will do.

    This is what lets `multiprocessing.pool.ThreadPool` work.
    """

    SEM_VALUE_MAX = 2**31 - 1
    name = None
    handle = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        import threading

        self.kind, self.maxvalue = kind, maxvalue
        self.lock: Any = threading.RLock() if kind == _RECURSIVE else threading.Semaphore(value)

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        waits = block and timeout is not None
        return bool(self.lock.acquire(True, max(timeout or 0, 0)) if waits else self.lock.acquire(block))

    def release(self, *_: object) -> None:
        self.lock.release()

    __enter__, __exit__ = acquire, release


def truncate(path: Any, length: int) -> None:
    """Does what `os.truncate` does through an open file, since older Landlock does not guard the call by path."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _only_if_present(change: Callable[..., None]) -> Callable[..., None]:
    """Wraps a call that always succeeds in the sandbox, so that it raises for a missing file as it does elsewhere.

    `Path.touch` creates a file only after that error.
    """

    def checked(path: Any, *args: Any, **keywords: Any) -> None:
        os.stat(path, dir_fd=keywords.get("dir_fd"))
        change(path, *args, **keywords)

    return checked


def install() -> None:
    vars(os).update(utime=_only_if_present(os.utime), chmod=_only_if_present(os.chmod))
    vars(_multiprocessing)["SemLock"] = ThreadSemLock
    vars(os)["truncate"] = truncate
    vars(os).pop("chflags", None)  # macOS's profile forbids it, and `shutil.copy2` does without
