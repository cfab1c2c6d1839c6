import numpy as np
from hypothesis import strategies as st

from grader import expect, question
from grader.strategies import arrays, reals

ENTRY = reals(-5, 5)
AFFINE = {"x": arrays(ENTRY, (2, 3)), "w": arrays(ENTRY, (3, 2)), "b": arrays(ENTRY, 2)}


@question(points=2, inputs=AFFINE, compare=False, cases=10)
def affine_forward(x, w, b):
    return x @ w + b, (x, w)


@affine_forward.check(cases=10)
def gives_the_output(student, x, w, b):
    """The output is right."""
    expect(student(x, w, b)[0], x @ w + b)


@question(points=3, inputs=AFFINE | {"dout": arrays(ENTRY, (2, 2))}, compare=False, cases=10)
def affine_backward(dout, cache):
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.sum(axis=0)


@affine_backward.check(cases=10, uses=[affine_forward])
def gives_the_gradients(student, affine_forward, x, w, b, dout):
    """The gradients are right, from your own cache."""
    _, cache = affine_forward(x, w, b)
    expect(student(dout, cache), [dout @ w.T, x.T @ dout, dout.sum(axis=0)])


@affine_backward.mistake("The gradient of `b` is a sum over the examples, and not a mean.", credit=0.6)
def mean_bias(dout, cache):
    x, w = cache
    return dout @ w.T, x.T @ dout, dout.mean(axis=0)


@question(points=1, inputs={"x": arrays(ENTRY, 4)}, cases=10, returns=np.ndarray)
def relu(x):
    return np.maximum(x, 0)


@relu.mistake("Negative entries become 0.")
def absolute(x):
    return np.abs(x)


@question(points=4, inputs={"scores": arrays(ENTRY, (2, 3))}, cases=10, forbid=["loop"])
def softmax(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


softmax.corner("Handles large scores.", {"scores": np.array([[1000.0, 999.0]])}, hint="Subtract the largest first.")


@question(points=2, inputs={"scores": arrays(ENTRY, (2, 3)), "labels": arrays(st.integers(0, 2), 2)}, cases=10)
def cross_entropy(scores, labels):
    return -np.log(softmax(scores)[np.arange(len(labels)), labels]).mean()
