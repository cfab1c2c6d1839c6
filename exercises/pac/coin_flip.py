r"""# Tossing a coin

A coin lands heads with probability $p$, and you always guess tails. This is the simplest fixed hypothesis there is:
its true risk is $p$, and its empirical risk after $m$ flips is the share of heads, $\hat p$. So with probability at
least $1 - δ$, $\hat p$ is within the **radius** of $p$: the $ε$ at which the two-sided bound $2 e^{-2mε^2}$ equals $δ$.

For a coin we can also work out the exact probabilities, and so see how cautious the bound is.
"""

import math

import numpy as np


def coin_interval(flips, delta):
    r"""Return `(low, high)`: the interval for $p$, one radius to each side of $\hat p$, clipped to $[0, 1]$.

    `flips` is an int array of at least one flip, with 1 for heads and 0 for tails. `delta` is $10^{-6}$ to 0.99.

    >>> coin_interval(np.array([1, 0, 0, 1, 0, 1, 0, 0]), 0.5)
    (0.080647494, 0.66935251)
    """
    raise NotImplementedError


# ## Checking a worked example
#
# In Chapter 2 of *Foundations of Machine Learning*, the coin example takes $δ = 0.02$ and $m = 500$, and prints the
# radius as $\sqrt{\ln(10) / 1000}$. What is the value of that expression, just as printed? Give it as a number,
# to three decimals.
printed_radius = None

# Now work the example yourself, with the formula that you found for `single_hypothesis_radius`. What is the radius for
# $δ = 0.02$ and $m = 500$? Give it as a number, to three decimals.
corrected_radius = None

# Keep $m = 500$. For which $δ$ is the printed expression the right radius? Give it as a number, to two decimals.
printed_delta = None


# ## The exact chance of a miss
#
# Say that a coin **misses** when $|\hat p - p|$ is more than `radius`. The number of heads in $m$ flips follows the
# binomial law: it equals $k$ with probability $\binom{m}{k} p^k (1 - p)^{m - k}$.
#
# Below, `m` is 1 to 100 and `radius` is strictly between 0 and 1. You will not be given a case in which some $k/m$ is
# so near $p ± \text{radius}$ that rounding could decide whether it misses.


def exact_miss_probability(m, p, radius):
    """Return the exact probability that the coin misses after `m` flips. `p` is 0 to 1, both ends included.

    In the example, the coin misses with 0 heads or with 3 or more. Hoeffding's bound for it is 0.97, three times the
    truth.

    >>> exact_miss_probability(4, 0.35, 0.3)
    0.3049875
    """
    raise NotImplementedError


def any_coin_miss_probability(m, radius, coins):
    """Return the exact probability that at least one of `coins` independent fair coins misses, with `m` flips of each.

    `coins` is 1 to 1000. Think of each coin as a hypothesis. One alone rarely misleads, but among many, one nearly
    always does, and it may be the very one that a learner picks. That is why the best of many needs the union bound.

    >>> any_coin_miss_probability(10, 0.35, 1)
    0.021484375
    >>> any_coin_miss_probability(10, 0.35, 100)
    0.88603369
    """
    raise NotImplementedError
