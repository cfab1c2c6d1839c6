"""Everything that asks Hypothesis for cases."""

import random
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import hypothesis
import msgspec
import platformdirs
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from grader.course.api import CourseError, Inputs
from grader.judge.proxy import Case, argument_tree

OVERDRAW = 3  # Hypothesis's examples come in runs of near copies; every third is more varied than the first third
SHRINK_CALLS = 200

set_hypothesis_home_dir(platformdirs.user_cache_path("pac-grader") / "hypothesis")


class _Enough(BaseException):
    pass


def key(case: Case) -> bytes:
    return msgspec.msgpack.encode(case, order="sorted")


def case_of(values: Any, support: dict[str, ModuleType]) -> Case:
    if not isinstance(values, dict):
        raise CourseError(f"`inputs` must draw a dict of arguments by name, but drew {values!r}.")
    return {name: argument_tree(value, support) for name, value in values.items()}


def spread(cases: list[Case], count: int) -> list[Case]:
    return cases if len(cases) <= count else [cases[index * len(cases) // count] for index in range(count)]


def settings(examples: int, *phases: Phase) -> hypothesis.settings:
    """No deadline, database or health check, whatever profile is loaded."""
    return hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        phases=(Phase.generate, *phases),
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
    )


def values_of(inputs: Inputs) -> st.SearchStrategy[Any]:
    return st.fixed_dictionaries(inputs.strategy) if isinstance(inputs.strategy, dict) else inputs.strategy


def strategy_of(inputs: Inputs, support: dict[str, ModuleType]) -> st.SearchStrategy[Case]:
    return values_of(inputs).map(lambda values: case_of(values, support))


def draw(strategy: st.SearchStrategy[Case], count: int, seed: str, overdraw: int = OVERDRAW) -> list[Case]:
    """Up to `count` distinct cases."""
    seen: dict[bytes, Case] = {}

    @hypothesis.seed(seed)
    @settings(count * overdraw)
    @hypothesis.given(strategy)
    def collect(case: Case) -> None:
        seen.setdefault(key(case), case)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        collect()
    return spread(list(seen.values()), count)


def shrink(strategy: st.SearchStrategy[Case], goal: Callable[[Case], bool], seed: str) -> tuple[list[Case], list[Case]]:
    """The cases that met the goal, and all that were tried, on the way to the simplest that meets it."""
    met: list[Case] = []
    tried: list[Case] = []

    def attempt(case: Case) -> bool:
        if len(tried) > SHRINK_CALLS:
            raise _Enough
        if good := goal(case):
            met.append(case)
        if met:
            tried.append(case)
        return good

    with suppress(_Enough, hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        hypothesis.find(strategy, attempt, settings=settings(300, Phase.shrink), random=random.Random(seed))
    return met, tried
