"""Audits an assignment: would it give right answers full marks, and wrong ones less?"""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from msgspec.structs import replace

from grader.authoring.fingerprints import WHOLE, Fingerprints
from grader.authoring.helpers import helper_problems
from grader.authoring.memory import Found, Memory
from grader.authoring.questions import QuestionAuditor
from grader.authoring.stubs import run_stubs
from grader.cases.workers import for_each
from grader.checker.check import check_work
from grader.checker.describe import describe
from grader.course.layout import Assignment
from grader.course.syntax import named_statements
from grader.judge.plan import GradingPlan
from grader.model.feedback import question_text
from grader.model.result import Result
from grader.model.text import points
from grader.questions.reference import Reference
from grader.questions.solution import solution_files, stub_files
from grader.runs.grading import grade_all
from grader.runs.task import GradingTask
from grader.submission.entry import Entry, Part
from grader.submission.files import Gathered

_EXPECTED_SCORE = re.compile(r"_(blank|\d+(?:\.\d+)?)(?:\.[a-zA-Z]\w*)*$")


@dataclass
class Audit:
    """What `grader verify` found. The assignment is sound if there is no problem."""

    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    summary: str = ""
    scores: list[str] = field(default_factory=list)  # of the known mistakes, a line a question
    mutants: int = 0
    remembered: int = 0  # how many questions were unchanged since they were last found sound

    def add(self, findings: list[Found]) -> None:
        for each in findings:
            self.problems += each.problems
            self.warnings += each.warnings
            self.scores += each.scores
            self.mutants += each.mutants


def audit(assignment: Assignment, jobs: int | None = None, is_fresh: bool = False) -> Audit:
    """Audits an assignment. Unless it `is_fresh`, unchanged questions' mistakes and mutants are not tried again."""
    task, found = GradingTask(assignment, (), "preferred", jobs=jobs), Audit()
    reference, plan = task.reference, task.plan
    judges = [judge for judge in plan.judges if not judge.question.options.dropped]  # which are known to be faulty
    found.problems += [judge.broken for judge in judges if judge.broken]
    found.problems += _stub_problems(reference)
    found.problems += [
        f"{place}: this question is left without a name. Assign it to one." for place in reference.unnamed
    ]
    found.problems += [f"The course permits {name}, which is not installed." for name in plan.missing_libraries]
    if any(judge.broken for judge in judges):
        return found
    memory, auditor = Memory(assignment, Fingerprints(reference).all(), is_fresh), QuestionAuditor(task)
    names = [judge.question.name for judge in judges]
    found.add(memory.step("checks", names, partial(auditor.each, QuestionAuditor.checks)))
    gradings = for_each(_grading, task, partial(GradingTask, assignment, (), "preferred"), list(_GRADINGS), jobs)
    (graded, untouched), stubs, public = gradings.values()
    # Grading takes a solution that equals its stub for no answer.
    found.problems += _short_of_full(reference, graded, "as a submission", stubs.solved)
    found.problems += [
        f"The stub of `{each.name}` earns points untouched."
        for each in untouched.questions
        if each.score != 0 and not each.is_dropped
    ]
    found.problems += stubs.problems
    found.warnings += stubs.warnings
    if not found.problems:
        found.add(memory.step("mutants", names, partial(auditor.each, QuestionAuditor.mutants)))
    if not found.problems and reference.tested:
        from grader.authoring.suite_mutants import suite_findings

        found.add(memory.step("suites", [WHOLE], lambda _: {WHOLE: suite_findings(task)}))
    found.remembered = len(set(names) - memory.redone)
    found.problems += _short_of_full(reference, public, "on the public checks", stubs.solved)
    for each in (each for each in public.questions[len(reference.questions) :] if not each.has_full_marks):
        found.problems.append(f"The reference fails the public tests `{each.name}`.\n{question_text(public, each)}")
    samples = sorted(path for path in assignment.samples.glob("[!.]*") if path.name != "__pycache__")
    if not stubs.solved:
        found.problems += _sample_problems(task, [Entry(path.name, (Part(path.name, str(path)),)) for path in samples])
    found.summary = _summary(plan, len(samples), found.mutants, graded.protections)
    return found


def _solution(task: GradingTask) -> Gathered:
    return Gathered("reference", solution_files(task.reference), [])


def _hidden_results(task: GradingTask) -> tuple[Result, Result]:
    """Grades the reference and the untouched stubs as submissions."""
    with task.grading() as grade:
        return grade(_solution(task)), grade(Gathered("stubs", stub_files(task.assignment), []))


def _public_result(task: GradingTask) -> Result:
    return check_work(describe(task.reference), _solution(task), mode="preferred", secrets=task.secrets)


_GRADINGS = {"hidden": _hidden_results, "stubs": run_stubs, "public": _public_result}


def _grading(task: GradingTask, name: str) -> Any:
    return _GRADINGS[name](task)


def _summary(plan: GradingPlan, samples: int, mutants: int, protections: tuple[str, ...]) -> str:
    cases = sum(judge.case_count for judge in plan.judges)
    mistakes = sum(len(judge.question.mistakes) for judge in plan.judges)
    return (
        f"questions: {len(plan.judges)}, points: {points(plan.max_score)}, cases: {cases}, mistakes: {mistakes}, "
        f"samples: {samples}, mutants: {mutants}, sandbox: {', '.join(protections) or 'none'}"
    )


def _stub_problems(reference: Reference) -> Iterator[str]:
    """Yields each way in which the stubs and the reference ask for different things."""
    assignment = reference.assignment
    for exercise, text in assignment.stubs().items():
        path, secret = (folder / f"{exercise}.py" for folder in (assignment.public, assignment.secret))
        stubs = dict(named_statements(ast.parse(text).body))
        questions = {question.name: question for question in reference.questions if question.exercise == exercise}
        if not questions and exercise not in reference.tested:
            yield f"{secret} has no question, but hides {path} from students. Rename it."
        for name, question in questions.items():
            if question.is_script or (question.target and name not in stubs):
                continue
            if name in stubs:
                yield from (f"{path}, {problem}" for problem in question.stub_problems(stubs[name]))
            else:
                yield f"{path}: there is no stub for `{name}` ({question.place}). Write `{question.stub_form}`."
        # A script, or a module that a test suite calls, may have any helpers.
        if exercise not in reference.tested and not any(question.is_script for question in questions.values()):
            yield from helper_problems(reference, exercise)


def _short_of_full(reference: Reference, result: Result, where: str, excused: Collection[str]) -> Iterator[str]:
    if not result.questions:
        yield f"The reference could not be graded {where}: {' '.join(result.attention)}"
    for question, graded in zip(reference.questions, result.questions, strict=False):
        if not (graded.has_full_marks or graded.written or question.options.dropped or question.name in excused):
            details = question_text(replace(result, reveal="counterexamples"), replace(graded, reveal=None))
            yield f"{question.place}: `{question.name}` does not get full marks {where}.\n{details}"


def _sample_problems(task: GradingTask, entries: list[Entry]) -> Iterator[str]:
    """Yields each sample submission that does not get the score at the end of its name."""
    for result in sorted(grade_all(task, entries, task.jobs), key=lambda result: result.student):
        path, score = task.assignment.samples / result.student, points(result.score) or "blank"
        expected = _EXPECTED_SCORE.search(result.student)
        if result.fault:
            yield f"{path} could not be graded: {result.fault}"
        elif not expected:
            yield f"{path}: end its name with its expected score. It gets _{score}."
        elif score != (expected[1] if expected[1] == "blank" else points(float(expected[1]))):
            yield f"{path} gets {score}, not the {expected[1]} in its name."
