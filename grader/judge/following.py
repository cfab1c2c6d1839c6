"""Gives follow-through credit: an answer that uses a wrong one is judged again, with the reference in its place."""

import inspect
import logging
from contextlib import closing, suppress
from types import FunctionType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.judge.findings import SubmissionCode
from grader.judge.lender import Loan
from grader.judge.scheduler import Scheduler, is_better
from grader.model.result import CheckResult, QuestionResult
from grader.questions.base import QuestionCode, QuestionJudge, failed
from grader.questions.checked_judge import CheckedJudge
from grader.sandbox.stops import Stopped
from grader.wire.messages import Lack, StandIn
from grader.wire.tree import tag_of

if TYPE_CHECKING:
    from grader.judge.run import SubmissionRun

log = logging.getLogger(__name__)


def replaceable_for(run: "SubmissionRun", judge: QuestionJudge) -> list[QuestionJudge]:
    """Returns the answers that one uses, whose place the reference could take if they were wrong.

    Answers that use each other are left out, or each could be written in terms of the other, and neither solved.
    """
    plan, question = run.plan, judge.question
    follows = (
        plan.settings.follow_through if question.options.follow_through is None else question.options.follow_through
    )
    if not (follows and plan.lender and run.dependencies) or judge.needs_own_child:
        return []
    uses = run.answers_used_by(judge)
    return [other for other in uses if other.question.can_stand_in and judge not in run.answers_used_by(other)]


def follow_through(run: "SubmissionRun") -> None:
    """Tries again each lost answer that uses a wrong attempt at another question. The better score counts."""
    begun = [judge for judge in run.lost() if _is_begun(run, judge)]
    if len(begun) < 2 or not run.plan.lender:
        return
    attempts = [judge for judge in begun if _is_attempt(run, judge)]
    for judge in begun:
        used = (other for other in replaceable_for(run, judge) if other in attempts)
        if wrong := [other for other in used if not _is_shortcut(run, judge, other)]:
            _try_again(run, judge, wrong)


def _try_again(run: "SubmissionRun", judge: QuestionJudge, wrong: list[QuestionJudge]) -> None:
    """Judges one answer beside stand-ins. It has a child and a loan to itself, so no other can use up its calls."""
    assert run.plan.lender
    name, names = judge.question.name, tuple(other.question.name for other in wrong)
    log.info("Trying %s again, with the reference's %s", name, ", ".join(names))
    stand_ins = [_stand_in(each, each.question.name in run.loaded.absent) for each in wrong]
    loan = Loan(run.plan.lender, stand_ins, {each: each for each in names}, is_excused=True)
    session = run.session.another(judge in run.improved, loan)
    with closing(session), run.watcher.half_the_rest(), suppress(Stopped):
        if name not in session.load().absent:
            _keep_better(run, judge, Scheduler(run.plan, session).score([judge])[judge].result, names)
    if loan.is_used_up and not run.results[judge].has_full_marks:
        run.findings.append(SubmissionCode.NOT_FOLLOWED.found(name=name, used=", ".join(names)))


def _stand_in(judge: QuestionJudge, is_absent: bool) -> StandIn:
    """Describes the stand-in for one answer, with the container that each of its parameters has in the cases."""
    name = judge.question.name
    if not isinstance(judge, CheckedJudge) or not inspect.isfunction(judge.suite.reference):
        return StandIn(name, judge.question.is_variable, is_absent)
    cases, containers = judge.locked[judge.suite.checks[0].name].scored.inputs, {}
    for parameter in inspect.signature(judge.suite.reference).parameters:
        tags = {tag_of(case[parameter]) for case in cases if parameter in case} - {""}
        containers[parameter] = tags.pop() if tags in ({"array"}, {"list"}) else ""
    return StandIn(name, False, is_absent, containers, is_seeded="seed" in judge.suite.observation.inputs)


def _is_shortcut(run: "SubmissionRun", judge: QuestionJudge, other: QuestionJudge) -> bool:
    """Says whether an answer hands its work to `other`, and so gets no follow-through from it.

    That is so if `other` is a later question that scored 0, and the reference's answer does not call it.
    """
    suite, order = judge.question.check_suite, run.plan.judges.index
    if not (suite and inspect.isfunction(suite.reference)):
        return False
    if order(other) < order(judge) or run.verdicts[other].result.score:
        return False
    return other.question.name not in _names_reached_by(suite.reference)


def _names_reached_by(function: FunctionType) -> set[str]:
    """Returns the names that a function uses, with those that its inner functions and its helpers use."""
    names, waiting = set[str](), [function.__code__]
    for code in waiting:  # grows as it goes
        values = (function.__globals__.get(name) for name in set(code.co_names) - names)
        helpers = (inspect.unwrap(value) for value in values if callable(value))
        waiting += [helper.__code__ for helper in helpers if inspect.isfunction(helper)]
        waiting += filter(inspect.iscode, code.co_consts)
        names.update(code.co_names)
    return names


def _is_begun(run: "SubmissionRun", judge: QuestionJudge) -> bool:
    """Says whether the student wrote anything for a question. A variable may be None only because a call gave that."""
    absence = run.loaded.absent.get(judge.question.name)
    return judge in run.verdicts and (
        run.results[judge].is_answered or bool(absence and absence.lack is Lack.GAVE_NONE)
    )


def _is_attempt(run: "SubmissionRun", judge: QuestionJudge) -> bool:
    """Says whether a wrong answer is a real try. A constant is none, unless it is a function that forgot `return`."""
    verdict, graph = run.verdicts[judge], run.dependencies
    if graph is None or (verdict.failures and verdict.result.checks[0].status == "missing"):
        return False
    definitions = [graph.binders[name][-1] for name in graph.roots(judge.question.name)]
    if judge.question.is_variable:
        return not all(each.is_fixed for each in definitions)
    if all(each.is_filler for each in definitions):
        return False
    if verdict.returns_nothing:
        return not all(each.ignores_arguments for each in definitions)
    return not verdict.is_constant


def _keep_better(run: "SubmissionRun", judge: QuestionJudge, second: QuestionResult, names: tuple[str, ...]) -> None:
    """Records a second try that scored more. Of one that scored the same, only the hints are kept."""
    first = run.results[judge]
    if second.score is None:
        return
    if is_better(second, first):
        checks = tuple(_silenced(new, old) for new, old in zip(second.checks, first.checks, strict=True))
        run.results[judge] = replace(first, score=second.score, checks=checks, followed=names)
        run.improved.add(judge)
    elif second.score == first.score:  # a mistake of its own may only now be recognised
        pairs = zip(second.checks, first.checks, strict=True)
        hinted = (
            replace(old, mistake=new.mistake, hint=new.hint) if new.hint and old.cost else old for new, old in pairs
        )
        run.results[judge] = replace(first, checks=tuple(hinted))


def _silenced(new: CheckResult, old: CheckResult) -> CheckResult:
    """Returns a check's second result with the first one's words. Code that has called the reference could quote it."""
    if new.status == "passed":
        return new
    if old.status == "passed":
        return replace(failed(new, new.status, QuestionCode.CASE_NOT_SHOWN.found()), behaviour="")
    return replace(old, earned=new.earned, mistake=new.mistake, hint=new.hint)
