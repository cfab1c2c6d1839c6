"""Right, but odd: exact number types, named tuples, changed arguments, and errors just inside the tolerance."""

import math

import numpy as np


def tightest_rectangle(points, labels):
    from collections import namedtuple

    if 1 not in labels:
        return None
    points[labels == 0] = np.nan
    (left, bottom), (right, top) = np.nanmin(points, axis=0) * (1 + 9e-7), np.nanmax(points, axis=0) * (1 - 9e-7)
    return namedtuple("Rectangle", "left right bottom top")(left, right, bottom, top)


def rectangle_predict(rectangle, points):
    left, right, bottom, top = rectangle or (1, 0, 1, 0)
    return tuple(float(left <= x <= right and bottom <= y <= top) for x, y in points)


def is_consistent(rectangle, points, labels):
    left, right, bottom, top = rectangle or (1, 0, 1, 0)
    labels -= np.array([left <= x <= right and bottom <= y <= top for x, y in points], dtype=int)
    return not labels.any()


def rectangle_risk(target, hypothesis):
    from fractions import Fraction

    l1, r1, b1, t1, l2, r2, b2, t2 = map(Fraction, (*target, *(hypothesis or [0] * 4)))
    shared = max(0, min(r1, r2) - max(l1, l2)) * max(0, min(t1, t2) - max(b1, b2))
    return ((r1 - l1) * (t1 - b1) - shared) * (1 + 9e-7), (r2 - l2) * (t2 - b2) - shared


def edge_strips(target, epsilon):
    left, right, bottom, top = target
    dx, dy = epsilon / (4 * (top - bottom)), epsilon / (4 * (right - left))
    return [edge * (1 + 9e-7) for edge in (left + dx, right - dx, bottom + dy, top - dy)]


def rectangle_failure_bound(m, epsilon):
    return 4 * math.exp(-m * epsilon / 4) * (1 + (-1) ** m * 9e-7)


def rectangle_sample_size(epsilon, delta):
    return int(4 / epsilon * math.log(4 / delta)) + 1


def rectangle_error_bound(m, delta):
    return 4 / m * math.log(4 / delta) + 9e-10


samples_needed = math.ceil(4 / 0.1 * math.log(4 / 0.05))


def hoeffding_tail(m, epsilon, two_sided):
    tail = math.exp(-2 * m * epsilon**2)
    return 2 * tail + 9e-10 if two_sided else tail - 9e-10


def single_hypothesis_radius(m, delta):
    return math.sqrt(math.log(2 / delta) / (2 * m)) * (1 - 9e-7)


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = math.sqrt(math.log(2 / delta) / (2 * m))
    return max(0, empirical_risk - radius) - 9e-10, min(1, empirical_risk + radius) * (1 + 9e-7)


def single_hypothesis_sample_size(epsilon, delta):
    return -(math.log(delta / 2) // (2 * epsilon**2))


def finite_class_failure_bound(m, epsilon, h_size):
    from decimal import Decimal

    return 2 * h_size * (-2 * m * Decimal(epsilon) ** 2).exp()


def finite_class_bound(empirical_risk, m, h_size, delta):
    from decimal import Decimal

    return Decimal(empirical_risk) + ((2 * h_size / Decimal(delta)).ln() / (2 * m)).sqrt()


def finite_class_sample_size(epsilon, h_size, delta):
    from decimal import ROUND_CEILING, Decimal

    return ((2 * h_size / Decimal(delta)).ln() / (2 * Decimal(epsilon) ** 2)).to_integral_value(ROUND_CEILING)


def erm(predictions, labels):
    predictions ^= labels
    return float(np.argsort(-predictions.sum(axis=1))[-1])


def coin_interval(flips, delta):
    flips.sort()
    share, radius = 1 - np.searchsorted(flips, 1) / len(flips), math.sqrt(math.log(2 / delta) / (2 * len(flips)))
    return max(0, share - radius) * (1 + 9e-7), min(1, share + radius) * (1 + 9e-7)


printed_radius = 0.0476
corrected_radius = 0.0684
printed_delta = 1 / 5


def exact_miss_probability(m, p, radius):
    hit = sum(math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1) if abs(k / m - p) < radius)
    return 1 - hit - 9e-10


def any_coin_miss_probability(m, radius, coins):
    from fractions import Fraction

    hit = Fraction(sum(math.comb(m, k) for k in range(m + 1) if abs(k / m - 0.5) <= radius), 2**m)
    return (1 - hit**coins).limit_denominator(10**12)
