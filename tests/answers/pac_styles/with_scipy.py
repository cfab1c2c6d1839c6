"""Answers that lean on SciPy, solving numerically where a formula would do."""

import math

import numpy as np


def tightest_rectangle(points, labels):
    from scipy.spatial import KDTree

    if np.count_nonzero(labels) == 0:
        return None
    tree = KDTree(points[labels.astype(bool)])
    return np.column_stack([tree.mins, tree.maxes]).ravel()


def rectangle_predict(rectangle, points):
    from scipy.spatial import Rectangle

    if rectangle is None:
        return np.zeros(len(points), dtype=np.uint8)
    region = Rectangle(rectangle[1::2], rectangle[::2])
    return np.array([region.min_distance_point(point) == 0 for point in points], dtype=np.uint8)


def is_consistent(rectangle, points, labels):
    if rectangle is None:
        return int(labels.sum() == 0)
    inside = (np.clip(points, rectangle[::2], rectangle[1::2]) == points).all(axis=1)
    return int(np.array_equal(inside, labels))


def rectangle_risk(target, hypothesis):
    from scipy.spatial import Rectangle

    def volume(edges):
        return Rectangle(edges[1::2], edges[::2]).volume()

    if hypothesis is None:
        return volume(target), 0
    shared = volume(np.clip(hypothesis, np.repeat(target[::2], 2), np.repeat(target[1::2], 2)))
    return volume(target) - shared, volume(hypothesis) - shared


def edge_strips(target, epsilon):
    from scipy.stats import uniform

    left, right, bottom, top = target
    share = epsilon / 4 / ((right - left) * (top - bottom))
    return (
        *uniform.ppf([share, 1 - share], left, right - left),
        *uniform.ppf([share, 1 - share], bottom, top - bottom),
    )


def rectangle_failure_bound(m, epsilon):
    from scipy.stats import expon

    return 4 * expon.sf(m, scale=4 / epsilon)


def rectangle_sample_size(epsilon, delta):
    from scipy.optimize import brentq

    return math.ceil(brentq(lambda m: 4 * math.exp(-m * epsilon / 4) - delta, 0, 1e5))


def rectangle_error_bound(m, delta):
    from scipy.stats import expon

    return expon.isf(delta / 4, scale=4 / m)


samples_needed = np.int64(176)


def hoeffding_tail(m, epsilon, two_sided):
    from scipy.stats import norm

    return np.where(two_sided, 2, 1) * norm.pdf(2 * epsilon * math.sqrt(m)) / norm.pdf(0)


def single_hypothesis_radius(m, delta):
    from scipy.optimize import brentq

    return brentq(lambda radius: 2 * math.exp(-2 * m * radius**2) - delta, 0, 10)


def single_hypothesis_interval(empirical_risk, m, delta):
    from scipy.stats import rayleigh

    radius = rayleigh.isf(delta / 2) / (2 * math.sqrt(m))
    return np.clip([empirical_risk - radius, empirical_risk + radius], 0, 1)


def single_hypothesis_sample_size(epsilon, delta):
    from scipy.optimize import brentq

    return math.ceil(brentq(lambda m: 2 * math.exp(-2 * m * epsilon**2) - delta, 0, 1e6))


def finite_class_failure_bound(m, epsilon, h_size):
    from scipy.special import logsumexp

    return np.array(np.exp(logsumexp([-2 * m * epsilon**2] * 2, b=h_size)))


def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + np.sqrt((math.log2(h_size) + 1 - np.log2(delta)) * np.log(2) / (2 * m))


def finite_class_sample_size(epsilon, h_size, delta):
    from bisect import bisect_left

    return bisect_left(range(10**6), True, key=lambda m: 2 * m * epsilon**2 >= math.log(2 * h_size) - math.log(delta))


def erm(predictions, labels):
    from scipy.spatial.distance import cdist

    distances = cdist(predictions, [labels], "hamming").ravel()
    return np.random.choice(np.flatnonzero(distances == distances.min()))


def coin_interval(flips, delta):
    from scipy.stats import rayleigh

    radius = rayleigh.isf(delta / 2) / (2 * math.sqrt(len(flips)))
    return np.clip(np.average(flips) + radius * np.array([-1, 1]), 0, 1)


printed_radius = np.float32(0.048)
corrected_radius = np.array(0.06786)
printed_delta = np.float32(0.2)


def exact_miss_probability(m, p, radius):
    from scipy.stats import binom

    return binom.cdf(math.ceil(m * (p - radius)) - 1, m, p) + binom.sf(math.floor(m * (p + radius)), m, p)


def any_coin_miss_probability(m, radius, coins):
    from scipy.stats import binom

    return binom.sf(0, coins, min(1, 2 * binom.sf(math.floor(m * (0.5 + radius)), m, 0.5)))
