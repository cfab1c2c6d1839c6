"""Gathers the answers that a TA marks, from a submission's text as well as from its variables."""

import dataclasses
import re
from functools import lru_cache

from msgspec.structs import replace

from grader.judge.findings import AnswerCode
from grader.judge.plan import GradingPlan
from grader.judge.run import SubmissionRun
from grader.model.result import QuestionResult
from grader.model.text import printable
from grader.questions.kinds.written import MAX_TEXT, WrittenJudge
from grader.sandbox.interface import Sandbox
from grader.submission.read import Submission
from grader.submission.sheet import WRITTEN_CODE
from grader.submission.typed import misquoted_text, with_backslashes
from grader.submission.written import Handout, HandWork
from grader.wire.messages import Absence, Lack

MAX_EXCERPTS = 50  # of one answer


def run_with_written(plan: GradingPlan, sandbox: Sandbox, submission: Submission) -> SubmissionRun:
    """Runs a submission, and adds the results of its hand-marked questions. One with no variable needs no running."""
    work = _handout_of(plan).find_work(submission.originals)
    by_hand = [judge for judge in plan.judges if isinstance(judge, WrittenJudge)]
    unrun = [judge for judge in by_hand if not _may_be_variable(judge, work, submission)]
    judges = tuple(judge for judge in plan.judges if judge not in unrun)
    run = SubmissionRun(dataclasses.replace(plan, judges=judges) if unrun else plan, sandbox, submission)
    if judges:
        run.run()
    run.plan = plan
    absent = {judge.question.name: Absence(Lack.NOT_STARTED) for judge in unrun}
    run.loaded = replace(run.loaded, absent=run.loaded.absent | absent)
    run.results |= {judge: judge.unanswered("missing", AnswerCode.NOT_STARTED.found()) for judge in unrun}
    for judge in by_hand:
        typed = "" if judge in unrun else _text_of_variable(judge, run)
        run.results[judge] = _result(judge, typed, work.get(judge.question.name, HandWork())) or run.results[judge]
    return run


@lru_cache(maxsize=8)
def _handout_of(plan: GradingPlan) -> Handout:
    return Handout(plan.setup.stubs, {judge.question.name: judge.question.kind for judge in plan.judges})


def _may_be_variable(judge: WrittenJudge, work: dict[str, HandWork], submission: Submission) -> bool:
    name = judge.question.name
    if judge.question.kind == WRITTEN_CODE:
        return False
    return name not in work or bool(re.search(rf"(?<![\w`'\"-]){name}\b(?! *= *None\b)", submission.code))


def _text_of_variable(judge: WrittenJudge, run: SubmissionRun) -> str:
    """Returns the string that answers a question, as the student typed it."""
    name, submission, text = judge.question.name, run.submission, run.results[judge].written or ""
    absence = run.loaded.absent.get(name)
    if absence and absence.failure:
        label = absence.failure.statement.label
        blocks = (block for source in submission.sources for block in source.blocks if block.label == label)
        return (misquoted_text(name, blocks, run.plan.setup.questions) or text).strip()
    return with_backslashes(text, submission.code).strip() if text else ""


def _result(judge: WrittenJudge, typed: str, work: HandWork) -> QuestionResult | None:
    """Returns the result that waits for a mark, or None if nothing was written."""
    text = "\n\n".join(dict.fromkeys(filter(None, [typed, *work.texts])))
    if not text:
        return None
    result = replace(judge.result_of(text), images=work.images())
    if judge.question.kind != WRITTEN_CODE:
        return result
    excerpts = list({each.text: each for each in work.excerpts}.values())[:MAX_EXCERPTS]
    shown = (replace(each, label=printable(each.label), text=each.text[:MAX_TEXT]) for each in excerpts)
    return replace(result, excerpts=tuple(shown))
