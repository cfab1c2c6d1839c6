r"""# When some hypothesis fits perfectly

Suppose that a finite class $H$ contains the target, so a learner can always return a **consistent** hypothesis: one
that makes no error on the sample. Call a hypothesis *bad* if its risk is more than $ε$. A given bad hypothesis gets one
random example right with probability below $1 - ε$, and so all $m$ of them with probability below
$(1 - ε)^m ≤ e^{-mε}$. There are at most $|H|$ bad hypotheses, so by the union bound

$$P[\text{some bad hypothesis is consistent}] ≤ |H| e^{-mε}.$$

The exponent has $ε$ where Hoeffding's inequality has $ε^2$: a perfect fit is much stronger evidence than a good one.

Here `m` is 1 to $10^6$, `epsilon` is 0.01 to 0.99 and `delta` is $10^{-6}$ to 0.99. `h_size` is $|H|$, a Python int
from 1 to $10^9$ unless the question says more.

In the whole assignment $\ln$ is the natural logarithm. Do not round what a function returns: real numbers must be
right to one part in a million, or to within $10^{-9}$. Tuples, lists and arrays are equally good. You may use the
standard library, NumPy, SciPy and Matplotlib, and one answer may call another.
"""

import math


def consistent_failure_bound(m, epsilon, h_size):
    """Return $|H| e^{-mε}$, not clipped to 1.

    >>> consistent_failure_bound(40, 0.25, 300)
    0.013619979
    """
    raise NotImplementedError


def consistent_sample_size(epsilon, h_size, delta):
    """Return the least whole number $m$ that brings that bound down to at most $δ$.

    Solve for $m$ on paper first. You will find that $m$ must reach a **threshold**, which need not be a whole number.

    A small part of the marks is for handling an `h_size` of up to $2^{2000}$, which fits neither in a float nor in a
    NumPy integer. There `epsilon` is at least 0.1.

    >>> consistent_sample_size(0.25, 300, 0.125)
    32
    """
    raise NotImplementedError


def consistent_error_bound(m, h_size, delta):
    """Return the $ε$ at which the bound equals $δ$, not clipped.

    With probability at least $1 - δ$, no consistent hypothesis has a larger risk than this.

    >>> consistent_error_bound(40, 300, 0.125)
    0.19458060
    """
    raise NotImplementedError


# Which one of these changes doubles the threshold on $m$, whatever $ε$, $|H|$ and $δ$ were? Give a letter, as a string.
#
# - **a**: doubling $|H|$
# - **b**: halving $δ$
# - **c**: halving $ε$
# - **d**: squaring $|H|$
doubles_the_sample = None
