"""Asks Hypothesis for cases."""

import random
import warnings
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import hypothesis
import platformdirs
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from grader.cases.case import case_key, case_of, spread
from grader.checks.suite import Case, Inputs

OVERDRAW = 3  # Hypothesis's examples come in runs of near copies; every third is more varied than the first third
SHRINK_CALLS = 200

set_hypothesis_home_dir(platformdirs.user_cache_path("pac-grader") / "hypothesis")


class _Enough(BaseException):
    """Ends a shrink that has tried enough cases."""


def settings(examples: int, *phases: Phase) -> hypothesis.settings:
    """Returns settings with no deadline, database or health check, whatever profile is loaded."""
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


def strategy_of(inputs: Inputs, support: Collection[str]) -> st.SearchStrategy[Case]:
    return values_of(inputs).map(lambda values: case_of(values, support))


def draw(strategy: st.SearchStrategy[Case], count: int, seed: str, overdraw: int = OVERDRAW) -> list[Case]:
    """Draws up to `count` distinct cases."""
    seen: dict[bytes, Case] = {}

    @hypothesis.seed(seed)
    @settings(count * overdraw)
    @hypothesis.given(strategy)
    def collect(case: Case) -> None:
        seen.setdefault(case_key(case), case)

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        collect()
    return spread(list(seen.values()), count)


def shrink(strategy: st.SearchStrategy[Case], goal: Callable[[Case], bool], seed: str) -> tuple[list[Case], list[Case]]:
    """Shrinks towards the simplest case that meets a goal. Returns those that met it, and all that were tried."""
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
