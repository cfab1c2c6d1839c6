"""Two simulations, judged against exact values. A right one fails a check with probability under 1e-10."""

from bisect import bisect_left
from contextlib import suppress
from functools import partial

import numpy as np
from chance import (
    assert_counts_its_trials,
    assert_follows_rng,
    assert_scatters,
    assert_some_reading_fits,
    is_whole,
    room_for_chance,
)
from exact import failure_probability, mean_gap
from hypothesis import strategies as st

from grader import choice, expect, expect_mean, question, written
from grader.strategies import reals, rngs

ORDER = 4

EPSILONS = [k / 1000 for k in range(11, 990, 4)]  # without 0.3, which belongs to the choice question
seeds = st.integers(0, 10**6)
one_seed = {"inputs": {"seed": st.integers(0, 1)}, "cases": 1}  # for a check that runs several long experiments


def experiment(target, m, epsilon):
    return {"target": target, "m": m, "epsilon": epsilon, "trials": 5000, "rng": np.random.default_rng(m)}


@st.composite
def close_calls(draw):
    """Experiments that fail about half the time: a rate near 0 or 1 would hide most mistakes."""
    target = draw(reals(0, 0.3)), draw(reals(0.7, 1)), draw(reals(0, 0.3)), draw(reals(0.7, 1))
    m = draw(st.integers(12, 40))
    epsilon = EPSILONS[bisect_left(EPSILONS, True, key=lambda e: failure_probability(target, m, e) < 0.5)]
    return experiment(target, m, epsilon) | {
        "trials": 500,
        "rng": draw(rngs()),
    }  # the pinned cases are the precise ones


UNIT_SQUARE = (0.0, 1.0, 0.0, 1.0)


@question(
    points=11,
    compare=False,
    seconds=20,
    inputs=close_calls(),
    cases=3,
    pinned=[
        experiment(UNIT_SQUARE, 3, 0.8),  # one point more or fewer shows
        experiment((0.6, 1.0, 0.0, 0.5), 4, 0.19),  # often no point is positive
        experiment((0.0, 0.9, 0.5, 0.8), 15, 0.17),
        experiment((0.15, 0.95, 0.05, 0.7), 40, 0.09),
        experiment((0.2, 0.4, 0.3, 0.8), 2, 0.15),  # too small to fail on
    ],
)
def rectangle_failure_rate(target, m, epsilon, trials, rng):
    left, right, bottom, top = target
    x, y = points = rng.random((2, m, trials))
    positives = np.where((left <= x) & (x <= right) & (bottom <= y) & (y <= top), points, np.nan)
    sides = np.fmax.reduce(positives, axis=1) - np.fmin.reduce(positives, axis=1)  # these two skip NaN
    risks = (right - left) * (top - bottom) - np.nan_to_num(sides).prod(axis=0)
    return float(np.mean(risks > epsilon))


def even_odds(student):
    """An experiment that fails about half the time, as a function of `trials` and `rng`."""
    return partial(student, UNIT_SQUARE, 10, 0.33)


@rectangle_failure_rate.check(weight=4, cases=7)
def near_the_true_rate(student, target, m, epsilon, trials, rng):
    """Over many trials, the rate is near the exact probability of failure, and scatters around it by chance."""
    expect_mean(student(target, m, epsilon, trials, rng), failure_probability(target, m, epsilon), trials=trials)
    assert_scatters(even_odds(student), rng.integers(10**6), step=1)


