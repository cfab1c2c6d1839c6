"""Makes a grading plan of the worked examples and public checks, for the same judge that grades."""

import shutil
import tempfile
from multiprocessing.util import Finalize
from pathlib import Path

from grader.checker.handout import setup_of
from grader.checker.modules import public_modules
from grader.judge.plan import GradingPlan
from grader.model.public import PublicAssignment
from grader.questions.base import Question


def public_plan(public: PublicAssignment, names: tuple[str, ...] = ()) -> GradingPlan:
    """Returns the plan for the questions or exercises with these names, or for all."""
    setup, folder = setup_of(public), Path(tempfile.mkdtemp(prefix="grader-"))
    modules = public_modules(public, folder)
    # Checks may read data files at any time. Unlike `weakref.finalize`, this runs as a worker ends too.
    Finalize(modules, shutil.rmtree, (folder, True), exitpriority=0)
    questions = (Question.of_kind(each.kind).from_public(each, modules) for each in public.select(names))
    judges = tuple(question.make_judge(None, modules, public.settings.limits) for question in questions)
    return GradingPlan(public.settings, public.assignment, judges, setup, public.support, is_public=True)
