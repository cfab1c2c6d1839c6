"""Corner cases that `grader check` tries after the worked examples. The hidden checks go further."""

import numpy as np

from grader import expect


def tightest_rectangle__one_positive(student):
    """One positive point gives a rectangle that is just that point."""
    expect(student(np.array([[-3.0, -7.0], [2.0, 2.0]]), np.array([1, 0])), (-3.0, -3.0, -7.0, -7.0))


def tightest_rectangle__no_points(student):
    """An empty sample gives the empty rectangle."""
    expect(student(np.empty((0, 2)), np.empty(0, dtype=int)), None)


def rectangle_predict__empty_rectangle(student):
    """The empty rectangle labels every point 0."""
    expect(student(None, np.array([[0.0, 0.0], [1.0, 2.0]])), [0, 0])


def is_consistent__no_points(student):
    """A rectangle is consistent with an empty sample."""
    expect(student((0.0, 1.0, 0.0, 1.0), np.empty((0, 2)), np.empty(0, dtype=int)), True)


def rectangle_risk__empty_hypothesis(student):
    """The empty hypothesis misses the whole target."""
    expect(student((0.0, 0.5, 0.0, 0.5), None), (0.25, 0.0))


def single_hypothesis_interval__one_example(student):
    """One example says next to nothing, so the interval is all of [0, 1]."""
    expect(student(1.0, 1, 0.01), (0.0, 1.0))


def erm__one_hypothesis(student):
    """The only hypothesis is the best one, however bad it is."""
    expect(student(np.array([[1, 1]]), np.array([0, 0])), 0)


def exact_miss_probability__two_headed_coin(student):
    """A coin that always lands heads never misses."""
    expect(student(5, 1.0, 0.1), 0.0)
