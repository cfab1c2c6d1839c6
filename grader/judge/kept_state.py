"""Tells a student when a shown result may come from earlier calls, so that a fresh run would not give it."""

from contextlib import closing
from functools import partial

from msgspec.structs import replace

from grader.checks.behaviour import are_alike
from grader.checks.dialogue import Dialogue
from grader.checks.trial import Trial
from grader.judge.cache import CachedDialogue
from grader.judge.findings import AnswerCode
from grader.judge.run import SubmissionRun
from grader.judge.scheduler import Scheduler
from grader.questions.checked_judge import CheckedJudge


def point_out_kept_state(run: SubmissionRun) -> None:
    """Tries again, in a fresh child, each wrong function that uses something changeable. No score changes."""
    for judge in run.lost():
        if not isinstance(judge, CheckedJudge) or not (failing := _compared_trial(run, judge)):
            continue
        if run.is_self_contained(judge):
            continue
        dialogue = CachedDialogue(run.plan.cache, None, partial(_varies, judge, failing))
        with closing(run.session.another(run.session.runs_everything or judge in run.improved)) as session:
            if not (Scheduler(run.plan, session).try_to_hold(judge, dialogue) and dialogue.conclusion):
                continue
        result, advice = run.results[judge], str(AnswerCode.KEEPS_STATE.found())
        checks = (
            replace(each, hint=f"{each.hint} {advice}".lstrip()) if each.counterexample else each
            for each in result.checks
        )
        run.results[judge] = replace(result, checks=tuple(checks))


def _compared_trial(run: SubmissionRun, judge: CheckedJudge) -> Trial | None:
    """Returns a failed trial of a comparison, if its cases are shown and it should always give one result."""
    question = judge.question
    if judge not in run.verdicts or question.is_variable or not question.is_repeatable:
        return None
    if run.plan.is_public or not run.plan.shows_cases(judge) or run.results[judge].followed:
        return None
    trials = (each.trial for each in run.verdicts[judge].failures.values() if each.status in ("failed", "error"))
    return next((trial for trial in trials if trial.check.function is None and trial.replies), None)


def _varies(judge: CheckedJudge, failing: Trial) -> Dialogue[bool]:
    """Says whether a case gives another result as the first call, or after all the others, than when it was scored."""
    check, case = failing.check, failing.case
    trials = (yield from judge.run({check: [case, *judge.locked[check.name].scored.inputs, case]}))[check]
    return not all(are_alike(judge.suite, each.replies, failing.replies) for each in (trials[0], trials[-1]))
