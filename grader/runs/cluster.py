"""Grades on an existing Dask cluster. The course and the submissions travel with the tasks: no disk is shared."""

import logging
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from msgspec.structs import replace

from grader.model.errors import GraderFault, UsageError
from grader.model.result import Result
from grader.runs.task import GradingTask, engine_digest
from grader.submission.entry import Entry
from grader.submission.files import Gathered, gather

MOST_IN_A_TASK, TASKS_A_THREAD, TASK_BYTES = 16, 3, 2**23
POLL_SECONDS = 0.5
RESTART_SECONDS = 15  # how long a cluster may have no workers, as while one restarts
REPLY_SECONDS = 30  # how long the scheduler may take to reply
_graders: dict[tuple[str, int], "subprocess.Popen[bytes]"] = {}  # on a worker, by run and thread


def grade_on_cluster(
    grading: GradingTask, entries: Sequence[Entry], address: str, lost: Callable[[Entry, str], Result]
) -> Iterator[Result]:
    """Yields each entry's result. `lost` makes one for an entry that the cluster could not grade.

    Raises GraderFault if the scheduler or the last worker goes away.
    """
    assignment, digests = grading.assignment, grading.digests
    course = pickle.dumps((assignment.packed(), assignment.name, grading.sandbox, engine_digest()))
    with closing(_Cluster(address)) as cluster:
        threads = cluster.count_threads()
        if not threads:
            raise UsageError(f"The cluster at {address} has no workers.")
        cluster.send_course(course)
        size, waiting = max(1, min(MOST_IN_A_TASK, len(entries) // (8 * threads))), list(reversed(entries))
        held: dict[Any, list[Entry]] = {}
        while waiting or held:
            while waiting and len(held) < TASKS_A_THREAD * threads:
                work: list[Gathered] = []
                taken, bytes_left = [], TASK_BYTES
                while waiting and len(work) < size and bytes_left > 0:
                    entry = waiting.pop()
                    try:
                        work.append(gather(entry, assignment.settings.limits))
                    except GraderFault as error:
                        yield lost(entry, str(error))
                        continue
                    taken.append(entry)
                    bytes_left -= sum(map(len, work[-1].files.values()))
                held[cluster.start_grading(work)] = taken
            task, outcome = cluster.next_outcome()
            taken = held.pop(task)
            if isinstance(outcome, Exception):
                yield from (lost(entry, f"The cluster could not grade this: {outcome!r}") for entry in taken)
            else:
                for result in outcome:
                    yield replace(result, digests=replace(digests, submission=result.digests.submission))


class _Cluster:
    """One run's connection to a scheduler. Every wait ends in a GraderFault if the cluster goes away."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise UsageError('--cluster needs Dask. In a checkout of pac-grader: pip install ".[cluster]"') from None
        for name in ("distributed", "distributed.client"):  # they log a lost connection with a traceback
            logging.getLogger(name).setLevel(logging.CRITICAL)
        dask: Any = distributed
        try:
            self.client = dask.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"There is no Dask scheduler at {address}: {error}") from None
        self.address, self.run = address, uuid.uuid4().hex
        self.course: Any = None
        self.finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.is_gone = False

    def count_threads(self) -> int:
        """Returns the number of threads on all the workers."""
        threads: dict[str, int] = self._call(self.client.nthreads, callback_timeout=REPLY_SECONDS)
        return sum(threads.values())

    def send_course(self, course: bytes) -> None:
        """Sends the course as a task and not as scattered data, so that it outlives the worker that holds it."""
        self.course = self._call(self.client.submit, bytes, course, pure=False)

    def start_grading(self, work: list[Gathered]) -> Any:
        """Returns the Dask future of the task that grades these submissions."""
        task = self._call(self.client.submit, _grade, self.run, self.course, pickle.dumps(work), pure=False, retries=2)
        task.add_done_callback(self.finished.put)
        return task

    def next_outcome(self) -> tuple[Any, list[Result] | Exception]:
        """Waits for any task to end, and returns it with its results or its error."""
        while True:
            try:
                task = self.finished.get(timeout=POLL_SECONDS)
            except queue.Empty:
                self._wait_for_a_worker()
                continue
            try:
                return task, task.result(timeout=REPLY_SECONDS)
            except UsageError:
                raise
            except Exception as error:
                if task.status not in ("lost", "pending"):
                    self._wait_for_a_worker()
                    return task, error
                task.add_done_callback(self.finished.put)  # its results died with their worker, so it runs again

    def close(self) -> None:
        """Ends this run's grading processes on the workers, if they can be reached, and disconnects."""
        if not self.is_gone:
            with suppress(Exception):
                self._call(self.client.run, _finish, self.run, callback_timeout=REPLY_SECONDS)
        with suppress(Exception):
            self.client.close(timeout=REPLY_SECONDS)

    def _wait_for_a_worker(self) -> None:
        deadline = time.monotonic() + RESTART_SECONDS
        while not self.count_threads():
            if time.monotonic() > deadline:
                raise self._give_up(f"The cluster at {self.address} has had no workers for {RESTART_SECONDS} seconds.")
            time.sleep(POLL_SECONDS)

    def _call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Calls a method of the client that needs the scheduler."""
        problem = f"The connection to the Dask scheduler at {self.address} was lost."
        # The course is cancelled when the connection breaks, even if a new scheduler then takes the address.
        if self.client.status != "running" or (self.course is not None and self.course.cancelled()):
            raise self._give_up(problem)
        try:
            return method(*arguments, **options)
        except Exception as error:  # Dask raises several kinds for this, among them a plain Exception
            raise self._give_up(problem) from error

    def _give_up(self, problem: str) -> GraderFault:
        self.is_gone = True
        return GraderFault(f"{problem} What was graded is kept. Once the cluster is back, run the same command again.")


def _grade(run: str, course: bytes, work: bytes) -> Any:
    """Grades some submissions on a worker, in that thread's own grading process."""
    key = (run, threading.get_ident())
    try:
        if key not in _graders or _graders[key].poll() is not None:
            command, pipe = [sys.executable, "-m", "grader.runs.remote"], subprocess.PIPE
            _graders[key] = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
            )
            _ask(_graders[key], course)
        return _ask(_graders[key], work)
    except BaseException:
        if key in _graders:
            _close(_graders.pop(key))
        raise


def _ask(process: "subprocess.Popen[bytes]", message: bytes) -> Any:
    assert process.stdin and process.stdout
    process.stdin.write(message)
    process.stdin.flush()
    reply = pickle.load(process.stdout)
    if isinstance(reply, Exception):
        raise reply
    return reply


def _finish(run: str) -> None:
    for key in [key for key in _graders if key[0] == run]:
        threading.Thread(target=_close, args=(_graders.pop(key),)).start()


def _close(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        process.communicate()
