"""Grades in worker processes. One that dies costs nothing: its work is given to a new one."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import Any

import msgspec

from grader.cases.workers import FORKS
from grader.model.errors import GraderFault, UsageError
from grader.model.result import Result
from grader.runs.task import GradingTask
from grader.submission.entry import Entry

TRIES = 3
# Saving several results in a row costs half as much as waking for each, since the processor's caches are then warm.
NAP_SECONDS, MOST_HELD = 0.1, 12
_encode = msgspec.msgpack.encode
_decode = msgspec.msgpack.Decoder(Result | tuple[bool, str]).decode  # or an error, and whether it is the user's


class Worker:
    """Runs one worker process, and tracks the entries given to it. Unless it is forked, it loads the course itself."""

    def __init__(self, task: GradingTask, entries: Sequence[Entry]) -> None:
        context: Any = multiprocessing.get_context("fork" if FORKS else "spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(
            target=_work, args=(task if FORKS else replace(task), entries, theirs), daemon=True
        )
        self.process.start()
        theirs.close()
        self.held: deque[int] = deque()

    def give(self, index: int) -> None:
        self.held.append(index)
        with suppress(OSError):  # its death shows when its pipe is next read
            self.pipe.send_bytes(b"%d" % index)


def grade_in_pool(
    task: GradingTask, entries: Sequence[Entry], count: int, lost: Callable[[Entry, str], Result]
) -> Iterator[Result]:
    """Yields each entry's result. `lost` makes one for an entry on which workers keep dying."""
    waiting, deaths = deque(range(len(entries))), Counter[int]()
    workers: dict[Any, Worker] = {}
    gc.freeze()  # a forked worker that collected old objects would copy every page
    try:
        while waiting or any(worker.held for worker in workers.values()):
            while waiting and len(workers) < count:
                worker = Worker(task, entries)
                workers[worker.pipe] = worker
            # More entries in hand save a wait, but near the end they could sit behind a slow one.
            in_hand = min(MOST_HELD, 1 + len(waiting) // (4 * count))
            for worker in workers.values():
                while waiting and len(worker.held) < in_hand:
                    worker.give(waiting.popleft())
            if not (ready := wait(list(workers), timeout=0)):
                time.sleep(NAP_SECONDS * (in_hand - 1) / MOST_HELD)
            for pipe in ready or wait(list(workers)):
                worker = workers[pipe]
                try:
                    message = _decode(worker.pipe.recv_bytes())
                except (EOFError, OSError):
                    workers.pop(pipe).process.join()
                    deaths.update(list(worker.held)[:1])
                    if worker.held and deaths[worker.held[0]] >= TRIES:
                        yield lost(entries[worker.held.popleft()], "The grader's worker kept dying on this submission.")
                    waiting.extendleft(reversed(worker.held))
                    continue
                if not isinstance(message, Result):
                    raise (UsageError if message[0] else GraderFault)(message[1])
                worker.held.popleft()
                yield message
    finally:
        gc.unfreeze()
        for worker in workers.values():
            worker.process.terminate()
        for worker in workers.values():
            worker.process.join()


def _work(task: GradingTask, entries: Sequence[Entry], pipe: Connection) -> None:
    with suppress(KeyboardInterrupt, EOFError, BrokenPipeError):
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, _unwind)
        sys.unraisablehook = _unwind_again
        threading.Thread(target=_follow_parent, daemon=True).start()
        try:
            with task.grading() as grade_entry:
                while True:
                    pipe.send_bytes(_encode(grade_entry(entries[int(pipe.recv_bytes())])))
        except (UsageError, GraderFault, OSError) as error:
            pipe.send_bytes(_encode((isinstance(error, UsageError), str(error))))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _unwind(*_: object) -> None:
    """Ends the worker by an exception, so that its sandbox is closed and its folder removed."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise KeyboardInterrupt


def _unwind_again(lost: "sys.UnraisableHookArgs") -> None:
    """Repeats the order to end if it came during a finalizer, whose exceptions Python only prints."""
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)
        return
    signal.signal(signal.SIGTERM, _unwind)
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()


def _follow_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
