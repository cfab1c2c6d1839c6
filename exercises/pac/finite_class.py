r"""# Choosing from a finite class

A learner looks at the sample before it chooses, and it favours hypotheses that happened to do well there. Its choice
was not fixed in advance, so the bound for one hypothesis does not cover it.

The way out is to cover every hypothesis that the learner could choose, all at once. Let $H$ be a finite class of
them. By the **union bound**, the chance that at least one of several events happens is at most the sum of their
chances. Apply it to the two-sided Hoeffding bound of each hypothesis:

$$P[\text{some } h \text{ in } H \text{ has } |\hat R(h) - R(h)| ≥ ε] ≤ 2 |H| e^{-2mε^2}.$$

Here `m` is 1 to $10^6$, `epsilon` is 0.01 to 0.99, `delta` is $10^{-6}$ to 0.99 and `empirical_risk` is 0 to 1.
`h_size` is $|H|$, a Python int from 1 to $10^9$ unless the question says more.
"""

import math

import numpy as np


def finite_class_failure_bound(m, epsilon, h_size):
    """Return the bound above on the chance that some hypothesis of the class misleads by $ε$ or more, not clipped.

    >>> finite_class_failure_bound(200, 0.15, 30)
    0.0074045882
    """
    raise NotImplementedError


def finite_class_bound(empirical_risk, m, h_size, delta):
    r"""Return an upper bound on the true risk of a hypothesis chosen from the class, not clipped.

    Set the failure bound to $δ$ and solve for $ε$. With probability at least $1 - δ$, every $h$ in $H$ then has
    $R(h) ≤ \hat R(h) + ε$. Return the right-hand side.

    You will find that only the logarithm of $|H|$ matters, so enormous classes are affordable. A small part of the
    marks is for handling an `h_size` of up to $2^{2000}$, which fits neither in a float nor in a NumPy integer.

    >>> finite_class_bound(0.12, 400, 30, 0.25)
    0.20276955
    """
    raise NotImplementedError


def finite_class_sample_size(epsilon, h_size, delta):
    """Return the least whole number $m$ that brings the failure bound down to at most $δ$.

    Again, a small part of the marks is for an `h_size` of up to $2^{2000}$. There `epsilon` is at least 0.1.

    >>> finite_class_sample_size(0.15, 30, 0.25)
    122
    """
    raise NotImplementedError


# ## Empirical risk minimisation
#
# That $ε$ is the same for every hypothesis of the class. So the best guarantee goes to one that makes the fewest errors
# on the sample, and choosing such a hypothesis is called **empirical risk minimisation**.


def erm(predictions, labels):
    """Return the index, counting up from 0, of a hypothesis with the fewest errors. If several tie, any one is right.

    `predictions` is an int64 array of 0 and 1, with one row for each hypothesis and one column for each example. It
    has at least one row and one column. `labels` is an int64 array with the right label, 0 or 1, of each example.

    >>> erm(np.array([[0, 1, 0, 0], [1, 1, 1, 1], [1, 0, 0, 0]]), np.array([1, 0, 0, 1]))
    2
    """
    raise NotImplementedError
