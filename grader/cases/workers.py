"""Shares work on an assignment's questions out between the cores."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Any, TypeVar, cast

S = TypeVar("S")
R = TypeVar("R")
FORKS = sys.platform == "linux"  # a forked worker starts with the course loaded
FORK_SECONDS, SPAWN_SECONDS = 2, 6  # less work than this does not repay the workers' start
_job: Callable[[str], Any]  # in a worker


class PerProcess:
    """Keeps something open from one piece of work to the next. Each process opens its own, and closes it as it ends."""

    def __init__(self) -> None:
        self.opened: dict[int, tuple[Any, Callable[[], object]]] = {}  # by process id, with what closes it

    def get(self, opener: Callable[[], AbstractContextManager[R]]) -> R:
        """Returns what this process has opened, having entered `opener()` if this is the first time."""
        if os.getpid() not in self.opened:
            from multiprocessing.util import Finalize  # unlike `atexit`, this runs in a worker too

            stack = ExitStack()
            self.opened[os.getpid()] = stack.enter_context(opener()), Finalize(None, stack.close, exitpriority=0)
        return cast(R, self.opened[os.getpid()][0])

    def close(self) -> None:
        if os.getpid() in self.opened:
            _, close = self.opened.pop(os.getpid())
            close()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def for_each(
    work: Callable[[S, str], R], state: S, remake: Callable[[], S], names: Sequence[str], jobs: int | None
) -> dict[str, R]:
    """Returns `work(state, name)` for each name, in their order.

    Without `jobs`, it starts in this process, and turns to every core once the rest promises to take long. A worker
    that is not forked gets its state from `remake`, which must then be picklable, as must `work`.
    """
    done, began = dict[str, R](), time.perf_counter()  # CPU time would leave out the open sandboxes
    workers = (jobs or core_count()) if threading.current_thread() is threading.main_thread() else 1
    for index, name in enumerate(names):
        left, spent = len(names) - index, time.perf_counter() - began
        is_long = index > 0 and spent * left / (index + 1) > (FORK_SECONDS if FORKS else SPAWN_SECONDS)
        if min(workers, left) > 1 and (jobs or is_long):
            done.update(_in_workers(work, state if FORKS else None, remake, names[index:], min(workers, left)))
            workers = 1  # what is left after a worker has died is done here, where the cause will show
        if name not in done:
            done[name] = work(state, name)
    return {name: done[name] for name in names}


def _in_workers(
    work: Callable[[S, str], R], state: S | None, remake: Callable[[], S], names: Sequence[str], count: int
) -> Iterator[tuple[str, R]]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    if multiprocessing.parent_process():  # this is a worker already
        return
    context, others = multiprocessing.get_context("fork" if FORKS else "spawn"), multiprocessing.active_children()
    with ProcessPoolExecutor(count, context, _start, (work, state, remake)) as pool, suppress(BrokenExecutor):
        try:
            for name, future in [(name, pool.submit(_work, name)) for name in names]:
                yield name, future.result()
        except BaseException:  # such as Ctrl-C, which must not wait for them
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.terminate()
            raise


def _start(work: Callable[[S, str], R], state: S | None, remake: Callable[[], S]) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()
    own = remake() if state is None else state
    _job = lambda name: work(own, name)  # noqa: E731


def _work(name: str) -> Any:
    return _job(name)


def _follow_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
