"""Makes a grading plan of the worked examples and public checks, for the same judge that grades."""

import shutil
import tempfile
import weakref
from pathlib import Path

from grader.checker.handout import setup_of
from grader.course.layout import PUBLIC_CHECKS
from grader.course.modules import CourseModules
from grader.disk import write_files
from grader.judge.plan import GradingPlan
from grader.model.public import PublicAssignment
from grader.questions.base import Question


def public_plan(public: PublicAssignment, names: tuple[str, ...] = ()) -> GradingPlan:
    """Returns the plan for the questions or exercises with these names, or for all."""
    setup, folder = setup_of(public), Path(tempfile.mkdtemp(prefix="grader-"))
    modules = CourseModules({name: folder / f"{name}.py" for name in (*setup.support, PUBLIC_CHECKS[:-3])}, folder)
    weakref.finalize(modules, shutil.rmtree, folder, ignore_errors=True)  # checks may read data files at any time
    write_files(folder, public.support | {PUBLIC_CHECKS: public.checks})
    modules.load()
    questions = (Question.of_kind(each.kind).from_public(each, modules) for each in public.select(names))
    judges = tuple(question.make_judge(None, modules, public.settings.limits) for question in questions)
    return GradingPlan(public.settings, public.assignment, judges, setup, public.support, is_public=True)
