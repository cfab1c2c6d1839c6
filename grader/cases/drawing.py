"""Asks Hypothesis for cases."""

import ast
import gc
import random
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import hypothesis
import platformdirs
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from grader.cases.case import BULKY_BYTES, case_key, case_of, spread
from grader.checks.suite import Case, Inputs
from grader.wire.tree import byte_size

OVERDRAW = 3  # Hypothesis's examples come in runs of near copies; every third is more varied than the first third
SHRINK_CALLS = 200
SHRINK_BYTES = 2**25  # of bulky cases and results, after which a shrink gives up
HELD_BYTES = 2**24  # of cases that may yet be passed over

set_hypothesis_home_dir(platformdirs.user_cache_path("pac-grader") / "hypothesis")


class _Enough(BaseException):
    """Ends a search that has tried enough cases."""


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


@contextmanager
def favouring(code: Iterable[ast.AST]) -> Iterator[None]:
    """Has Hypothesis favour the constants in this code, and no others.

    Left alone, it favours those of every local module that the process has imported. A question's cases would then
    depend on the other questions, and on which of them the same process had drawn before. It has no setting for this.
    """
    try:
        from hypothesis.internal.conjecture import providers
        from hypothesis.internal.constants_ast import ConstantVisitor

        visitor = ConstantVisitor(limit=False)
        usual, forget = providers._get_local_constants, providers.CONSTANTS_CACHE.cache.clear
    except (ImportError, AttributeError, TypeError):  # these are private, and another version still draws sound cases
        yield
        return
    for node in code:
        visitor.visit(node)
    kinds: dict[str, Any] = {name: sorted(values) for name, values in vars(visitor.constants).items()}
    constants = type(visitor.constants)(**kinds)
    providers._get_local_constants = lambda: constants
    forget()
    try:
        yield
    finally:
        providers._get_local_constants = usual
        forget()


def _generate(strategy: st.SearchStrategy[Case], examples: int, seed: str, take: Callable[[Case], None]) -> None:
    """Gives `take` each example in turn, until it raises _Enough."""

    @hypothesis.seed(seed)
    @settings(examples)
    @hypothesis.given(strategy)
    def collect(case: Case) -> None:
        take(case)

    with suppress(_Enough), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        collect()


def draw(strategy: st.SearchStrategy[Case], count: int, seed: str, overdraw: int = OVERDRAW) -> list[Case]:
    """Draws up to `count` distinct cases. If the examples are too large to hold, the chosen ones are made again."""
    turns: dict[bytes, int] = {}  # at which each distinct example came
    held: dict[int, Case] = {}
    turn, room = 0, HELD_BYTES

    def note(case: Case) -> None:
        nonlocal turn, room
        turn += 1
        if turns.setdefault(case_key(case), turn) == turn and (room := room - byte_size(case)) > 0:
            held[turn] = case

    def fetch(case: Case) -> None:
        nonlocal turn
        if (turn := turn + 1) in chosen:
            held[turn] = case
        if turn == chosen[-1]:
            raise _Enough

    _generate(strategy, count * overdraw, seed, note)
    chosen = spread(list(turns.values()), count)
    if room <= 0:
        held, turn = {}, 0
        gc.collect()  # Hypothesis leaves its last examples in cycles
        _generate(strategy, count * overdraw, seed, fetch)
        gc.collect()
    return [held[each] for each in chosen if each in held]


def draw_within(strategy: st.SearchStrategy[Case], count: int, seed: str, room: float) -> list[Case]:
    """Draws up to `count` distinct cases, and stops early once they take `room` bytes."""
    seen: dict[bytes, Case] = {}

    def note(case: Case) -> None:
        nonlocal room
        if seen.setdefault(case_key(case), case) is case and (room := room - byte_size(case)) <= 0:
            raise _Enough

    _generate(strategy, count, seed, note)
    return list(seen.values())


def shrink(
    strategy: st.SearchStrategy[Case], goal: Callable[[Case], bool], seed: str, weigh: Callable[[Case], int] = byte_size
) -> tuple[list[Case], list[Case]]:
    """Shrinks towards the simplest case that meets a goal. Returns those that met it, and all that were tried.

    A case that is bulky, by the bytes that `weigh` gives, is passed over.
    """
    room = SHRINK_BYTES
    met: list[Case] = []
    tried: list[Case] = []

    def attempt(case: Case) -> bool:
        nonlocal room
        if len(tried) > SHRINK_CALLS or room <= 0:
            raise _Enough
        if (size := weigh(case)) > BULKY_BYTES:
            room -= size
            return False
        if good := goal(case):
            met.append(case)
        if met:
            tried.append(case)
        return good

    with suppress(_Enough, hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        hypothesis.find(strategy, attempt, settings=settings(300, Phase.shrink), random=random.Random(seed))
    if room < SHRINK_BYTES:
        gc.collect()  # Hypothesis leaves its last examples in cycles
    return met, tried
