"""An auto-grader for Python courses.

A course's reference files import the functions here to make questions and checks; docs/api.md is their guide. `grade`
grades one submission from Python. Names load on first use, so that the command and the sandbox start quickly.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.checks.expectations import close, expect, expect_mean, raises
    from grader.checks.pictures import box, dots, line
    from grader.checks.running import run
    from grader.course.modules import public_file
    from grader.model.errors import UsageError
    from grader.model.result import Picture, Result
    from grader.questions.decorator import question
    from grader.questions.kinds.choices import choice
    from grader.questions.kinds.numbers import number
    from grader.questions.kinds.programs import program
    from grader.questions.kinds.suites import suite
    from grader.questions.kinds.tests import tests_for
    from grader.questions.kinds.values import value
    from grader.questions.kinds.written import written
    from grader.runs.single import grade
    from grader.suites.unscored import unscored
    from grader.wire.run import Run

_HOMES = {
    "checks.expectations": ("close", "expect", "expect_mean", "raises"),
    "checks.pictures": ("box", "dots", "line"),
    "checks.running": ("run",),
    "course.modules": ("public_file",),
    "model.errors": ("UsageError",),
    "model.result": ("Picture", "Result"),
    "questions.decorator": ("question",),
    "questions.kinds.choices": ("choice",),
    "questions.kinds.numbers": ("number",),
    "questions.kinds.programs": ("program",),
    "questions.kinds.suites": ("suite",),
    "questions.kinds.tests": ("tests_for",),
    "questions.kinds.values": ("value",),
    "questions.kinds.written": ("written",),
    "runs.single": ("grade",),
    "suites.unscored": ("unscored",),
    "wire.run": ("Run",),
}
__all__ = [
    "Picture",
    "Result",
    "Run",
    "UsageError",
    "box",
    "choice",
    "close",
    "dots",
    "expect",
    "expect_mean",
    "grade",
    "line",
    "number",
    "program",
    "public_file",
    "question",
    "raises",
    "run",
    "suite",
    "tests_for",
    "unscored",
    "value",
    "written",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"grader.{home}"), name)
    raise AttributeError(f"grader has no {name!r}; it has {', '.join(__all__)}")
