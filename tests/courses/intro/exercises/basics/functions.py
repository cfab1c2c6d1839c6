"""# Functions as values

A function can be handed to another function, or be returned by one. The file `curves.py` has some to try.
"""

import curves


def find_root(f, low, high):
    """Return an `x` between `low` and `high` that is within $10^{-10}$ of the root of `f`, by bisection.

    `f` is continuous, and has at most one root there. The ends lie between -100 and 100, and neither is a root. Raise
    `ValueError` if `f` has the same sign at both.

    >>> find_root(curves.cubic, 0, 4)
    2.0945514815
    >>> find_root(curves.Line(2, 7), 0, 4)
    ValueError
    """
    raise NotImplementedError


def make_polynomial(coefficients):
    """Return the function of `x` that has these coefficients, constant term first. With none, it is 0 everywhere.

    >>> make_polynomial([1, 0, 2])(3)
    19
    """
    raise NotImplementedError


# How many halvings does it take to bring an interval of length 1 below length 0.001? Give a whole number.
halvings = None

# What is the square root of 2? Give three decimals.
root_of_two = None

# Where between 0 and 1 does $\cos x = x$? Be right to within 0.01.
fixed_point = None
