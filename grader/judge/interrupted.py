"""Forgives what an experiment left half done because it needs something that only its author's machine has."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from grader.judge.scheduler import Scheduler, is_better
from grader.sandbox.stops import StopCode, Stopped
from grader.wire.calls import Raised

if TYPE_CHECKING:
    from grader.judge.run import SubmissionRun

_INTERRUPTIONS = frozenset({"OSError", "ImportError", "EOFError"})


def try_without_interrupted(run: "SubmissionRun") -> None:
    """Judges a wrong answer again, leaving out each interrupted statement that may have changed what it reads.

    A statement counts as interrupted if it raised an error for lack of a process, a file, a library or input.
    """
    failed = [
        each.statement.number
        for each in run.loaded.failures
        if isinstance(each.cause, Raised) and not _INTERRUPTIONS.isdisjoint(each.cause.ancestry)
    ]
    if not failed or not (graph := run.dependencies):
        return
    wrong = [judge for judge in run.lost() if judge in run.verdicts and run.verdicts[judge].failures]
    culprits = {judge: [each for each in failed if graph.may_spoil(each, judge.question.name)] for judge in wrong}
    if not (doubtful := [judge for judge in wrong if culprits[judge]]):
        return
    session = run.session.another(whole=False)
    session.stopped |= {number: Stopped(StopCode.CRASHED) for judge in doubtful for number in culprits[judge]}
    with closing(session), run.watcher.half_the_rest(), suppress(Stopped):
        absent = session.load().absent
        again, explained = Scheduler(run.plan, session).judged([j for j in doubtful if j.question.name not in absent])
        for judge in (judge for judge, verdict in again.items() if is_better(verdict.result, run.results[judge])):
            run.verdicts[judge], run.results[judge] = again[judge], explained[judge]
            run.improved.add(judge)
