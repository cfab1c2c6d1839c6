"""Corner cases that `grader check` tries after the worked examples. The hidden checks go further."""

import numpy as np

from grader import expect


def ConjunctionLearner__before_any_example(student):
    """A new learner has every literal, and so labels everything 0."""
    learner = student(2)
    expect(sorted(learner.literals()), [-2, -1, 1, 2])
    expect(learner.predict(np.array([[0, 0], [1, 1]])), [0, 0])


def conjunction_risk__opposites(student):
    """The empty conjunction and a contradictory one never agree."""
    expect(student(2, set(), {1, -1}), 1.0)


def tightest_box__no_points(student):
    """An empty sample gives the empty box."""
    expect(student(np.empty((0, 3)), np.empty(0, dtype=int)), None)


def rectangle_failure_rate__repeatable(student):
    """The same generator gives the same rate."""
    first, second = (student((0.0, 1.0, 0.0, 1.0), 10, 0.33, 500, np.random.default_rng(7)) for _ in range(2))
    expect(second, first)


def best_coin_gap__repeatable(student):
    """The same generator gives the same gap."""
    first, second = (student(9, 4, 200, np.random.default_rng(7)) for _ in range(2))
    expect(second, first)
