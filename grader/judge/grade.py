"""Grades one submission, from its files to its result."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from grader.judge.diagnosis import Diagnosis
from grader.judge.findings import FaultCode, SubmissionCode
from grader.judge.kept_state import point_out_kept_state
from grader.judge.plan import GradingPlan
from grader.judge.run import SubmissionRun, has_error
from grader.model.errors import GraderFault
from grader.model.findings import Audience, Finding, sentences_for
from grader.model.result import Digests, GradedAttempt, Result, total
from grader.model.text import printable
from grader.questions.base import QuestionCode, QuestionJudge
from grader.sandbox.interface import Sandbox
from grader.submission.entry import Entry
from grader.submission.files import Gathered, gather
from grader.submission.read import Submission, read_submission

log = logging.getLogger(__name__)


def grade_work(plan: GradingPlan, sandbox: Sandbox, work: Entry | Gathered, digests: Digests) -> Result:
    """Reads and grades one student's files. If the grader itself fails, the result has a `fault` and no score."""
    limits, student = plan.settings.limits, work.student
    try:
        gathered = work if isinstance(work, Gathered) else gather(work, limits)
        blank = blank_result(plan, student, replace(digests, submission=gathered.fingerprint()))
        submission = read_submission(gathered, plan.setup.exercises, plan.support, limits)
        del gathered  # it may be large
        own = (source for source in submission.sources if source.path not in plan.support)
        text = {printable(block.label): block.text for source in own for block in source.blocks}
        result = grade_submission(plan, sandbox, submission, replace(blank, attempts=(GradedAttempt(None, text),)))
    except (GraderFault, OSError) as error:
        result = ungraded_result(plan, student, digests, str(error))
    log.info("%s: %s", printable(student), printable(result.fault) or f"the automatic score is {result.score}")
    return result


def blank_result(plan: GradingPlan, student: str, digests: Digests) -> Result:
    """Returns a result with no score and no questions."""
    return Result(
        student=student,
        course=plan.settings.id,
        assignment=plan.assignment,
        score=None,
        max_score=plan.max_score,
        reveal="counterexamples" if plan.is_public else plan.settings.feedback,
        digests=digests,
    )


def ungraded_result(plan: GradingPlan, student: str, digests: Digests, reason: str) -> Result:
    """Returns the result of work on which the grader itself failed."""
    return _with_findings(blank_result(plan, student, digests), [], [FaultCode.GRADER_FAILED.found(reason=reason)])


def grade_submission(plan: GradingPlan, sandbox: Sandbox, submission: Submission, blank: Result) -> Result:
    """Fills in a blank result for a submission that has been read."""
    if not submission.sources:
        return _with_findings(blank, submission.findings)
    if other := _other_handout(plan, submission):
        return _with_findings(blank, [other])
    run = _run(plan, sandbox, submission)
    point_out_kept_state(run)
    diagnosis = Diagnosis(run, is_confined=bool(sandbox.protections))
    results = {judge: diagnosis.result_of(judge) for judge in plan.judges}
    if submission.unread and not any(result.is_answered for result in results.values()):
        files = ", ".join(list(submission.unread)[:5])
        return _with_findings(blank, [*submission.findings, SubmissionCode.ANSWERS_UNREAD.found(files=files)])
    faults = [
        verdict.fault for judge, verdict in run.verdicts.items() if verdict.fault and not judge.question.options.dropped
    ]
    for fault, excused in _machine_faults(run, diagnosis, sandbox.folder):
        faults += [fault] if excused else []
        results |= {judge: judge.unanswered("ungraded", QuestionCode.NOT_CHECKED.found()) for judge in excused}
    dropped = (judge for judge in plan.judges if judge.question.options.dropped)
    results |= {judge: replace(results[judge], score=judge.question.points, is_dropped=True) for judge in dropped}
    questions = tuple(results.values())
    graded = replace(blank, score=total(questions), questions=questions, protections=sandbox.protections)
    return _with_findings(graded, [*submission.findings, *diagnosis.findings()], faults)


def _run(plan: GradingPlan, sandbox: Sandbox, submission: Submission) -> SubmissionRun:
    if any(judge.question.is_marked_by_hand for judge in plan.judges):
        from grader.judge.written import run_with_written

        return run_with_written(plan, sandbox, submission)
    run = SubmissionRun(plan, sandbox, submission)
    run.run()
    return run


def _with_findings(result: Result, findings: Sequence[Finding], faults: Sequence[Finding] = ()) -> Result:
    """Adds findings to a result: as data, and worded for each of its readers."""
    if not findings and not faults:
        return result
    fault = " ".join(sentences_for(Audience.TA, faults))
    return replace(
        result,
        notes=sentences_for(Audience.STUDENT, findings),
        attention=(*sentences_for(Audience.TA, findings), *filter(None, [fault])),
        findings=tuple(finding.record() for finding in (*findings, *faults)),
        fault=fault,
    )


def _other_handout(plan: GradingPlan, submission: Submission) -> Finding | None:
    """Returns a finding if the work began from handouts, and none of them is this assignment's."""
    ours, handouts = (plan.settings.id, plan.assignment), submission.handouts()
    if not handouts or ours in handouts:
        return None
    course, assignment = min(handouts)
    if course == plan.settings.id:
        return SubmissionCode.OTHER_ASSIGNMENT.found(theirs=assignment, ours=plan.assignment)
    return SubmissionCode.OTHER_COURSE.found(theirs=course, ours=plan.settings.id)


def _machine_faults(run: SubmissionRun, diagnosis: Diagnosis, folder: str) -> list[tuple[Finding, list[QuestionJudge]]]:
    """Returns what was wrong with the machine, by the judge's own view, with the losses that it may have caused."""
    started = [judge for judge in diagnosis.lost if diagnosis.is_started(judge)]
    if not started:
        return []
    faults = []
    if missing := [name for name in run.session.libraries if name in run.plan.missing_libraries]:
        faults.append((FaultCode.LIBRARY_MISSING.found(libraries=", ".join(missing)), started))
    run.watcher.check_disk()
    if run.watcher.disk_was_full:
        faults.append((FaultCode.DISK_FULL.found(folder=folder), [j for j in started if _may_need_disk(run, j)]))
    return faults


def _may_need_disk(run: SubmissionRun, judge: QuestionJudge) -> bool:
    """Says whether an answer raised an exception or uses files. A full disk cannot explain any other loss."""
    return has_error(run.results[judge]) or not run.dependencies or run.dependencies.uses_files(judge.question.name)
