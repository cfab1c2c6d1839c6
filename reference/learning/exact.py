"""The exact values that the two simulations estimate."""

import itertools
import math


def failure_probability(target, m, epsilon):
    """P[risk > epsilon] for the tightest rectangle around m uniform points."""
    left, right, bottom, top = target
    area = (right - left) * (top - bottom)
    if area <= epsilon:
        return 0.0
    chances = {k: math.comb(m, k) * area**k * (1 - area) ** (m - k) for k in range(2, m + 1)}
    return 1 - sum(chance * _covers(k, 1 - epsilon / area) for k, chance in chances.items())


def _covers(k, c):
    """The chance that k uniform points in a rectangle span at least the share c of its area.

    The shares of its width and height that they span are independent, each with density k(k-1) x^(k-2) (1-x).
    This is the integral of both densities over the region where their product is at least c.
    """
    wide_enough = 1 - k * c ** (k - 1) + (k - 1) * c**k
    too_low = k * (k - 1) * c ** (k - 1) * (k * (c - 1 - math.log(c)) - (k - 1) * (1 - c + c * math.log(c)))
    return wide_enough - too_low


def mean_gap(m, coins):
    """The mean of the largest share of heads, less 1/2. A count's mean is the sum over k of P[count > k]."""
    at_most = itertools.accumulate(math.comb(m, k) / 2**m for k in range(m))
    return sum(1 - chance**coins for chance in at_most) / m - 0.5
