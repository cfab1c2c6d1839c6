"""Runs an assignment's stubs, to see that they load and that none holds a solution."""

from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from grader.course.cells import is_in_cells
from grader.judge.loading import failure_finding
from grader.judge.scheduler import Scheduler
from grader.questions.base import Question
from grader.questions.solution import stub_files, stubs_as_answers
from grader.runs.task import GradingTask
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.opening import open_sandbox
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import Stopped
from grader.submission.files import Gathered
from grader.submission.read import read_submission


@dataclass
class StubFindings:
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    solved: set[str] = field(default_factory=set)  # the questions whose stubs hold a whole solution

    def note_full_marks(self, question: Question, path: Path) -> None:
        """Notes that a question's stub, which is in this file, gets full marks."""
        name = question.name
        if question.is_of_given_data:
            self.warnings.append(f"{path}: `{name}` tests only variables that are handed out, and they pass it.")
        elif question.target and not any(question.target.names.values()):
            self.warnings.append(f"{path}: `{name}` names nothing that students write, and the stub passes it.")
        else:
            advice = "Take it out, or add a test that it fails." if question.target else "Take it out."
            self.problems.append(f"{path}: the stub of `{name}` holds a whole solution. {advice}")
            self.solved.add(name)


def run_stubs(task: GradingTask) -> StubFindings:
    """Runs all of the stubs, as a student would, and judges them as if a student had written them.

    Grading would skip most of their statements, and take even a whole solution for an untouched stub.
    """
    found = StubFindings()
    plan, limits = task.plan, task.assignment.settings.limits
    work = Gathered("stubs", stubs_as_answers(task.assignment), [])
    as_given = read_submission(
        replace(work, files=stub_files(task.assignment)), plan.setup.exercises, plan.support, limits
    )
    as_answers = read_submission(work, plan.setup.exercises, plan.support, limits)
    with open_sandbox("preferred", task.secrets, limits, lambda: replace(plan.setup, stubs=())) as sandbox:
        for submission in (as_given, as_answers):
            watcher = LimitWatcher(limits, plan.own_seconds)
            with closing(GuestSession(sandbox, submission.sources, submission.files, watcher, whole=True)) as session:
                try:
                    loaded = session.load()
                except Stopped as stop:
                    found.problems.append(f"The stubs do not load: their code {stop.finding}.")
                    break
                if submission is as_given:
                    # A notebook's cells may try out its answers, and so fail until those are written.
                    for failure in () if any(map(is_in_cells, plan.setup.stubs)) else loaded.failures:
                        reason = failure_finding(failure, session.stopped)[1]
                        found.problems.append(f"The stubs do not load cleanly: {reason}.")
                    continue
                automatic = (judge for judge in plan.judges if not judge.question.is_marked_by_hand)
                present = [
                    judge
                    for judge in automatic
                    if judge.question.name not in loaded.absent and not judge.broken and not judge.question.is_tests
                ]
                verdicts = Scheduler(plan, session).score(present)
                for question in (judge.question for judge, each in verdicts.items() if each.result.has_full_marks):
                    found.note_full_marks(question, task.assignment.public / f"{question.exercise}.py")
    return found
