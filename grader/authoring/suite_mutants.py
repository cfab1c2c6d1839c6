"""Finds small changes to a solution that its test suites let through."""

import ast
import copy
import math
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from grader.authoring.memory import Found
from grader.authoring.mutants import children, slips
from grader.cases.workers import PerProcess, for_each
from grader.course.layout import Assignment
from grader.course.modules import Place
from grader.course.syntax import is_addition, named_statements, names_used
from grader.guest.locked_cells import locked_statements
from grader.judge.cache import VerdictCache
from grader.judge.plan import GradingPlan
from grader.judge.scheduler import Scheduler
from grader.questions.reference import Reference
from grader.questions.solution import solution_files
from grader.questions.suite_judge import SuiteJudge
from grader.runs.task import GradingTask
from grader.sandbox.interface import Sandbox
from grader.sandbox.limits import LimitWatcher
from grader.sandbox.opening import open_sandbox
from grader.sandbox.session import GuestSession
from grader.sandbox.stops import Stopped
from grader.submission.files import Gathered
from grader.submission.read import read_submission

MOST_MUTANTS = 60  # of one assignment
SECONDS = 1.0  # a mutant that needs longer for one suite is taken to be stuck


class _Mutant(NamedTuple):
    place: Place
    name: str  # of the definition that it is in
    change: str
    exercise: str
    source: Callable[[], bytes]  # most are never tried


class _MutantTester:
    """Tries any one of the mutants that are chosen for an assignment."""

    def __init__(self, task: GradingTask) -> None:
        self.task, self.plan, self.sandbox = task, replace(task.plan, cache=VerdictCache()), PerProcess()
        self.judges = [copy.copy(judge) for judge in self.plan.judges if isinstance(judge, SuiteJudge)]
        for judge in self.judges:
            judge.stops_at_failure = True
        self.files, every = solution_files(task.reference), list(_mutants(task.reference))
        chosen = every[:: math.ceil(len(every) / MOST_MUTANTS) or 1]
        self.mutants = {str(number): mutant for number, mutant in enumerate(chosen)}

    @classmethod
    def loaded(cls, assignment: Assignment) -> "_MutantTester":
        return cls(GradingTask(assignment, (), "preferred"))

    def warning(self, key: str) -> str:
        """Returns a warning if a mutant passes every suite, and otherwise ""."""
        mutant, plan, secrets = self.mutants[key], self.plan, self.task.secrets
        sandbox = self.sandbox.get(lambda: open_sandbox("preferred", secrets, plan.settings.limits, lambda: plan.setup))
        nearest = sorted(self.judges, key=lambda judge: mutant.name not in judge.question.suite.names)
        if not _passes(plan, sandbox, nearest, self.files | {f"{mutant.exercise}.py": mutant.source()}):
            return ""
        advice = "If that is wrong, add a test that it fails."
        return f"{mutant.place}: `{mutant.name}` with {mutant.change} passes every test. {advice}"


def suite_findings(task: GradingTask) -> Found:
    """Returns a warning for each mutant that passes every suite, and how many mutants were tried."""
    tester, remake = _MutantTester(task), partial(_MutantTester.loaded, task.assignment)
    with closing(tester.sandbox):
        warnings = for_each(_MutantTester.warning, tester, remake, list(tester.mutants), task.jobs).values()
    return Found(warnings=list(dict.fromkeys(filter(None, warnings))), mutants=len(warnings))


def _passes(plan: GradingPlan, sandbox: Sandbox, judges: list[SuiteJudge], files: dict[str, bytes]) -> bool:
    limits = plan.settings.limits
    work = read_submission(Gathered("mutant", files, []), plan.setup.exercises, plan.support, limits)
    watcher = LimitWatcher(limits, {})
    with closing(GuestSession(sandbox, work.sources, work.files, watcher)) as session, suppress(Stopped):
        scheduler = Scheduler(plan, session)

        def passes(judge: SuiteJudge) -> bool:
            return all(check.status == "passed" for check in scheduler.score([judge])[judge].result.checks)

        with watcher.hurried(max(SECONDS, *plan.own_seconds.values(), 0)):
            session.chosen = {}  # most mutants fail the first suite, and need no statements chosen for the others
            if not passes(judges[0]):
                return False
            session.chosen = None
            return all(map(passes, judges[1:]))
    return False


def _mutants(reference: Reference) -> Iterator[_Mutant]:
    """Yields each small change to a definition that the tests use, and that is no question of another kind."""
    files, questions = solution_files(reference), {question.name for question in reference.questions}
    for exercise, names in reference.tested.items():
        path, tree = reference.assignment.secret / f"{exercise}.py", ast.parse(files[f"{exercise}.py"])
        written = [each for each in ast.parse(path.read_bytes()).body if not is_addition(each)]
        originals = {ast.dump(node): node for node in written}  # which have the author's line numbers
        tree.body = [originals.get(ast.dump(node), node) for node in tree.body]
        statements, used = list(named_statements(tree.body)), set(names)
        while not used >= (more := {each for name, node in statements if name in used for each in names_used(node)}):
            used |= more
        locked = set(map(ast.dump, locked_statements(reference.assignment.stubs()[exercise])))  # which are tests
        statements = [(name, node) for name, node in statements if ast.dump(node) not in locked]
        for name, statement in (pair for pair in statements if pair[0] in used - questions):
            for node, put in (child for parent in list(ast.walk(statement)) for child in children(parent)):
                for changed in slips(node):
                    source = partial(_source_with, tree, node, changed, put)
                    change = f"`{ast.unparse(changed)}` for `{ast.unparse(node)}`"
                    yield _Mutant(Place(str(path), node.lineno), name, change, exercise, source)


def _source_with(tree: ast.Module, node: ast.AST, changed: ast.AST, put: Callable[[ast.AST], None]) -> bytes:
    """Writes a module with one node changed, and leaves its tree as it was."""
    put(changed)
    source = ast.unparse(tree).encode()
    put(node)
    return source