@rectangle_failure_rate.check(weight=4, **one_seed)
def runs_the_learner(student, seed):
    """The trials themselves are right, whether you report their failures or their successes, as a share or a count."""
    readings = [
        lambda result, trials: result,
        lambda result, trials: 1 - result,
        lambda result, trials: result / trials,
        lambda result, trials: 1 - result / trials,
    ]
    rng = np.random.default_rng(seed)

    def run(trials, *setting):
        return student(*setting, trials, rng), trials, failure_probability(*setting), room_for_chance(trials)

    runs = []
    # A few trials on this small target have no positive point. The first check has charged for a crash at those.
    with suppress(Exception):
        runs.append(run(2000, (0.0, 0.9, 0.5, 0.8), 20, 0.11))
    runs.append(run(1300, (0.15, 0.95, 0.05, 0.7), 30, 0.17))
    runs.append(run(600, UNIT_SQUARE, 2, 0.9))  # one point more or fewer shows
    read = assert_some_reading_fits(readings, runs)
    assert_counts_its_trials(lambda trials: read(even_odds(student)(trials, rng), trials) * trials)
    assert_scatters(lambda trials, rng: read(even_odds(student)(trials, rng), trials), seed, step=1)


@rectangle_failure_rate.check(inputs={"m": st.integers(8, 12), "trials": st.integers(1, 9), "rng": rngs()}, cases=40)
def is_a_share(student, m, trials, rng):
    """The rate is a whole number of failures out of `trials`: all of them, when one point is all that is drawn."""
    failures = student(UNIT_SQUARE, m, 0.33, trials, rng) * trials
    assert is_whole(failures) and 0 <= round(failures) <= trials, (
        f"Your rate times `trials` is {failures:.6g}. It should be a whole number from 0 to {trials}."
    )
    expect(student(UNIT_SQUARE, 1, 0.33, trials, rng), 1.0)


@rectangle_failure_rate.check(weight=2, inputs={"seed": seeds}, cases=3)
def rate_follows_rng(student, seed):
    """The rate counts trials that depend on `rng`, and on no other randomness."""
    assert_follows_rng(partial(even_odds(student), 200), seed, parts=200)


# These have no `credit`, since only an answer that draws in the same order can match one. The checks pay for a slip.
@rectangle_failure_rate.mistake("That is how often the learner succeeds.")
def counts_successes(target, m, epsilon, trials, rng):
    return 1 - rectangle_failure_rate(target, m, epsilon, trials, rng)


@rectangle_failure_rate.mistake("That is the bound. The question asks for the rate that you observe.")
def returns_the_bound(target, m, epsilon, trials, rng):
    return 4 * np.exp(-m * epsilon / 4)


@rectangle_failure_rate.mistake("Return the share of the trials that fail, not their number.")
def returns_the_count(target, m, epsilon, trials, rng):
    return round(rectangle_failure_rate(target, m, epsilon, trials, rng) * trials)


rate_against_bound = choice(
    "d",
    options="abcd",
    points=2,
    mistakes={
        "a": ("above", "The bound was proved for every m. If your rate is above it, check the simulation."),
        "b": ("equal", "Work out the bound, and run a few thousand trials so that the noise is small."),
        "c": ("close", "A trial fails only if the area that its rectangle leaves out is above ε. Check yours."),
    },
)


