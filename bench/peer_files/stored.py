"""What every peer's tests share: the stored calls, and a lean comparison."""

import math
import os
import pickle

import numpy as np

with open(os.environ["STORED_CASES"], "rb") as file:
    CHECKS = pickle.load(file)  # name -> (exercise, question, points, calls)


def same(got, expected):
    kind = type(expected)
    if kind is float:
        return math.isclose(got, expected, rel_tol=1e-6, abs_tol=1e-9)
    if kind is tuple:
        return len(got) == len(expected) and all(map(same, got, expected))
    if kind is np.ndarray or kind is list:
        return np.array_equal(got, expected)
    if kind is set:
        return got in expected
    if kind is slice:
        return expected.start <= got <= expected.stop
    return got is None if expected is None else got == expected


def run(name, scope):
    _, question, _, calls = CHECKS[name]
    answer = scope[question]
    for args, expected in calls:
        assert same(answer if args is None else answer(*args), expected)
