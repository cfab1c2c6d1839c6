r"""# Learning a conjunction

An example is a row of $n$ bits, $x_1, …, x_n$. A **literal** demands that one bit be 1, or that it be 0. A
**conjunction** is a set of literals, and labels an example 1 when the example meets every one of them.

We write the literal "$x_i$ is 1" as the int `i`, and "$x_i$ is 0" as `-i`. Bits are numbered from 1, so $x_i$ is in
column `i - 1` of an array. The set `{1, -3}` labels `[1, 0, 0]` and `[1, 1, 0]` with 1, and every other row of three
bits with 0. The empty set labels everything 1. A set that holds both `i` and `-i` is **contradictory**: it labels
everything 0.
"""

import math

import numpy as np


def conjunction_count(n):
    """Return the number of conjunctions on `n` bits that are not contradictory, exactly. `n` is 1 to 300.

    On one bit they are `{1}`, `{-1}` and the empty set.

    >>> conjunction_count(1)
    3
    >>> conjunction_count(2)
    9
    """
    raise NotImplementedError


# No two of those label all examples alike. The contradictory ones all do, so together they are one more hypothesis, and
# $|H|$ is that count plus 1. Take $n = 10$ bits. By the bound for consistent hypotheses, what is the least sample size
# that promises a risk of at most $ε = 0.1$ with probability at least 98%? Give a whole number.
conjunction_samples_needed = None


# ## The learner
#
# The class is far too large to search, but there is no need to. Start with all $2n$ literals. A positive example meets
# every literal of the target, so strike out each literal that it does not meet. A negative example does not say which
# literal it broke, so ignore it.
#
# What is left has every literal of the target, and perhaps more. More literals are harder to meet, so whatever it
# labels 1, the target labels 1 too: like the tightest rectangle, it never makes a false positive. And every positive
# example meets all that is left, so it is consistent.


class ConjunctionLearner:
    """Learns a conjunction on `n` bits by striking out literals. `n` is 1 to 12.

    `examples` is an int array of 0 and 1 with shape `(m, n)`, where `m` may be 0. `labels` is an int array with a 0 or
    1 for each row. All the labels that one learner sees come from one conjunction. Learners share nothing.

    >>> learner = ConjunctionLearner(3)
    >>> _ = learner.fit(np.array([[1, 0, 0], [0, 1, 0], [1, 1, 0]]), np.array([1, 0, 1]))
    >>> sorted(learner.literals())
    [-3, 1]
    >>> learner.predict(np.array([[1, 1, 0], [1, 1, 1]]))
    [1, 0]
    """

    def __init__(self, n):
        """Start with all 2n literals."""
        raise NotImplementedError

    def fit(self, examples, labels):
        """Strike out what these examples rule out. A later call goes on from there. What it returns is ignored."""
        raise NotImplementedError

    def literals(self):
        """Return the literals that are left, as a set or in any order."""
        raise NotImplementedError

    def predict(self, examples):
        """Return the label, 0 or 1, that the remaining literals give each row."""
        raise NotImplementedError


def conjunction_risk(n, target, hypothesis):
    """Return the probability that two conjunctions label an example differently, if all $2^n$ are equally likely.

    `n` is 1 to 8. `target` and `hypothesis` are any two sets of literals on `n` bits; either may be empty or
    contradictory.

    >>> conjunction_risk(3, {1}, {1, -3})
    0.25
    """
    raise NotImplementedError
