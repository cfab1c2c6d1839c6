"""Grades on an existing Dask cluster. The course and the submissions travel with the tasks: no disk is shared."""

import os
import pickle
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from grader.model.errors import GraderFault, UsageError
from grader.model.result import Digests, Result
from grader.runs.task import GradingTask, engine_digest
from grader.submission.entry import Entry
from grader.submission.files import Gathered, gather

MOST_IN_A_TASK, TASKS_A_THREAD, TASK_BYTES = 16, 3, 2**23
_graders: dict[tuple[str, int], "subprocess.Popen[bytes]"] = {}  # on a worker, by run and thread


def grade_on_cluster(
    grading: GradingTask, entries: Sequence[Entry], address: str, lost: Callable[[Entry, str], Result]
) -> Iterator[Result]:
    """Yields each entry's result. `lost` makes one for an entry that the cluster could not grade."""
    try:
        import distributed
    except ImportError:
        raise UsageError('--cluster needs Dask. In a checkout of pac-grader: pip install ".[cluster]"') from None
    dask: Any = distributed
    try:
        client = dask.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"There is no Dask scheduler at {address}: {error}") from None
    assignment, digests, run = grading.assignment, grading.digests, uuid.uuid4().hex
    files = assignment.packed()
    with client:
        threads = sum(client.nthreads().values())
        if not threads:
            raise UsageError(f"The cluster at {address} has no workers.")
        # As a task and not scattered data, so that it outlives the worker that holds it.
        course = client.submit(
            bytes, pickle.dumps((files, assignment.name, grading.sandbox, engine_digest())), pure=False
        )
        size, waiting = max(1, min(MOST_IN_A_TASK, len(entries) // (8 * threads))), list(reversed(entries))
        running, held = dask.as_completed(loop=client.loop), dict[Any, list[Entry]]()
        try:
            while waiting or held:
                while waiting and len(held) < TASKS_A_THREAD * threads:
                    work: list[Gathered] = []
                    taken, room = [], TASK_BYTES
                    while waiting and len(work) < size and room > 0:
                        entry = waiting.pop()
                        try:
                            work.append(gather(entry, assignment.settings.limits))
                        except GraderFault as error:
                            yield lost(entry, str(error))
                            continue
                        taken.append(entry)
                        room -= sum(map(len, work[-1].files.values()))
                    task = client.submit(_grade, run, course, pickle.dumps(work), pure=False, retries=2)
                    held[task] = taken
                    running.add(task)
                task = next(running)
                yield from _results(task, held.pop(task), digests, lost)
        finally:
            with suppress(Exception):
                client.run(_finish, run)


def _results(task: Any, entries: list[Entry], digests: Digests, lost: Callable[[Entry, str], Result]) -> list[Result]:
    try:
        results = task.result()
    except UsageError:
        raise
    except Exception as error:
        return [lost(entry, f"The cluster could not grade this: {error!r}") for entry in entries]
    return [replace(result, digests=replace(digests, submission=result.digests.submission)) for result in results]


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
