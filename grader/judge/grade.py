"""Grading one submission, from its files to its result."""

import re
import shutil

from msgspec.structs import replace

from grader.inside.protocol import NOT_STARTED, Loaded
from grader.judge.exam import Exam
from grader.judge.sitting import Sitting, absent
from grader.judge.verdict import Verdict
from grader.model.errors import GraderFault
from grader.model.findings import Audience, sentences_for
from grader.model.result import Digests, QuestionResult, Result, total
from grader.model.settings import MB
from grader.sandbox.process import Sandbox
from grader.sandbox.session import Session
from grader.sandbox.watch import Stopped, Watch
from grader.submission.entry import Entry
from grader.submission.files import Gathered, gather
from grader.submission.read import Submission, read_submission

NOT_CHECKED = "The grader could not check this. It is not your fault."
_PROCESSES = re.compile(r"multiprocessing|ProcessPool|(?<!import )(?<!_)subprocess\.|os\.(?:fork|system|popen)")
_BECAUSE = ". This may be because "
MAX_NOTES, MAX_NOTE = 60, 500


def blank_result(exam: Exam, student: str, digests: Digests, fault: str = "") -> Result:
    settings = exam.settings
    return Result(
        student=student,
        course=settings.id,
        assignment=exam.assignment,
        score=None,
        max_score=exam.max_score,
        attention=(fault,) if fault else (),
        fault=fault,
        reveal="counterexamples" if exam.public else settings.feedback,
        digests=digests,
    )


def grade(exam: Exam, sandbox: Sandbox, entry: Entry | Gathered, digests: Digests) -> Result:
    limits = exam.settings.limits
    try:
        gathered = entry if isinstance(entry, Gathered) else gather(entry, limits)
        blank = blank_result(exam, entry.student, replace(digests, submission=gathered.fingerprint()))
        submission = read_submission(gathered, exam.setup.questions, exam.support, limits)
        del gathered
        return grade_submission(exam, sandbox, submission, blank)
    except (GraderFault, OSError) as error:
        return blank_result(exam, entry.student, digests, str(error))


def grade_submission(exam: Exam, sandbox: Sandbox, submission: Submission, blank: Result) -> Result:
    problems = sentences_for(Audience.TA, submission.findings)
    refusal = problems if not submission.sources else _other_handout(exam, submission)
    if refusal:
        return replace(blank, notes=tuple(refusal), attention=tuple(refusal))
    settings = exam.settings
    libraries = submission.imports(settings.libraries)
    missing = [name for name in libraries if name in exam.missing_libraries]
    own_seconds = {exam.number(e): e.question.seconds for e in exam.examiners if e.question.seconds}
    session = Session(sandbox, submission, libraries, Watch(settings.limits, own_seconds))
    try:
        result = _sit(Sitting(exam, session), submission, replace(blank, protections=sandbox.protections))
    finally:
        session.end()
    if missing:
        return _excused(result, f"The course permits {', '.join(missing)}, which is not installed here. Install it.")
    if result.score != result.max_score and _disk_was_full(result, sandbox.folder, settings.limits.scratch_mb):
        return _excused(result, f"The disk that holds {sandbox.folder} is full.")
    return result


def _other_handout(exam: Exam, submission: Submission) -> list[str]:
    ours, handouts = (exam.settings.id, exam.assignment), submission.handouts()
    if not handouts or ours in handouts:
        return []
    course, assignment = min(handouts)
    if course == ours[0]:
        return [f"This is work on the assignment {assignment}, not {ours[1]}. Grade it with --assignment {assignment}."]
    return [
        f"This is work on a handout of the course {course}, not {ours[0]}. Name that course's folder with --course."
    ]


