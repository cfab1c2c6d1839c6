"""Supplies what test files import from gradescope-utils, otter and nose, so that none of them need be installed."""

import functools
import sys
import unittest
from collections.abc import Callable
from types import ModuleType
from typing import Any

Decorator = Callable[[Any], Any]
scores: list[float] = []  # that the present test has given itself, with `set_score`


def marked(test: Any, /, **marks: object) -> Any:
    """Returns a test with these marks, such as `__weight__` for `weight`, which is where the plugin looks for them."""
    vars(test).update({f"__{name}__": value for name, value in marks.items()})
    return test


def _marking(**marks: Any) -> Decorator:
    return lambda test: marked(test, **marks)


def _giving(parameter: str, receiver: Callable[[Any], None], **marks: Any) -> Decorator:
    """Returns a decorator that marks a test, and passes it `receiver` as the argument of this name."""

    def decorate(test: Any) -> Any:
        @functools.wraps(test)
        def given(*args: Any, **keywords: Any) -> Any:
            return test(*args, **keywords | {parameter: receiver})

        return marked(given, **marks)

    return decorate


def _test_case(
    name: str | None = None, points: float | None = None, hidden: bool = False, **others: object
) -> Decorator:
    hint = None if hidden else others.get("failure_message")
    return _marking(test=True, title=name, otter_points=points, hint=hint)


def _nose_tools() -> dict[str, Any]:
    """Returns unittest's assertions under their names in nose, such as `assert_equal`."""
    case = unittest.TestCase()
    names = (name for name in dir(case) if name.startswith("assert") and "_" not in name)
    tools = {"".join(f"_{c.lower()}" if c.isupper() else c for c in name): getattr(case, name) for name in names}
    return tools | {"ok_": case.assertTrue, "eq_": case.assertEqual, "assert_equals": case.assertEqual}


def install() -> None:
    """Puts the modules in place, for this process only."""
    contents: dict[str, dict[str, Any]] = {
        "gradescope_utils.autograder_utils.decorators": {
            "weight": lambda weight: _marking(weight=weight),
            "number": lambda number: _marking(number=str(number)),
            "visibility": lambda visibility: _marking(visibility=visibility),
            "hide_errors": lambda message="": _marking(visibility="hidden"),
            "tags": lambda *tags: _marking(),
            "partial_credit": lambda weight: _giving("set_score", scores.append, weight=weight),
            "leaderboard": lambda *_, **__: _giving("set_leaderboard_value", lambda _: None, weight=0),
        },
        # A test runs only once its exercise's code has been found, under whatever name.
        "gradescope_utils.autograder_utils.files": {"check_submitted_files": lambda paths, base="": []},
        "otter.test_files": {"test_case": _marking(test=False)(_test_case)},
        "nose.tools": _nose_tools(),
    }
    for path, members in contents.items():
        parts = path.split(".")
        for end in range(1, len(parts) + 1):
            module = sys.modules[".".join(parts[:end])] = ModuleType(".".join(parts[:end]))
            if end > 1:
                setattr(sys.modules[".".join(parts[: end - 1])], parts[end - 1], module)
        vars(module).update(members)
