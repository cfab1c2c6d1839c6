"""# Digits, heights and money"""

import matplotlib.pyplot as plt


def digit_sum(n):
    """Return the sum of the digits of `n`, a whole number ≥ 0.

    >>> digit_sum(407)
    11
    """
    raise NotImplementedError


def draw(heights):
    """Draw one line through these heights, at x = 0, 1, 2 and so on."""
    raise NotImplementedError
