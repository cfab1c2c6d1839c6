"""Gives the course's support modules the student's work when they import an exercise, whichever file that is in."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

from grader.model.late import Late


def exercise_module(
    name: str, find_best: Callable[[], ModuleType], has_loaded: Callable[[], bool], questions: Collection[str]
) -> ModuleType:
    """Returns a module that passes each lookup on to the best file of the moment, which may be loading still."""
    module, final = ModuleType(name), cache(find_best)

    def best() -> ModuleType:
        return final() if has_loaded() else find_best()

    def look_up(member: str) -> Any:
        return getattr(best(), member)

    def late(member: str) -> Any:
        if member == "__all__":
            return [each for each in {*questions, *vars(best())} if not each.startswith("_")]
        if member.startswith("__"):
            raise AttributeError(member)
        if has_loaded():
            return look_up(member)
        with suppress(AttributeError):
            if not callable(value := look_up(member)) or isinstance(value, type):
                return value
        return Late(look_up, member)

    vars(module)["__getattr__"] = late
    return module
