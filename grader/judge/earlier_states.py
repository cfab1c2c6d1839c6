"""Forgives a variable that was right until the student changed it in place, in working on a later question."""

from contextlib import closing, suppress
from typing import TYPE_CHECKING

from grader.judge.dependencies import bare_name
from grader.judge.findings import SubmissionCode
from grader.judge.scheduler import MAX_EARLIER, Scheduler
from grader.sandbox.stops import Stopped

if TYPE_CHECKING:
    from grader.judge.run import SubmissionRun


def try_earlier_states(run: "SubmissionRun") -> None:
    """Judges a wrong variable as it stood before each later change, if another answer uses it or was tried on it."""
    wrong = [
        judge
        for judge in run.lost()
        if judge.question.is_variable and judge in run.verdicts and run.verdicts[judge].failures
    ]
    if not wrong or not (graph := run.dependencies):
        return
    used = {name for judge in run.plan.judges for name in graph.used_by(judge.question.name)}
    called = {judge.question.name for judge in run.plan.judges if not judge.question.is_variable}
    changes = {}
    for judge in wrong:
        numbers = graph.changes_to(judge.question.name)[:MAX_EARLIER]
        read_first = {bare_name(name) for number in numbers[:1] for name in graph.statements[number].reads}
        if numbers and (judge.question.name in used or read_first & called):
            changes[judge] = numbers
    if not changes:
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
