"""Auditing an assignment: would it give right answers full marks, and wrong ones less?"""

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from grader.authoring.locking import Locker, quietly
from grader.authoring.mutation import mutation_findings
from grader.authoring.signatures import disagreements
from grader.authoring.solution import solution_files
from grader.course.api import Code, Value
from grader.course.layout import Assignment
from grader.course.reference import Reference, load_reference
from grader.judge.describe import script
from grader.judge.exam import Exam, exam_of
from grader.judge.proxy import is_handle
from grader.judge.rounds import converse_here, local_caller
from grader.judge.verdict import Examiner
from grader.model.result import Result
from grader.model.text import points
from grader.reports.feedback import question_text
from grader.runs.grading import Job, grade_all, grader_for
from grader.student.check import public_result
from grader.submission.entry import Entry, Part
from grader.submission.files import Gathered

TRIVIAL_SHARE = 0.9
_EXPECTED = re.compile(r"_(blank|\d+(?:\.\d+)?)(?:\.[a-zA-Z]\w*)*$")


@dataclass
class Audit:
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    summary: str = ""


def audit(assignment: Assignment) -> Audit:
    reference = load_reference(assignment)
    exam, found = exam_of(reference), Audit()
    found.problems += [examiner.locked.broken for examiner in exam.examiners if examiner.locked.broken]
    found.problems += disagreements(reference)
    found.problems += [f"The course permits {name}, which is not installed." for name in exam.missing_libraries]
    if any(examiner.locked.broken for examiner in exam.examiners):
        return found
    for examiner in exam.examiners:
        found.problems += [*_unsteady(reference, examiner), *_trivial(reference, examiner), *_mistakes(examiner)]
        found.problems += _blind_checks(examiner)
    solution = Gathered("reference", solution_files(reference), [])
    stubs = Gathered("stubs", {f"{name}.py": text.encode() for name, text in assignment.stubs().items()}, [])
    with grader_for(Job(assignment, (), "preferred"), exam) as grade_entry:
        graded, untouched = grade_entry(solution), grade_entry(stubs)
    found.problems += _short_of_full(reference, graded, "as a submission")
    found.problems += [f"The stub of `{q.name}` earns points untouched." for q in untouched.questions if q.score != 0]
    found.problems += [f"The stubs do not load cleanly: {note}" for note in untouched.notes]
    mutants = 0
    if not found.problems:
        locks = {examiner.question.name: examiner.locked for examiner in exam.examiners}
        found.problems, found.warnings, mutants = mutation_findings(reference, locks)
    public = public_result(assignment, solution, "preferred", (), reference)
    found.problems += _short_of_full(reference, public, "on the public checks")
    samples = sorted(path for path in assignment.samples.glob("[!.]*") if path.name != "__pycache__")
    found.problems += _samples(assignment, [Entry(path.name, (Part(path.name, str(path)),)) for path in samples])
    found.summary = _summary(exam, len(samples), mutants, graded.protections)
    return found


def _summary(exam: Exam, samples: int, mutants: int, protections: tuple[str, ...]) -> str:
    cases = sum(len(check.scored.inputs) for e in exam.examiners for check in e.locked.checks.values())
    mistakes = sum(len(examiner.question.mistakes) for examiner in exam.examiners)
    return (
        f"questions: {len(exam.examiners)}, points: {points(exam.max_score)}, cases: {cases}, mistakes: {mistakes}, "
        f"samples: {samples}, mutants: {mutants}, sandbox: {', '.join(protections) or 'none'}"
    )


def _short_of_full(reference: Reference, result: Result, where: str) -> Iterator[str]:
    if not result.questions:
        yield f"The reference could not be graded {where}: {' '.join(result.attention)}"
    for question, graded in zip(reference.questions, result.questions, strict=False):
        if graded.score != graded.max_score and not graded.written:
            details = question_text(msgspec.structs.replace(result, reveal="counterexamples"), graded)
            yield f"{question.place}: `{question.name}` does not get full marks {where}.\n{details}"


def _unsteady(reference: Reference, examiner: Examiner) -> Iterator[str]:
    question = examiner.question
    if isinstance(question, Code):
        locker = Locker(reference, question)
        for check in question.checks:
            cases = examiner.locked.checks[check.name].scored.inputs
            first, second = (locker.run(question.answer, check, cases) for _ in range(2))
            for one, other in zip(first, second, strict=True):
                if one.replies != other.replies:
                    call = script(question.name, one.calls, [], []).splitlines()[-1][:300]
                    yield f"{question.place}: {call} gives two different results. Take randomness from an rngs() input."
                    return


def _trivial(reference: Reference, examiner: Examiner) -> Iterator[str]:
    question = examiner.question
    if isinstance(question, Code) and (question.inputs or question.checks[0].inputs):
        check = question.checks[0]
        trials = Locker(reference, question).run(
            question.answer, check, examiner.locked.checks[check.name].scored.inputs
        )
        shapes = ([reply for reply in trial.replies if not is_handle(reply)] for trial in trials)
        commonest = max(Counter(map(_roughly, shapes)).values())
        if commonest > TRIVIAL_SHARE * len(trials):
            yield (
                f"{question.place}: {commonest} of the {len(trials)} cases of `{question.name}` have the same result. "
                "Change `inputs` so that the results vary."
            )


def _roughly(tree: object) -> str:
    """Values that the comparator cannot tell from 0 are alike."""
    if isinstance(tree, list):
        return ",".join(map(_roughly, tree))
    return f"{round(tree, 9) + 0.0:.6g}" if isinstance(tree, float) else repr(tree)


def _blind_checks(examiner: Examiner) -> Iterator[str]:
    """A check that throws a result away, outside `with raises` or `try`, must be hoping to see the argument change."""
    for check in examiner.checks:
        source = inspect.getsource(check.function) if check.function and not check.in_place else ""
        if re.search(r"^    student\([^()]*\)\n+    \S", source, re.M):
            yield f"{check.place}: `{check.name}` cannot see changes to the arguments. Add in_place=True."


def _mistakes(examiner: Examiner) -> Iterator[str]:
    question = examiner.question
    for mistake in question.mistakes:
        with quietly():
            result = converse_here(
                examiner.score({}), local_caller(mistake.answer, examiner.support), examiner.room
            ).result
        named = [check.mistake for check in result.checks if check.mistake]
        start = f"{question.place}: the mistake `{mistake.name}` of `{question.name}`"
        if result.score == result.max_score:
            advice = "Narrow the tolerance." if isinstance(question, Value) else "Add a pinned case that shows it."
            yield f"{start} gets full marks. {advice}"
        elif mistake.name not in named:
            instead = f"the hint of `{named[0]}`" if named else "no hint"
            yield f"{start} gets {instead}. Add a pinned case that tells them apart, or drop one."


def _samples(assignment: Assignment, entries: list[Entry]) -> Iterator[str]:
    for result in sorted(grade_all(Job(assignment, (), "preferred"), entries), key=lambda result: result.student):
        expected, score = _EXPECTED.search(result.student), points(result.score) or "blank"
        if result.fault:
            yield f"{assignment.samples / result.student} could not be graded: {result.fault}"
        elif not expected:
            yield f"{assignment.samples / result.student}: end its name with its expected score. It gets _{score}."
        elif score != (expected[1] if expected[1] == "blank" else points(float(expected[1]))):
            yield f"{assignment.samples / result.student} gets {score}, not the {expected[1]} in its name."
