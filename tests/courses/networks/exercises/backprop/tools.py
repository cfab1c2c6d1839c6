"""# Tools for training"""

import numpy as np


def slope(f, x):
    """Estimate the derivative of `f` at `x`, to four digits.

    >>> slope(lambda t: t * t, 3.0)
    6.0
    """
    raise NotImplementedError


def batches(size, step):
    """Yield the lists of indices of the batches, `step` at a time, of `size` examples. Start again for ever."""
    raise NotImplementedError


def counted(function):
    """Decorate a function so that its attribute `calls` counts its calls. Keep its name."""
    raise NotImplementedError


def evaluating(model):
    """Be a context manager: call `model.set_training(False)` before the block, and with True after, come what may."""
    raise NotImplementedError


class Momentum:
    """Keeps a velocity v, from 0. A step sets v to `decay * v - rate * gradient`, and returns `weights + v`."""

    def __init__(self, rate, decay):
        raise NotImplementedError

    def step(self, weights, gradient):
        raise NotImplementedError


# How many weights and biases has a network with layers of 4, 8 and 3 units?
parameter_count = None