def contest(m, coins, flips):
    return {"m": m, "coins": coins, "trials": flips // m, "rng": np.random.default_rng(coins)}


@st.composite
def contests(draw):
    return contest(draw(st.integers(3, 30)), draw(st.integers(3, 16)), 10_000) | {"rng": draw(rngs())}


def shares(m, coins, trials, rng):
    return rng.binomial(m, 0.5, (trials, coins)) / m


@question(
    points=11,
    compare=False,
    seconds=20,
    inputs=contests(),
    cases=3,
    # With few coins and flips, one more or fewer of either shows.
    pinned=[contest(1, 2, 20_000), contest(2, 1, 20_000), contest(2, 3, 20_000), contest(50, 40, 5000)],
)
def best_coin_gap(m, coins, trials, rng):
    return float(shares(m, coins, trials, rng).max(axis=1).mean() - 0.5)


def two_coins(student):
    """A small contest, as a function of `trials` and `rng`. One head moves a trial's gap by 1/9."""
    return partial(student, 9, 2)


@best_coin_gap.check(weight=4, cases=7)
def near_the_true_gap(student, m, coins, trials, rng):
    """Over many trials, the average gap is near its exact mean, and scatters around it by chance."""
    gap, exact = student(m, coins, trials, rng), mean_gap(m, coins)
    # One round of flips moves its trial's gap by at most 1/m, so McDiarmid's inequality counts m * trials rounds.
    room = room_for_chance(m * trials)
    assert abs(gap - exact) <= room, f"Your gap is {gap:.4f}. A right simulation is within {room:.4f} of {exact:.4f}."
    assert_scatters(two_coins(student), rng.integers(10**6), step=1 / 9)


@best_coin_gap.check(weight=4, **one_seed)
def finds_the_best_coin(student, seed):
    """The trials themselves are right, whether you report the best coin's gap or its share of heads."""
    readings = [lambda result, trials: result, lambda result, trials: result - 0.5]
    rng = np.random.default_rng(seed)
    runs = [
        (student(m, coins, trials, rng), trials, mean_gap(m, coins), room_for_chance(m * trials))
        for m, coins, trials in ((20, 6, 950), (10, 2, 2000))
    ]
    assert_some_reading_fits(readings, runs)
    assert_counts_its_trials(lambda trials: student(5, 2, trials, rng) * 5 * trials)
    assert_scatters(two_coins(student), seed, step=1 / 9)


@best_coin_gap.check(inputs={"m": st.integers(2, 9), "trials": st.integers(1, 9), "rng": rngs()}, cases=40)
def is_an_average(student, m, trials, rng):
    """The gap comes from a whole number of heads, and among 60 coins flipped once, one always looks perfect."""
    heads = (student(m, 2, trials, rng) + 0.5) * m * trials
    assert is_whole(heads), f"The best coins would have {heads:.6g} heads in all."
    expect(student(1, 60, trials, rng), 0.5)
    gaps = set()
    for seed in range(40):
        gaps.add(float(student(3, 1, 1, np.random.default_rng(seed))))
        if min(gaps) < 0:
            return
    # One gap every time comes from a seed of the student's own, for which `gap_follows_rng` charges.
    assert len(gaps) == 1, "A coin with more tails than heads has a gap below 0. Yours is never negative."


@best_coin_gap.check(weight=2, inputs={"seed": seeds}, cases=3)
def gap_follows_rng(student, seed):
    """The gap counts flips that depend on `rng`, and on no other randomness."""
    assert_follows_rng(partial(two_coins(student), 50), seed, parts=9 * 50, near_misses=(8 * 50, 10 * 50))


@best_coin_gap.mistake("That is the best share of heads. The gap is how far it lies above 1/2.")
def share_for_gap(m, coins, trials, rng):
    return best_coin_gap(m, coins, trials, rng) + 0.5


@best_coin_gap.mistake("The best coin has the most heads. One with very few is far from 1/2, but it is not the best.")
def furthest_coin(m, coins, trials, rng):
    return np.abs(shares(m, coins, trials, rng) - 0.5).max(axis=1).mean()


@best_coin_gap.mistake("The best coin can be below 1/2, so the gap keeps its sign.")
def without_its_sign(m, coins, trials, rng):
    return abs(best_coin_gap(m, coins, trials, rng))


@best_coin_gap.mistake("That is the exact mean, which a simulation only estimates. Flip the coins, with `rng`.")
def no_simulation(m, coins, trials, rng):
    return mean_gap(m, coins)


@best_coin_gap.mistake("Choose the best coin within each trial, and only then average.")
def averages_first(m, coins, trials, rng):
    return shares(m, coins, trials, rng).mean(axis=0).max() - 0.5


why_choosing_misleads = written(
    points=8,
    guide="- **3** for: the choice depends on the sample.\n"
    "- **2** for: each coin is unlikely to stray, but some coin is likely to.\n"
    "- **3** for the union bound and its cost, $\\ln |H|$.",
)
