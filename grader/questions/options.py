"""Defines the options that every kind of question takes."""

import math
import numbers
from dataclasses import dataclass, fields
from typing import Any, get_args

from grader.checks.suite import require
from grader.model.result import Reveal


@dataclass(frozen=True)
class Options:
    """Holds the options that an author gave. None stands for the course's setting."""

    feedback: Reveal | None = None
    follow_through: bool | None = None
    extra_credit: bool = False
    dropped: bool = False
    forbid: tuple[str, ...] = ()  # `rules.py` reads these two, once the whole assignment has loaded
    require: tuple[str, ...] = ()


def checked_options(given: dict[str, Any]) -> Options:
    """Returns the options, or raises CourseError with what to write."""
    known = [field.name for field in fields(Options)]
    for name in given.keys() - known:
        require(False, f"There is no argument `{name}` here. Beside its own, a question takes {', '.join(known)}.")
    levels = get_args(Reveal)
    require(given.get("feedback") in (None, *levels), f"Write feedback= as one of {', '.join(map(repr, levels))}.")
    for name in ("follow_through", "extra_credit", "dropped"):
        require(given.get(name) in (None, True, False), f"Write {name}=True or {name}=False.")
    rules: dict[str, Any] = {name: given[name] for name in ("forbid", "require") if name in given}
    for name, texts in rules.items():
        is_list = isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)
        require(is_list, f'Write {name}= as a list of names in quotes, such as {name}=["sorted", "while"].')
        rules[name] = tuple(texts)
    return Options(**given | rules)


def checked_points(points: Any) -> float:
    """Returns what a question is worth, or raises CourseError. One that is worth 0 only gives feedback."""
    is_amount = isinstance(points, numbers.Real) and 0 <= float(points) < math.inf
    require(is_amount, "Write a positive number, such as points=2, or points=0 for feedback alone.")
    return float(points)
