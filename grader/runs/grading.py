"""Grading many entries: in this process, on every core, or on a cluster."""

import os
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.layout import PACKAGE, Assignment, digest
from grader.course.lock import current_lock
from grader.model.result import Digests, Result
from grader.sandbox.choose import Mode, Opening
from grader.submission.entry import Entry

if TYPE_CHECKING:
    from collections.abc import Callable

    from grader.judge.exam import Exam
    from grader.submission.files import Gathered

ENTRIES_PER_WORKER = 4  # fewer do not repay a worker's start


@dataclass(frozen=True)
class Job:
    assignment: Assignment
    secrets: tuple[Path, ...]
    sandbox: Mode


@lru_cache(maxsize=1)
def engine_digest() -> str:
    """Of the code that decides a result."""
    folders = ("course", "inside", "judge", "model", "sandbox", "submission")
    sources = [path.read_bytes() for folder in folders for path in sorted((PACKAGE / folder).glob("*.py"))]
    return digest(sources)


def _digests(assignment: Assignment) -> Digests:
    names = tuple(f"{name.lower()}-" for name in assignment.settings.libraries)
    installed = [entry for root in sys.path if os.path.isdir(root) for entry in os.listdir(root)]
    versions = sorted(entry for entry in installed if entry.lower().startswith(names))
    return Digests("", assignment.digest(), digest(engine_digest(), sys.version, versions))


def prepare(assignment: Assignment) -> Digests:
    """Brings the lock up to date. With a fresh one, this imports nothing of the course."""
    if not current_lock(assignment):
        from grader.course.reference import load_reference
        from grader.judge.exam import fresh_lock

        fresh_lock(load_reference(assignment))
    return _digests(assignment)


@contextmanager
def grader_for(job: Job, exam: "Exam | None" = None) -> Iterator["Callable[[Entry | Gathered], Result]"]:
    """The one grading function, with a sandbox of its own that has passed its proof."""
    with closing(Opening(job.assignment, job.secrets, job.sandbox)) as opening:
        from grader.judge.exam import hidden_exam
        from grader.judge.grade import grade

        ready = exam or hidden_exam(job.assignment)
        sandbox, digests = opening.finish(ready.setup), _digests(job.assignment)

        def grade_entry(entry: "Entry | Gathered") -> Result:
            result = grade(ready, sandbox, entry, digests)
            # A process killed from outside deserves a second try.
            return grade(ready, sandbox, entry, digests) if result.fault and not result.questions else result

        yield grade_entry


def grade_all(
    job: Job, entries: Sequence[Entry], jobs: int | None = None, cluster: str | None = None
) -> Generator[Result, None, None]:
    """One result an entry, in any order."""
    if not entries:
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(jobs or min(cores, -(-len(entries) // ENTRIES_PER_WORKER)), len(entries))
    if cluster is None and workers == 1:
        with grader_for(job) as grade_entry:
            yield from map(grade_entry, entries)
        return
    from grader.judge.exam import hidden_exam
    from grader.judge.grade import blank_result

    exam = hidden_exam(job.assignment)

    def lost(entry: Entry, why: str) -> Result:
        return blank_result(exam, entry.student, Digests(), why)

    if cluster is not None:
        from grader.runs.cluster import grade_on_cluster

        yield from grade_on_cluster(job, entries, cluster, _digests(job.assignment), lost)
    else:
        from grader.runs.pool import grade_in_pool

        yield from grade_in_pool(job, exam, entries, workers, lost)
