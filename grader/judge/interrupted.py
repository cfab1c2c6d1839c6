"""Forgives what an experiment left undone, because it is too slow or needs what only its author's machine has."""

from collections.abc import Collection
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from grader.judge.scheduler import Scheduler, is_better
from grader.questions.base import QuestionJudge
from grader.sandbox.session import GuestSession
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
    wrong = [judge for judge in run.lost() if judge in run.verdicts and run.verdicts[judge].failures]
    doubtful, culprits = _spoilt_by(run, wrong, failed)
    if doubtful:
        session = run.session.another(whole=False)
        session.stopped |= {number: Stopped(StopCode.CRASHED) for number in culprits}
        _judge_again(run, session, doubtful)


def try_with_first_passes(run: "SubmissionRun") -> None:
    """Judges a lost answer again, with the work that a slow statement does before it is stopped.

    A loop may store the result that an answer reads long before it reaches its largest size.
    """
    slow = [number for number, stop in run.session.stopped.items() if stop.code is StopCode.TOO_SLOW]
    doubtful, culprits = _spoilt_by(run, [judge for judge in run.lost() if not judge.broken], slow)
    if doubtful:
        session = run.session.another(whole=False)
        session.stopped = {number: stop for number, stop in session.stopped.items() if number not in culprits}
        session.cut_short = dict.fromkeys(culprits, run.plan.settings.limits.statement_seconds / 2)
        _judge_again(run, session, doubtful)


def _spoilt_by(
    run: "SubmissionRun", judges: list[QuestionJudge], numbers: Collection[int]
) -> tuple[list[QuestionJudge], set[int]]:
    """Returns the questions whose data one of these statements may change, and the statements that may do so."""
    if not numbers or not (graph := run.dependencies):
        return [], set()
    culprits = {judge: [each for each in numbers if graph.may_spoil(each, judge.question.name)] for judge in judges}
    return [judge for judge in judges if culprits[judge]], set().union(*culprits.values())


def _judge_again(run: "SubmissionRun", session: GuestSession, doubtful: list[QuestionJudge]) -> None:
    with closing(session), run.watcher.half_the_rest(), suppress(Stopped):
        loaded = session.load()
        answered = [judge for judge in doubtful if judge.question.name not in loaded.absent]
        again, explained = Scheduler(run.plan, session).judged(answered)
        for judge in (judge for judge, verdict in again.items() if is_better(verdict.result, run.results[judge])):
            run.verdicts[judge], run.results[judge] = again[judge], explained[judge]
            run.improved.add(judge)
        if run.improved.issuperset(doubtful):
            run.forget_mended_failures(loaded)
