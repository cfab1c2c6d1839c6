"""Puts the reference's solution in a sandbox, where any number of test suites can be run on it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from grader.questions.reference import Reference
from grader.questions.solution import solution_files
from grader.sandbox.interface import Sandbox
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.opening import open_sandbox
from grader.sandbox.readable_paths import course_secrets
from grader.sandbox.session import GuestSession
from grader.submission.files import Gathered
from grader.submission.read import Submission, read_submission
from grader.wire.messages import Chosen, make_setup


class ConfinedSolution:
    """Gives each suite a session of its own. Only the first chooses the statements that the suites need."""

    def __init__(self, sandbox: Sandbox, solution: Submission) -> None:
        self.sandbox, self.solution = sandbox, solution
        self.chosen: dict[str, Chosen] | None = None

    @contextmanager
    def session(self, watcher: LimitWatcher) -> Iterator[GuestSession]:
        with closing(GuestSession(self.sandbox, self.solution.sources, self.solution.files, watcher)) as session:
            session.chosen = self.chosen
            yield session
        if session.strict_from is None:  # no statement was stopped, which would have changed the choice
            self.chosen = session.chosen


@contextmanager
def confined_solution(reference: Reference) -> Iterator[ConfinedSolution]:
    assignment, settings = reference.assignment, reference.assignment.settings
    support, work = assignment.support(), Gathered("reference", solution_files(reference), [])
    setup = make_setup(settings, reference.questions, assignment.stubs(), support)
    solution = read_submission(work, setup.exercises, support, settings.limits)
    with open_sandbox("preferred", course_secrets(assignment.root), settings.limits, lambda: setup) as sandbox:
        yield ConfinedSolution(sandbox, solution)
