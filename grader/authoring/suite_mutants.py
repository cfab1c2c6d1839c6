"""Finds small changes to a solution that its test suites let through."""

import ast
import copy
import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

from grader.authoring.memory import Found
from grader.authoring.mutants import children, slips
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
    source: bytes


def suite_findings(task: GradingTask) -> Found:
    """Returns a warning for each mutant that passes every suite, and how many mutants were tried."""
    reference, plan = task.reference, replace(task.plan, cache=VerdictCache())
    judges = [copy.copy(judge) for judge in plan.judges if isinstance(judge, SuiteJudge)]
    for judge in judges:
        judge.stops_at_failure = True
    files, every = solution_files(reference), list(_mutants(reference))
    tried, warnings = every[:: math.ceil(len(every) / MOST_MUTANTS) or 1], []
    with open_sandbox("preferred", task.secrets, plan.settings.limits, lambda: plan.setup) as sandbox:
        for mutant in tried:
            nearest = sorted(judges, key=lambda judge: mutant.name not in judge.question.suite.names)
            if _passes(plan, sandbox, nearest, files | {f"{mutant.exercise}.py": mutant.source}):
                advice = "If that is wrong, add a test that it fails."
                warnings.append(f"{mutant.place}: `{mutant.name}` with {mutant.change} passes every test. {advice}")
    return Found(warnings=list(dict.fromkeys(warnings)), mutants=len(tried))


def _passes(plan: GradingPlan, sandbox: Sandbox, judges: list[SuiteJudge], files: dict[str, bytes]) -> bool:
    limits = plan.settings.limits
    work = read_submission(Gathered("mutant", files, []), plan.setup.exercises, plan.support, limits)
    watcher = LimitWatcher(limits, {})
    with closing(GuestSession(sandbox, work.sources, work.files, watcher)) as session, suppress(Stopped):
        scheduler = Scheduler(plan, session)
        with watcher.hurried(max(SECONDS, *plan.own_seconds.values(), 0)):
            verdicts = (scheduler.score([judge])[judge] for judge in judges)
            return all(check.status == "passed" for verdict in verdicts for check in verdict.result.checks)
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
                    put(changed)
                    source = ast.unparse(tree).encode()
                    put(node)
                    change = f"`{ast.unparse(changed)}` for `{ast.unparse(node)}`"
                    yield _Mutant(Place(str(path), node.lineno), name, change, exercise, source)
