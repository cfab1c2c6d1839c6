"""Forgives a variable that was right until the student changed it in place, in working on a later question."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from grader.judge.findings import SubmissionCode
from grader.judge.scheduler import MAX_EARLIER, Scheduler
from grader.sandbox.stops import Stopped

if TYPE_CHECKING:
    from grader.judge.run import SubmissionRun


def try_earlier_states(run: "SubmissionRun") -> None:
    """Judges each wrong variable that another answer uses as it stood before each later change to it."""
    wrong = [
        judge
        for judge in run.lost()
        if judge.question.is_variable and judge in run.verdicts and run.verdicts[judge].failures
    ]
    if not wrong or not (graph := run.dependencies):
        return
    used = {name for judge in run.plan.judges for name in graph.used_by(judge.question.name)}
    changes = {
        judge: graph.changes_to(judge.question.name)[:MAX_EARLIER] for judge in wrong if judge.question.name in used
    }
    if not (changes := {judge: numbers for judge, numbers in changes.items() if numbers}):
        return
    session = run.session.another(whole=False)
    session.copies = {judge.question.name: numbers for judge, numbers in changes.items()}
    with closing(session), run.watcher.half_the_rest(), suppress(Stopped):
        scheduler = Scheduler(run.plan, session)
        for judge, numbers in changes.items():
            name = judge.question.name
            if found := scheduler.earlier_right(judge, min(len(numbers), session.load().replaced.get(name, 0))):
                statement = graph.statements[numbers[-found[0]]]
                run.verdicts[judge], run.results[judge] = found[1], found[1].result
                run.findings.append(
                    SubmissionCode.CHANGED_LATER.found(name=name, label=statement.label, line=statement.line)
                )
