import numpy as np
from layers import relu

from grader import tests_for


@tests_for(relu, points=3)
def test_relu():
    assert relu(np.array([-2.0, 0.5, 7.0])).tolist() == [0, 0.5, 7]


@test_relu.mistake("Large entries stay as they are.")
def capped(x):
    return np.clip(x, 0, 6)


@test_relu.mistake("Small entries stay as they are.")
def floored(x):
    return np.where(x < 1, 0.0, x)
