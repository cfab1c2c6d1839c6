r"""# Learning a rectangle

Someone has drawn a closed rectangle $[l, r] × [b, t]$ in the plane, the **target**, and hidden it. You see a sample
of $m$ independent random points, each labelled 1 if it is in the target and 0 if it is not. From these you choose a
rectangle of your own, the **hypothesis**. Its **risk** is the probability that it labels a new point wrongly.

How large must the sample be before you are *probably* (with probability at least $1 - δ$) *approximately correct*
(with risk at most $ε$)? You will build a learner, measure its risk, and then answer that question.

Throughout this exercise:

- A rectangle is `(left, right, bottom, top)` with `left <= right` and `bottom <= top`, or `None` for the empty one.
  It is closed, so its edges belong to it, and it may be as thin as a line or a point.
- `points` is a float array of shape `(m, 2)`, one row `(x, y)` a point. There may be no points at all, and points may
  repeat. Coordinates lie between -1000 and 1000.
- `labels` is an int array with a 0 or 1 for each point. Some rectangle produced it.
- In the bounds, `m` is 1 to $10^6$, `epsilon` is 0.01 to 0.99 and `delta` is $10^{-6}$ to 0.99.

In the whole assignment $\ln$ is the natural logarithm. Do not round what a function returns: real numbers must be
right to one part in a million, or to within $10^{-9}$. Tuples, lists and arrays are equally good. You may use the
standard library, NumPy, SciPy and Matplotlib, and one answer may call another.
"""

import math

import numpy as np

# ## The learner
#
# Many rectangles fit one sample equally well. Our learner takes the most cautious of them, the tightest. That one lies
# inside the target, so it can miss a positive point but never makes a false positive.


def tightest_rectangle(points, labels):
    """Return the smallest rectangle that holds every point labelled 1, or `None` if there is no such point.

    >>> points = np.array([[1.0, 5.0], [4.0, 2.0], [9.0, 9.0], [3.0, 6.0]])
    >>> tightest_rectangle(points, np.array([1, 1, 0, 1]))
    (1.0, 4.0, 2.0, 6.0)
    >>> tightest_rectangle(points, np.array([0, 0, 0, 0]))
    None
    """
    raise NotImplementedError


def rectangle_predict(rectangle, points):
    """Return one label for each point, in order: 1 if it is in `rectangle`, edges included, and 0 if not.

    `rectangle` may be `None`, which holds no point.

    >>> rectangle_predict((0.0, 2.0, 0.0, 1.0), np.array([[1.0, 0.5], [1.0, 1.5], [2.0, 1.0]]))
    [1, 0, 1]
    """
    raise NotImplementedError


def is_consistent(rectangle, points, labels):
    """Return whether `rectangle`, which may be `None`, gives every point of the sample its right label.

    Every rectangle is consistent with an empty sample, since there is nothing to get wrong.

    >>> points = np.array([[1.0, 1.0], [3.0, 1.0]])
    >>> is_consistent((0.0, 2.0, 0.0, 2.0), points, np.array([1, 0]))
    True
    >>> is_consistent((0.0, 4.0, 0.0, 2.0), points, np.array([1, 0]))
    False
    """
    raise NotImplementedError


# ## Risk
#
# In this part, points are uniform on the unit square $[0, 1] × [0, 1]$, so the probability of a region is its area.


def rectangle_risk(target, hypothesis):
    """Return `(false_negative, false_positive)`, the two parts that add up to the risk of `hypothesis`.

    - `false_negative` is the area that is in `target` but not in `hypothesis`.
    - `false_positive` is the area that is in `hypothesis` but not in `target`.

    Both rectangles lie in the unit square, anywhere: they need not meet. Only `hypothesis` may be `None`.

    >>> rectangle_risk((0.0, 0.5, 0.0, 0.4), (0.25, 1.0, 0.0, 0.2))
    (0.15, 0.1)
    """
    raise NotImplementedError


def edge_strips(target, epsilon):
    r"""Return `(s_left, s_right, s_bottom, s_top)`, the inner edges of four strips along the edges of `target`.

    Each strip lies inside the target, runs the whole length of one edge, and is just thick enough to have probability
    $ε/4$. The strips overlap at the corners. For the target $[l, r] × [b, t]$, `s_left` is the least $s$ for which
    $[l, s] × [b, t]$ has probability at least $ε/4$, and the other three are alike. So `s_left` and `s_right` are
    $x$ coordinates, and `s_bottom` and `s_top` are $y$ coordinates.

    `target` lies in the unit square, and its area is more than `epsilon`.

    >>> edge_strips((0.1, 0.9, 0.25, 0.75), 0.16)
    (0.18, 0.82, 0.3, 0.7)
    """
    raise NotImplementedError


# ## The guarantee
#
# This argument holds however the points are distributed. The learner errs only inside the target, so if the target has
# probability at most $ε$, the risk is at most $ε$ too. Otherwise, lay along each edge the thinnest closed strip that
# has probability at least $ε/4$. It can have more, if its inner edge has a probability of its own. But without that
# edge it has at most $ε/4$, since every thinner strip has less.
#
# If the sample has a point in every strip, the tightest rectangle meets all four. All that it misses then lies in the
# strips without their inner edges, so its risk is at most $4 · ε/4 = ε$. A larger risk therefore needs a strip with no
# point in it. All $m$ points miss one given strip with probability at most $(1 - ε/4)^m$. Add that up over the strips,
# and use $1 - x ≤ e^{-x}$:
#
# $$P[\text{risk} > ε] ≤ 4 (1 - ε/4)^m ≤ 4 e^{-mε/4}.$$
#
# The questions below all use the last form, because it is easy to solve for $m$ or for $ε$.


def rectangle_failure_bound(m, epsilon):
    """Return $4 e^{-mε/4}$, the bound on the chance that the risk exceeds $ε$ after $m$ points.

    For a small sample it is above 1, and so says nothing. Return it as it is, not clipped.

    >>> rectangle_failure_bound(40, 0.3)
    0.19914827
    """
    raise NotImplementedError


def rectangle_sample_size(epsilon, delta):
    """Return the least whole number $m$ that brings the failure bound down to at most $δ$.

    Solve $4 e^{-mε/4} ≤ δ$ for $m$ on paper first: get the exponential alone on one side, then take logarithms.

    >>> rectangle_sample_size(0.5, 0.25)
    23
    """
    raise NotImplementedError


def rectangle_error_bound(m, delta):
    """Return the $ε$ at which the failure bound equals $δ$, not clipped.

    With probability at least $1 - δ$, the learner's risk after $m$ points is no larger than this.

    >>> rectangle_error_bound(80, 0.25)
    0.13862944
    """
    raise NotImplementedError


# You want a risk of at most $ε = 0.1$, with probability at least 95%, so $δ = 0.05$. What is the least number of points
# for which the bound $4 e^{-mε/4}$ promises that? Give a whole number.
samples_needed = None
