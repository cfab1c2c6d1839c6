import math

import numpy as np


def consistent_failure_bound(m, epsilon, h_size):
    return h_size * np.exp(-m * epsilon)


def consistent_sample_size(epsilon, h_size, delta):
    return np.ceil((math.log(h_size) + np.log(1 / delta)) / epsilon)


def consistent_error_bound(m, h_size, delta):
    return np.log(h_size / delta) / m


doubles_the_sample = "a"


def conjunction_count(n):
    return 2**n


conjunction_samples_needed = np.ceil(10 * np.log(2**10 * 50))


class ConjunctionLearner:
    def __init__(self, n):
        self.needs_one, self.needs_zero = np.ones((2, n), dtype=bool)

    def fit(self, examples, labels):
        self.needs_one &= examples[labels == 1].all(axis=0)
        self.needs_zero &= ~examples[labels == 1].any(axis=0)
        return self

    def literals(self):
        return np.append(np.flatnonzero(self.needs_one) + 1, -np.flatnonzero(self.needs_zero) - 1)

    def predict(self, examples):
        return examples[:, self.needs_one].all(axis=1)


def conjunction_risk(n, target, hypothesis):
    rows = np.arange(2**n)
    labels = np.ones((2, len(rows)), dtype=bool)
    for side, literals in enumerate([target, hypothesis]):
        for literal in literals:
            labels[side] &= (rows >> (abs(literal) - 1) & 1) == (literal > 0)
    return np.mean(labels[0] != labels[1])


def tightest_box(points, labels):
    if not labels.any():
        return None
    return np.sort(points[labels == 1], axis=0)[[0, -1]]


def box_predict(box, points):
    if box is None:
        return np.zeros(len(points))
    return ((points >= box[0]) & (points <= box[1])).all(axis=1)


def box_sample_size(epsilon, delta, n):
    return np.ceil(2 * n * np.log(2 * n / delta) / epsilon)


def rectangle_failure_rate(target, m, epsilon, trials, rng):
    left, right, bottom, top = target
    x, y = rng.uniform(size=(2, trials, m))
    outside = (x < left) | (x > right) | (y < bottom) | (y > top)
    x, y = np.ma.array(x, mask=outside), np.ma.array(y, mask=outside)
    covered = ((x.max(axis=1) - x.min(axis=1)) * (y.max(axis=1) - y.min(axis=1))).filled(0)
    return np.mean((right - left) * (top - bottom) - covered > epsilon)


rate_against_bound = "d"


def best_coin_gap(m, coins, trials, rng):
    flips = rng.integers(0, 2, (trials, coins, m))
    return np.abs(flips.mean(axis=2) - 0.5).max(axis=1).mean()
