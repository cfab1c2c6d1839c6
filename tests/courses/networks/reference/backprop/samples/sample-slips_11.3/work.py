from contextlib import contextmanager

import numpy as np


def affine_forward(x, w, b):
    return x @ w + b, [w, x]


def affine_backward(dout, cache):
    w, x = cache
    return dout @ w.T, x.T @ dout, dout.mean(axis=0)


def relu(x):
    return [max(entry, 0) for entry in x]


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


def cross_entropy(scores, labels):
    return -np.log(softmax(scores)[range(len(labels)), labels]).mean()


def slope(f, x):
    return (f(x + 0.1) - f(x)) / 0.1


def batches(size, step):
    for start in range(0, size, step):
        yield list(range(size))[start : start + step]


def counted(function):
    def wrapper(*args, **keywords):
        wrapper.calls += 1
        return function(*args, **keywords)

    wrapper.calls = 0
    return wrapper


@contextmanager
def evaluating(model):
    model.set_training(False)
    yield
    model.set_training(True)


class Momentum:
    def __init__(self, rate, decay):
        self.rate = rate

    def step(self, weights, gradient):
        return weights - self.rate * gradient


parameter_count = 4 * 8 + 8 * 3
