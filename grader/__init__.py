"""What a course's author imports. Names load on first use, so that the command and the sandbox start quickly."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grader.course.api import choice, number, question, written
    from grader.course.pictures import box, dots, line
    from grader.course.reference import public_file
    from grader.judge.expectations import close, expect, expect_mean, raises
    from grader.model.result import Picture

_HOMES = {
    "course.api": ("choice", "number", "question", "written"),
    "course.pictures": ("box", "dots", "line"),
    "course.reference": ("public_file",),
    "judge.expectations": ("close", "expect", "expect_mean", "raises"),
    "model.result": ("Picture",),
}
__all__ = [
    "Picture",
    "box",
    "choice",
    "close",
    "dots",
    "expect",
    "expect_mean",
    "line",
    "number",
    "public_file",
    "question",
    "raises",
    "written",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"grader.{home}"), name)
    raise AttributeError(f"grader has no {name!r}; it has {', '.join(__all__)}")
