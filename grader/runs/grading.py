"""Grades many submissions: in this process, on every core, or on a cluster."""

import logging
import sys
from collections.abc import Generator, Sequence
from contextlib import nullcontext

from grader.cases.workers import core_count
from grader.model.result import Digests, Result
from grader.runs.task import GradingTask
from grader.submission.entry import Entry

log = logging.getLogger(__name__)
ENTRIES_PER_WORKER = 4  # fewer do not repay a worker's start


def grade_all(
    task: GradingTask, entries: Sequence[Entry], jobs: int | None = None, cluster: str | None = None
) -> Generator[Result, None, None]:
    """Yields one result for each entry, in any order."""
    if not entries:
        return
    workers = min(jobs or min(core_count(), -(-len(entries) // ENTRIES_PER_WORKER)), len(entries))
    log.info("Grading %d submissions %s", len(entries), "on the cluster" if cluster else f"{workers} at a time")
    if cluster is None and workers == 1:
        with task.grading() as grade:
            yield from map(grade, entries)
        return
    from grader.judge.grade import ungraded_result

    plan = task.plan  # loaded now, so that forked workers start with it

    def lost(entry: Entry, reason: str) -> Result:
        return ungraded_result(plan, entry.student, Digests(), reason)

    if cluster is not None:
        from grader.runs.cluster import grade_on_cluster

        yield from grade_on_cluster(task, entries, cluster, lost)
    else:
        from grader.runs.pool import grade_in_pool
        from grader.sandbox.template import shared_template

        with shared_template() if sys.platform == "linux" and task.sandbox != "off" else nullcontext():
            yield from grade_in_pool(task, entries, workers, lost)
