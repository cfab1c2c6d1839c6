"""Tells a simulation from a formula or from noise, in whatever order it draws its random numbers."""

import math

import numpy as np

from grader import close

TRIAL_COUNTS = range(400, 1000, 25)


def room_for_chance(draws):
    """How far an average of draws in [0, 1] strays with probability under 1e-12, by Hoeffding's inequality."""
    return math.sqrt(math.log(2 / 1e-12) / (2 * draws))


def is_whole(count):
    return close(count, float(round(count)), abs=1e-4)


def assert_scatters(simulate, seed, step):
    """Fails unless some runs of `simulate(trials, rng)` differ by more than rounding a formula could make them.

    One trial's result moves in steps of `step`. Runs differ in `trials` as well as in `rng`, so that a simulation with
    a seed of its own scatters too. A run must have no more than a chance of 1/4 to land within the margin of a given
    value: all 23 later runs then do so with a chance under 2e-14.
    """
    results = (simulate(trials, np.random.default_rng(seed + trials)) for trials in TRIAL_COUNTS)
    first, margin = next(results), step / TRIAL_COUNTS[0]
    assert any(abs(result - first) > margin for result in results), (
        f"{len(TRIAL_COUNTS)} different runs all gave {first:.4g}, or very nearly. Random trials would scatter. "
        "Run the experiment `trials` times, with fresh draws from `rng` each time."
    )


def assert_some_reading_fits(readings, runs):
    """Returns the first of some functions of `(result, trials)` that puts the result of every run near its exact value.

    A run is `(result, trials, exact value, room for chance)`.
    """
    for read in readings:
        if all(abs(read(result, trials) - exact) <= room for result, trials, exact, room in runs):
            return read
    yours, right = (", ".join(f"{run[part]:.3g}" for run in runs) for part in (0, 2))
    raise AssertionError(
        f"In these {len(runs)} experiments, your simulation gives {yours}. A right one gives about {right}."
    )


def assert_counts_its_trials(count):
    """Fails unless `count(trials)`, the failures or heads behind a result, is whole for a few small experiments.

    The numbers of trials divide 100, so that a result which is only rounded to two places passes.
    """
    for trials in (4, 10, 20, 4):
        assert is_whole(count(trials)), (
            f"An experiment of {trials} trials cannot give this result. Run exactly `trials` trials, each of size `m`."
        )


def assert_follows_rng(simulate, seed, parts, near_misses=()):
    """Fails unless `simulate(rng)` is decided by `rng`, and is a whole number of `parts`.

    `near_misses` are other numbers of parts that will do, which come from a slip that another check charges for.
    It must have no result that is likelier than 1/10: twelve then agree with chance 1e-11.
    """
    results = [simulate(np.random.default_rng(seed + offset)) for offset in (0, 0, 1)]
    assert close(results[0], results[1]), "The same generator gave two results. Draw all randomness from `rng`."
    others = (simulate(np.random.default_rng(seed + offset)) for offset in range(2, 12))
    varies = results[2] != results[0] or any(result != results[0] for result in others)
    assert varies, "Twelve different generators gave the same result. Draw from `rng`, and set no seed of your own."
    is_counted = any(is_whole(results[0] * each) for each in (parts, *near_misses))
    assert is_counted, f"These trials give a multiple of 1/{parts}, and {results[0]:.6g} is none."
