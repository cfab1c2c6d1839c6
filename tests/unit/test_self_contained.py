"""Which files' answers are found without the graph, and that the graph would have needed no more."""

import random

import pytest
from harness.fakes import selection_of
from notebooks.grammar import IDLE, THEMES, fill

ANSWERS = """import math
import numpy as np
import matplotlib.pyplot as plt
K = 3
def helper(n): return math.floor(n) * K
def f(points): return helper(np.sum(points))
x = f([1])
"""


def needed_lines(source, uses_graph=False):
    selection = selection_of({"work.py": source, "helpers.py": ""}, variables=("x",))
    if uses_graph:
        selection.contained["work.py"] = None
        return {statement.line for statement in selection.slice.needed}
    found = selection.self_contained("work.py")
    return found and {statement.line for statement in found}


@pytest.mark.parametrize(
    "experiment",
    [
        "print(f([2]))",
        "points = np.random.rand(9)\nfor n in points:\n    plt.plot(f(points), n)",
        "figure, axes = plt.subplots()\naxes.set_title('f')\nplt.rcParams['font.size'] = 9",
        "def main():\n    import scipy\n    K = 4\nmain()",
        "np.save('run', f([2]))",
    ],
)
def test_experiments_are_passed_over(experiment):
    assert needed_lines(ANSWERS + experiment) == {1, 2, 4, 5, 6, 7}


@pytest.mark.parametrize(
    "more",
    [
        "K += 1",
        "K = len('four')",
        "for K in range(3): pass",
        "del K",
        "def tune():\n    global K\n    K = 4\ntune()",
        "x.append(1)",
        "math.floor = round",
        "import math as other\nother.floor = round",
        "from numpy import seterr as quiet\nquiet(all='ignore')",
        "import sys\nsys.setrecursionlimit(9999)",
        "exec('K = 4')",
        "from math import *",
        "math = 95",
        "def helper(n): return abs(n)\nabs = 0",
        "def helper(n): return eval('W')",
        "def helper(n): return int(open('n.txt').read())",
        "def helper(n): return np.random.rand()",
        "def helper(n): return x.pop()",
        "import helpers",
        "def g(:",
    ],
)
def test_whatever_may_reach_an_answer_is_left_to_the_graph(more):
    assert needed_lines(ANSWERS + more) is None


def test_the_graph_never_needs_more():
    chance, found = random.Random(0), 0
    steps = IDLE + [step for theme in THEMES.values() for step in (*theme.start, *theme.steps)]
    for _ in range(600):
        source = ANSWERS + "\n".join(fill(step, chance) for step in chance.choices(steps, k=3))
        if lines := needed_lines(source):
            found += 1
            assert needed_lines(source, uses_graph=True) <= lines, source
    assert 200 < found < 600
