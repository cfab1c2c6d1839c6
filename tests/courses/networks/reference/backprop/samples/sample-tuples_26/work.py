from contextlib import contextmanager
from functools import wraps
from itertools import cycle

import numpy as np


def affine_forward(x, w, b):
    return x.dot(w) + b, (x, w, b)


def affine_backward(dout, cache):
    x, w, _ = cache
    return dout.dot(w.T), x.T.dot(dout), np.sum(dout, axis=0)


def relu(x):
    return x * (x > 0)


def softmax(scores):
    shifted = np.exp(scores.T - scores.max(1))
    return (shifted / shifted.sum(0)).T


def cross_entropy(scores, labels):
    return np.mean([-np.log(row[label]) for row, label in zip(softmax(scores), labels)])


def slope(f, x, h=1e-6):
    return (f(x + h) - f(x - h)) / (2 * h)


def batches(size, step):
    for start in cycle(range(0, size, step)):
        yield np.arange(size)[start : start + step]


def counted(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        return function(*args, **kwargs)

    wrapper.calls = 0
    return wrapper


@contextmanager
def evaluating(model):
    try:
        model.set_training(False)
        yield model
    finally:
        model.set_training(True)


class Momentum:
    def __init__(self, rate, decay):
        self.rate, self.decay, self.v = rate, decay, None

    def step(self, weights, gradient):
        self.v = np.zeros_like(weights) if self.v is None else self.v
        self.v = self.decay * self.v - self.rate * gradient
        weights += self.v
        return weights


parameter_count = 4 * 8 + 8 + 8 * 3 + 3
