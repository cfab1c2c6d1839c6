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
def evens(items): raise NotImplementedError
def both(): raise NotImplementedError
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

@question(points=1, inputs=ITEMS, cases=9, forbid=["for"])
def evens(items): return [n for n in items if n % 2 == 0]

@question(points=1, plots=True)
def both():
    plt.plot([1, 2], label="A")
    plt.plot([3, 4], label="B")
    plt.legend()

heights = value([2, 4], points=1)
figure, axes = plt.subplots()
axes.plot([1, 2], [2, 4])
chart = value(figure, points=1)
total = value(3, points=1)
"""
CONVERT = """
from hypothesis import strategies as st
from grader import program
from grader.strategies import *
from work import to_f

@program(points=1, stdin=lines(st.integers(-40, 100)), cases=9, require=["to_f"])
def convert(): print(to_f(int(input())))
"""
ADDER = """
from grader import program

@program(points=1, pinned=[{"stdin": "1\\n2\\n"}, {"stdin": "5\\n7\\n"}])
def adder(): print("Total:", int(input("Number: ")) + int(input("Number: ")))
"""
ADDS = "total = 0\nfor _ in 'ab':\n    total += int(input())\n"
SHOWS = "print('Total:', total)\n"
BOTH = "import matplotlib.pyplot as plt\n"
BOTH += "def both(): plt.plot([1, 2], label={}), plt.plot([3, 4], label={}), plt.legend({})"
LOGS = "def log(line): print(line, file=open('log.txt', 'a'))\n"
KEEPS = "def evens(items):\n    global kept\n    kept = [n for n in items if n % 2 == 0]\n    return kept\n"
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
            "convert.py": IMPORTS.replace("import to_f", "import scaled\ndef to_f(c): return scaled(c)"),
        },
        {"to_f", "convert"},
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
    "only-a-test-uses-it": (
        {"work.py": f"{TO_F}assert to_f(0) == 32", "convert.py": "import work\nprint(int(input()) * 9 / 5 + 32)"},
        {"to_f"},
    ),
    "prints-in-the-loop": ({"adder.py": f"{ADDS}    {SHOWS}"}, set()),
    "prints-its-prompts": ({"adder.py": ADDS.replace(":\n", ":\n    print('A number, please')\n") + SHOWS}, {"adder"}),
    "pauses": ({"adder.py": f"{ADDS}{SHOWS}done = input('Press Enter')"}, {"adder"}),
    "restores-its-output": ({"adder.py": f"import sys\nsys.stdout = sys.__stdout__\n{ADDS}{SHOWS}"}, {"adder"}),
    "swaps-the-legend": ({"work.py": BOTH.format("'A'", "'B'", "['B', 'A']")}, set()),
    "mends-the-legend": ({"work.py": BOTH.format("'B'", "'A'", "['A', 'B']")}, {"both"}),
    "leaves-a-file-open": ({"work.py": f"{LOGS}f = open('log.txt', 'w')\nf.write('first')"}, {"log"}),
    "tests-in-a-loop": ({"work.py": f"{KEEPS}for each in [[1], [2]]:\n    kept = evens(each)"}, {"evens"}),
    "spoils-its-own": (
        {"work.py": "data = [[2, 4], 3]\nheights = data[0]\nheights[0] = 9\ntotal = data[1]"},
        {"total"},
    ),
    "two-slips": ({"work.py": "def mean(items): return sum(items) // len(items)"}, set()),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("context")
    files = {"exercises/hw/work.py": STUB, "reference/hw/work.py": WORK}
    files |= {"exercises/hw/convert.py": '"""Convert a temperature."""\n', "reference/hw/convert.py": CONVERT}
    files |= {"exercises/hw/adder.py": '"""Add two numbers."""\n', "reference/hw/adder.py": ADDER}
    course = small_course(folder / "course", files, ("numpy", "matplotlib"))
    return grade_class(folder, course, {f"{who}/{name}": text for who in CLASS for name, text in CLASS[who][0].items()})


@pytest.mark.parametrize("student", CLASS)
def test_it_earns_what_a_fair_ta_would_give(results, student):
    earned = {each["name"] for each in results[student]["questions"] if each["score"] == each["max_score"]}
    assert earned == CLASS[student][1]


def test_a_known_mistake_keeps_its_share_of_what_a_lost_corner_leaves(results):
    assert question(results["two-slips"], "mean")["score"] == 3.6
