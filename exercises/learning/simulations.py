r"""# Putting the bounds to the test

A bound says what cannot happen often. A simulation shows what does happen: repeat an experiment in many independent
**trials**, and average.

Both functions are given `rng`, a NumPy `Generator`. Draw all your randomness from it, in any order and with any of its
methods, so that the same generator always gives the same result. The grader sets your average against the exact value,
with so much room for chance that a right simulation fails less than once in a million gradings. A formula for the
exact value is not a simulation, and earns next to nothing.
"""

import numpy as np


def rectangle_failure_rate(target, m, epsilon, trials, rng):
    """Return the share of `trials` trials in which the tightest-rectangle learner has a risk above `epsilon`.

    In each trial, draw `m` fresh points uniformly from the unit square. The hypothesis is the tightest rectangle around
    those that fall in `target`, and is empty if none does. Its risk is the area of the target that it leaves out.

    `target` is `(left, right, bottom, top)`, in the unit square. `m` is 1 to 40, `epsilon` is 0.01 to 0.99 and `trials`
    is 1 to 5000.

    One point spans no area, so the first learner below always fails. The second target is too small to fail on.

    >>> rectangle_failure_rate((0.0, 0.5, 0.0, 1.0), 1, 0.3, 50, np.random.default_rng(1))
    1.0
    >>> rectangle_failure_rate((0.0, 0.5, 0.0, 0.5), 10, 0.3, 50, np.random.default_rng(1))
    0.0
    """
    raise NotImplementedError


# Run your simulation for the target `(0.1, 0.9, 0.1, 0.9)` with $m = 35$ and $ε = 0.3$, and set the rate against the
# bound $4 e^{-mε/4}$. What do you find? Give a letter, as a string.
#
# - **a**: The rate is above the bound, because the bound holds only for large samples.
# - **b**: They agree, up to the noise of the simulation.
# - **c**: The rate is a little below the bound, but more than half of it.
# - **d**: The rate is less than a tenth of the bound, because the argument gives ground at every step.
rate_against_bound = None


# ## The best of many coins
#
# Let each of many fair coins stand for a hypothesis that only guesses, with heads for a right answer. All have the same
# true accuracy, 1/2. A learner picks the one with the most heads.


def best_coin_gap(m, coins, trials, rng):
    """Return how far the best coin's share of heads is above 1/2, on average over `trials` trials.

    In each trial, flip each of `coins` fair coins `m` times. The gap is the largest share of heads, minus 1/2. It is
    negative when every coin shows more tails than heads.

    `m` is 1 to 50, `coins` is 1 to 60 and `trials` is 1 to 20,000. No call needs more than 200,000 flips in all.

    Among 60 coins flipped once, one is all but certain to look perfect:

    >>> best_coin_gap(1, 60, 20, np.random.default_rng(1))
    0.5
    """
    raise NotImplementedError


# Hoeffding's inequality holds for each one of the coins. Yet with enough coins, the best one is nearly always further
# from 1/2 than the single-hypothesis radius. Why is that no contradiction? Say which assumption fails for a hypothesis
# that was chosen by looking at the sample, and how the bound for a finite class repairs it. Write three to six
# sentences, as a string. A person marks this answer.
why_choosing_misleads = None