def _sit(sitting: Sitting, submission: Submission, blank: Result) -> Result:
    exam, verdicts = sitting.exam, sitting.verdicts
    try:
        loaded = sitting.session.load()
    except Stopped as stop:
        problem = f"The code could not be loaded: it {stop.what}."
        loaded = Loaded({}, {}, [problem], [problem])
        verdicts.update({e: Verdict(e.unanswered(stop.status, problem), {}) for e in exam.examiners})
    notes = [*sentences_for(Audience.STUDENT, submission.findings), *(n[:MAX_NOTE] for n in loaded.notes[:MAX_NOTES])]
    attention = [
        *sentences_for(Audience.TA, submission.findings),
        *(n[:MAX_NOTE] for n in loaded.attention[:MAX_NOTES]),
    ]
    for examiner in exam.examiners:
        name = examiner.question.name
        if examiner.locked.broken:
            verdicts[examiner] = Verdict(examiner.unanswered("ungraded", NOT_CHECKED), {}, examiner.locked.broken)
        elif absence := loaded.absent.get(name):
            message = absence.message
            if absence.status == "missing" and _typed_in_prose(name, submission.prose):
                message = f"`{name}` is in a Markdown or raw cell, which is not run. Make it a code cell."
                notes.append(message)
                attention.append(message)
            verdicts[examiner] = absent(examiner, replace(absence, message=message))
    sitting.score([examiner for examiner in exam.examiners if examiner not in verdicts])
    questions = tuple(sitting.explained(examiner) for examiner in exam.examiners)
    if failing := [e for e, q in zip(exam.examiners, questions, strict=True) if q.score not in (None, q.max_score)]:
        for examiner in failing:
            name = examiner.question.name
            if name not in loaded.absent and sitting.earlier_was_right(examiner, loaded.replaced.get(name, 0)):
                notes.append(f"`{name}` is defined more than once. The last one counts, but an earlier one was right.")
                attention.append(notes[-1])
        questions = _traced(sitting.session, questions, [examiner.question.name for examiner in failing])
        attention += _absent_exercises(questions)
        if sum(_BECAUSE in question.checks[0].message for question in questions) > 1:
            attention.append("Several answers fail because a statement that they need did not load.")
        unwritten = (question.name for question in questions if question.written == "")
        attention += [f"`{name}` has no text. It may be in a comment or a Markdown cell." for name in unwritten]
        if blank.protections and _PROCESSES.search(submission.code):
            notes.append("Graded code cannot start other processes, so multiprocessing and subprocess do not work.")
        if sitting.session.watch.total > sitting.session.watch.allowance:
            attention.append("The submission ran out of time as a whole.")
    faults = dict.fromkeys(verdict.fault for verdict in verdicts.values() if verdict.fault)
    return replace(
        blank,
        score=total(questions),
        questions=questions,
        notes=tuple(dict.fromkeys(notes)),
        attention=(*dict.fromkeys(attention), *faults),
        fault=" ".join(faults),
    )


def _typed_in_prose(name: str, prose: str) -> bool:
    return name in prose and bool(re.search(rf"^[ `>]*(?:(?:def|class) +{name}\b|{name} *=(?! *None))", prose, re.M))


def _traced(session: Session, questions: tuple[QuestionResult, ...], failing: list[str]) -> tuple[QuestionResult, ...]:
    """Names what to fix first: another failing answer that this one calls, or a statement that failed to load."""
    started = any(q.checks[0].status != "missing" or q.checks[0].counterexample for q in questions if q.name in failing)
    if not started or (len(failing) < 2 and not any(c.status == "error" for q in questions for c in q.checks)):
        return questions
    try:
        session.watch.check_total()
        traced = session.trace(failing)
    except Stopped:
        return questions
    changed = []
    for question in questions:
        calls = tuple(
            name for name in failing if name in traced.calls.get(question.name, ()) and question.name in failing
        )
        checks = question.checks
        if cause := traced.causes.get(question.name):
            because = _BECAUSE + cause[:MAX_NOTE]
            checks = tuple(
                replace(c, message=c.message.rstrip(".") + because) if "NameError" in c.message else c for c in checks
            )
        changed.append(replace(question, fix_first=calls, checks=checks))
    return tuple(changed)


def _absent_exercises(questions: tuple[QuestionResult, ...]) -> list[str]:
    begun = {q.exercise for q in questions if any(check.status != "missing" for check in q.checks)}
    untouched = [name for name in dict.fromkeys(q.exercise for q in questions) if name not in begun]
    if not begun:
        return ["No question is answered."]
    return [f"Nothing is answered in {', '.join(untouched)}."] if untouched else []


def _disk_was_full(result: Result, folder: str, scratch_mb: float) -> bool:
    """A reply can only prompt the look; what decides is the judge's own view of the disk."""
    texts = [*result.notes, *(check.message for question in result.questions for check in question.checks)]
    complained = any(sign in text for text in texts for sign in ("No space left", "No usable temporary"))
    return complained and shutil.disk_usage(folder).free < scratch_mb * MB


def _excused(result: Result, fault: str) -> Result:
    """Leaves ungraded whatever did not pass, since the machine may be to blame."""

    def excuse(question: QuestionResult) -> QuestionResult:
        if question.score in (None, question.max_score) or question.checks[0].message == NOT_STARTED:
            return question
        checks = (replace(c, status="ungraded", message=NOT_CHECKED, counterexample=None) for c in question.checks)
        return replace(question, score=None, checks=tuple(checks))

    questions = tuple(map(excuse, result.questions))
    if questions == result.questions:
        return result
    return replace(result, score=None, questions=questions, fault=fault, attention=(*result.attention, fault))
