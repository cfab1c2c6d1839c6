import contextlib
import functools
import math

import numpy as np
from hypothesis import strategies as st

from grader import expect, number, question, raises
from grader.strategies import arrays, reals, sizes


def power(exponent):
    return lambda t: t**exponent


CURVES = st.sampled_from([math.exp, np.tanh, lambda t: 3 * math.sin(t)]) | st.integers(1, 4).map(power)


@question(points=2, inputs={"f": CURVES, "x": reals(0.2, 1.2)}, cases=20, rel=1e-4)
def slope(f, x):
    return (f(x + 1e-5) - f(x - 1e-5)) / 2e-5


@question(points=2, inputs={"size": sizes(1, 9), "step": sizes(1, 4)}, cases=20, take=12, require=["yield"])
def batches(size, step):
    while True:
        for start in range(0, size, step):
            yield list(range(start, min(start + step, size)))


@question(points=2, inputs={"times": sizes(0, 5)}, compare=False, cases=5)
def counted(function):
    @functools.wraps(function)
    def counting(*args, **keywords):
        counting.calls += 1
        return function(*args, **keywords)

    counting.calls = 0
    return counting


@counted.check
def counts(student, times):
    """It passes on arguments and results, counts the calls, and keeps the name."""

    def loss(error, scale=1):
        return scale * error**2

    wrapped = student(loss)
    for error in range(times):
        expect(wrapped(error, scale=2), 2 * error**2)
    expect([wrapped.calls, wrapped.__name__], [times, "loss"])


class Model:
    def __init__(self):
        self.modes = []

    def set_training(self, mode):
        self.modes.append(mode)


@question(points=2, compare=False)
@contextlib.contextmanager
def evaluating(model):
    model.set_training(False)
    try:
        yield
    finally:
        model.set_training(True)


@evaluating.check
def switches(student):
    """Training is off in the block, and on after it."""
    with student(model := Model()):
        expect(model.modes, [False])
    expect(model.modes, [False, True])


@evaluating.check
def switches_back(student):
    """An error in the block gets out, and training is on again."""
    with raises(KeyError), student(model := Model()):
        raise KeyError("lost")
    expect(model.modes, [False, True])


@question(points=2, inputs={"gradients": arrays(reals(-1, 1), (3, 2))}, compare=False, cases=10)
class Momentum:
    def __init__(self, rate, decay):
        self.rate, self.decay, self.velocity = rate, decay, 0

    def step(self, weights, gradient):
        self.velocity = self.decay * self.velocity - self.rate * gradient
        return weights + self.velocity


@Momentum.check(cases=10)
def steps(student, gradients):
    """Each step is right."""
    yours, right = student(0.1, 0.9), Momentum(0.1, 0.9)
    for gradient in gradients:
        expect(yours.step(np.ones(2), gradient), right.step(np.ones(2), gradient))


parameter_count = number(67, points=1, mistakes={56: ("Count the biases too.", 0.5)})
