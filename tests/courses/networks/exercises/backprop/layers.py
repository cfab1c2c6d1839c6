"""# Layers

Each forward function returns its output and a cache. The cache is yours to design: it is handed to your own backward
function, which returns the gradient of each input.
"""

import numpy as np


def affine_forward(x, w, b):
    """Return `x @ w + b` and a cache. `x` has a row for each example."""
    raise NotImplementedError


def affine_backward(dout, cache):
    """Return the gradients (dx, dw, db)."""
    raise NotImplementedError


def relu(x):
    """Return the larger of each entry and 0, as an array.

    >>> relu(np.array([-1.0, 2.0]))
    array([0., 2.])
    """
    raise NotImplementedError


def softmax(scores):
    """Return each row's probabilities. Scores may be as large as 1000. Write no loop."""
    raise NotImplementedError


def cross_entropy(scores, labels):
    """Return the mean of minus the logarithm of each label's probability. The scores are from -5 to 5."""
    raise NotImplementedError
