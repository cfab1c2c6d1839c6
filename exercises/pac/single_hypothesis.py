r"""# Testing one hypothesis

Fix a hypothesis, and only then draw $m$ independent examples. The share of them that it gets wrong is its **empirical
risk** $\hat R$. That is an average of $m$ independent zeros and ones, and its mean is the true risk $R$.
**Hoeffding's inequality** says that such an average rarely strays far from its mean:

$$P[\hat R - R ≥ ε] ≤ e^{-2mε^2}.$$

The same bound holds for $R - \hat R$. Adding the two tails gives the two-sided form:

$$P[|\hat R - R| ≥ ε] ≤ 2 e^{-2mε^2}.$$

It ties together the sample size $m$, the accuracy $ε$ and the chance of failure $δ$. Any two decide the third.

Here `m` is 1 to $10^6$, `epsilon` is 0.01 to 0.99, `delta` is $10^{-6}$ to 0.99 and `empirical_risk` is 0 to 1.
"""

import math


def hoeffding_tail(m, epsilon, two_sided):
    """Return Hoeffding's bound: for both tails if `two_sided` is true, and for one tail if it is false.

    Do not clip it to 1.

    >>> hoeffding_tail(50, 0.15, False)
    0.10539922
    >>> hoeffding_tail(50, 0.15, True)
    0.21079845
    """
    raise NotImplementedError


def single_hypothesis_radius(m, delta):
    """Return the **radius**: the $ε$ at which the two-sided bound equals $δ$, not clipped.

    Solve for $ε$ on paper first. With probability at least $1 - δ$, the true risk is within this distance of the
    empirical risk.

    >>> single_hypothesis_radius(100, 0.25)
    0.10196670
    """
    raise NotImplementedError


def single_hypothesis_interval(empirical_risk, m, delta):
    """Return `(low, high)`, an interval that holds the true risk with probability at least $1 - δ$.

    It reaches one radius below `empirical_risk` and one radius above. A risk is a probability, so clip both ends to
    $[0, 1]$.

    >>> single_hypothesis_interval(0.3, 100, 0.25)
    (0.19803330, 0.40196670)
    >>> single_hypothesis_interval(0.04, 100, 0.25)
    (0.0, 0.14196670)
    """
    raise NotImplementedError


def single_hypothesis_sample_size(epsilon, delta):
    """Return the least whole number $m$ whose radius is at most $ε$.

    Notice the price of accuracy: halving $ε$ takes four times the data, where the rectangle learner took twice.

    >>> single_hypothesis_sample_size(0.15, 0.25)
    47
    """
    raise NotImplementedError
