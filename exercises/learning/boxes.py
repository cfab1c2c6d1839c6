r"""# Boxes in n dimensions

Nothing in the argument for rectangles needs the plane. In $n$ dimensions the target is a **box**, one closed interval
on each axis, and the learner returns the tightest box around the positive points. There are infinitely many boxes, so
counting hypotheses is no help, but the strips still work: there is now one along each of the $2n$ faces.

- A box is `(lows, highs)`, two tuples of `n` floats with `lows[i] <= highs[i]`, or `None` for the empty one. Its faces
  belong to it.
- `points` is a float array of shape `(m, n)`, where `n` is 1 to 6 and `m` may be 0. Coordinates lie between -1000 and
  1000.
- `labels` is an int array with a 0 or 1 for each point. Some box produced it.
"""

import math

import numpy as np


def tightest_box(points, labels):
    """Return the smallest box that holds every point labelled 1, or `None` if there is no such point.

    >>> points = np.array([[1.0, 5.0, 0.0], [9.0, 9.0, 9.0], [4.0, 2.0, -1.0]])
    >>> tightest_box(points, np.array([1, 0, 1]))
    ((1.0, 2.0, -1.0), (4.0, 5.0, 0.0))
    """
    raise NotImplementedError


def box_predict(box, points):
    """Return one label for each point, in order: 1 if it is in `box` and 0 if not. `box` may be `None`.

    >>> box_predict(((0.0, 0.0, 0.0), (1.0, 2.0, 3.0)), np.array([[1.0, 1.0, 1.0], [0.5, 2.5, 2.5]]))
    [1, 0]
    """
    raise NotImplementedError


def box_sample_size(epsilon, delta, n):
    r"""Return the least whole number $m$ for which the failure bound in `n` dimensions is at most $δ$.

    Give each of the $2n$ strips probability $ε/(2n)$. A risk above $ε$ needs a strip with no point in it, so

    $$P[\text{risk} > ε] ≤ 2n · e^{-mε/(2n)}.$$

    `epsilon` is 0.01 to 0.99, `delta` is $10^{-6}$ to 0.99, and here `n` is 1 to 20.

    >>> box_sample_size(0.5, 0.25, 3)
    39
    """
    raise NotImplementedError
