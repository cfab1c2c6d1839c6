"""Right answers that depend on what surrounds them: another exercise, a file, a seed, or an earlier slip."""

import json

import pytest
from harness import grade_class, question, small_course

STUB = """
def to_f(c): raise NotImplementedError
def roll(): raise NotImplementedError
def pair(): raise NotImplementedError
def log(line): raise NotImplementedError
def biggest(items): raise NotImplementedError
def mean(items): raise NotImplementedError
heights = None
chart = None
total = None
""".replace(": raise", ":\n    raise")
WORK = """
import random
import matplotlib.pyplot as plt
from hypothesis import strategies as st
from grader import question, value

ITEMS = {"items": st.lists(st.integers(0, 9), min_size=1, max_size=4)}

@question(points=1, inputs={"c": st.integers(-40, 100)}, cases=9)
def to_f(c): return c * 9 / 5 + 32

@question(points=1, seed=st.integers(0, 99), cases=20)
def roll(): return random.randint(1, 6)

@question(points=1, seed=st.integers(0, 99), cases=20)
def pair(): return roll() + roll()

@question(points=1, pinned=[{"line": "a"}, {"line": "b"}], files={})
def log(line): print(line, file=open("log.txt", "a"))

@question(points=1, inputs=ITEMS, cases=9, forbid=["max"])
def biggest(items): return sorted(items)[-1]

@question(points=8, inputs=ITEMS, cases=20)
def mean(items): return sum(items) / len(items) if items else 0

mean.corner("Gives 0 for no items.", {"items": []})

@mean.mistake("Do not round down.", credit=0.6)
def floored(items): return sum(items) // len(items) if items else 0

heights = value([2, 4], points=1)
figure, axes = plt.subplots()
axes.plot([1, 2], [2, 4])
chart = value(figure, points=1)
total = value(3, points=1)
"""
CONVERT = """
from hypothesis import strategies as st
from grader import program
from grader.strategies import lines

@program(points=1, stdin=lines(st.integers(-40, 100)), cases=9)
def convert(): print(int(input()) * 9 / 5 + 32)
"""
TO_F = "def to_f(c): return c * 9 / 5 + 32\n"
IMPORTS = "from work import to_f\nprint(to_f(int(input())))\n"
DRAWS = "import matplotlib.pyplot as plt\nheights = [3 * x for x in (1, 2)]\n"


def notebook(*cells):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": cell} for cell in cells]})


# Each student's files, and the questions that they earn in full.
CLASS = {
    "in-a-notebook": ({"hw.ipynb": notebook(TO_F, f"%%writefile convert.py\n{IMPORTS}")}, {"to_f", "convert"}),
    "beside-the-stub": ({"hw.ipynb": notebook(TO_F), "work.py": STUB, "convert.py": IMPORTS}, {"to_f", "convert"}),
    "untidy-module": ({"work.py": f"{TO_F}print(to_f(1))\ndef f(x)\n", "convert.py": IMPORTS}, {"to_f", "convert"}),
    "own-helper": (
        {
            "work.py": "STEP = 9\ndef scaled(c): return c * STEP / 5 + 32",
            "convert.py": IMPORTS.replace("to_f", "scaled"),
        },
        {"convert"},
    ),
    "wrong-die": (
        {"work.py": "import random\ndef roll(): return random.randint(0, 6)\npair = lambda: roll() + roll()"},
        {"pair"},
    ),
    "touches": (
        {
            "work.py": "from pathlib import Path\ndef log(line):\n    (p := Path('log.txt')).touch()\n"
            "    p.write_text(p.read_text() + line + '\\n')"
        },
        {"log"},
    ),
    "never-closes": (
        {"work.py": "def log(line):\n    global f\n    f = open('log.txt', 'a')\n    print(line, file=f)"},
        {"log"},
    ),
    "own-max": (
        {"work.py": "def biggest(items):\n    global max\n    max = sorted(items)[-1]\n    return max"},
        {"biggest"},
    ),
    "pythons-max": (
        {"work.py": "def biggest(items):\n    global max\n    f, max = max, max\n    return f(items)"},
        set(),
    ),
    "drawn-on-axes": ({"work.py": f"{DRAWS}chart, axes = plt.subplots()\naxes.plot([1, 2], heights)"}, {"chart"}),
    "drawn-first": ({"work.py": f"{DRAWS}plt.plot([1, 2], heights)\nchart = plt.gcf()"}, {"chart"}),
    "reads-again": ({"hw.ipynb": notebook("data = [1, 2]", "data = open('/content/x')\ntotal = sum(data)")}, {"total"}),
    "two-slips": ({"work.py": "def mean(items): return sum(items) // len(items)"}, set()),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("context")
    files = {"exercises/hw/work.py": STUB, "reference/hw/work.py": WORK}
    files |= {"exercises/hw/convert.py": '"""Convert a temperature."""\n', "reference/hw/convert.py": CONVERT}
    course = small_course(folder / "course", files, ("numpy", "matplotlib"))
    return grade_class(folder, course, {f"{who}/{name}": text for who in CLASS for name, text in CLASS[who][0].items()})


@pytest.mark.parametrize("student", CLASS)
def test_it_earns_what_a_fair_ta_would_give(results, student):
    earned = {each["name"] for each in results[student]["questions"] if each["score"] == each["max_score"]}
    assert earned == CLASS[student][1]


def test_a_known_mistake_keeps_its_share_of_what_a_lost_corner_leaves(results):
    assert question(results["two-slips"], "mean")["score"] == 3.6
