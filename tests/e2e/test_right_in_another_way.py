"""Printing, files, plots and variables: answers that look alike, of which a fair TA passes some and fails others."""

import pytest
from harness import grade_class, question, run, small_course

STUB = """
import pandas as pd
def ask(): raise NotImplementedError
def collect(): raise NotImplementedError
def change(cents): raise NotImplementedError
def throw(): raise NotImplementedError
def log(line): raise NotImplementedError
def table(): raise NotImplementedError
def evens(): raise NotImplementedError
def fit(slope): raise NotImplementedError
items = None
total = None
squares = None
big = None
mean_square = None
""".replace(": raise", ":\n    raise")
REFERENCE = """
import itertools, random, sys
import matplotlib.pyplot as plt, pandas as pd
from hypothesis import strategies as st
from grader import question, value

@question(points=1, stdin="5", prints=True)
def ask():
    print("Due: 50")
    print(50 - int(input("Coin: ")))

@question(points=1, stdin=st.sampled_from(["a\\nb", "c"]), prints=True)
def collect(): print(len(sys.stdin.readlines()))

@question(points=1, pinned=[{"cents": -600}, {"cents": 123400}], prints=True, ignore="wording")
def change(cents): print("Change:", cents / 100)

@question(points=1, seed=st.integers(0, 99), cases=30)
def throw(): return random.randint(1, 6)

@question(points=1, pinned=[{"line": "a"}, {"line": "b"}], files={"log.txt": "x\\n"})
def log(line): print(line, file=open("log.txt", "a"))

@question(points=1, files={})
def table(): print('name,n\\n"a,b",1', file=open("t.csv", "w"))

@question(points=1, take=3)
def evens(): return itertools.count(0, 2)

@question(points=1, pinned=[{"slope": 2}, {"slope": 3}], plots=True, ignore="wording")
def fit(slope):
    plt.scatter([1, 2], [1, 2], label="data")
    plt.plot([1, 2], [slope, 2 * slope], label="fit")
    plt.legend()

items = value([1, 2, 3], points=1)
total = value(12, points=1)
squares = value([1, 4, 9], points=1)
big = value(pd.DataFrame({"a": [5, 7]}), points=1)
mean_square = value(37.0, points=1)
"""
FIT = """import matplotlib.pyplot as plt
def fit(slope):
    plt.scatter([1, 2], [1, 2], label={!r})
    plt.{}
    plt.legend()
"""
BIG = """import pandas as pd
big = pd.DataFrame({{'a': [5, 7]{}}})
big['square'] = big.a**2
mean_square = big.square.mean()
"""
TABLE = "def table(): print({!r}, end='', file=open('t.csv', 'w'))"
# Each student's code, and the questions that it earns.
CLASS = {
    "long-prompt": ("def ask(): print(50 - int(input('Due: 50\\nCoin: ')))", {"ask"}),
    "wrong-long-prompt": ("def ask(): print(50 - int(input('Due: 40\\nCoin: ')))", set()),
    "ends-the-prompt": (
        "def collect(count=0):\n    try:\n        while input('Item: '): count += 1\n"
        "    except EOFError:\n        print()\n    print(count)",
        {"collect"},
    ),
    "money": ("def change(cents): print(f\"{'-' * (cents < 0)}${abs(cents) / 100:,.2f} back\")", {"change"}),
    "money-with-the-wrong-sign": ("def change(cents): print(f'-${abs(cents) / 100}')", set()),
    "reseeds": ("import random\ndef throw():\n    random.seed()\n    return random.randint(1, 6)", {"throw"}),
    "appends": ("def log(line): open('log.txt', 'a').write(line + '\\n')", {"log"}),
    "appends-no-newline": ("def log(line): open('log.txt', 'a').write(line)", set()),
    "in-colour": ("def ask(): print('\\033[1;31mDue: 50\\033[0m'); print(50 - int(input()))", {"ask"}),
    "wrong-in-colour": ("def ask(): print('\\033[1;31mDue: 5\\033[0m'); print(50 - int(input()))", set()),
    "all-quoted": (TABLE.format('"name","n"\n"a,b","1"\n'), {"table"}),
    "not-quoted": (TABLE.format("name,n\na,b,1\n"), set()),
    "endless": ("def evens(n=0):\n    while True:\n        yield n\n        n += 2", {"evens"}),
    "a-list": ("def evens(): return [0, 2, 4]", set()),
    "longer-line": (FIT.format("seen", "plot([0, 5], [0, 5 * slope], label='line')"), {"fit"}),
    "axline": (FIT.format("data", "axline((0, 0), slope=slope, label='fit')"), {"fit"}),
    "another-line": (FIT.format("data", "plot([0, 5], [1, 5 * slope], label='fit')"), set()),
    "swapped-legend": (FIT.format("fit", "plot([1, 2], [slope, 2 * slope], label='data')"), set()),
    "two-steps": ("items = list(range(3))\ntotal = sum(items)\ntotal = total * 2", {"total"}),
    "two-steps-after-a-crash": ("items = list(rnage(1, 4))\ntotal = sum(items)\ntotal *= 2", {"total"}),
    "built-in-a-loop": (
        "items = list(range(3))\nsquares = []\nfor n in items:\n    squares.append(n * n)",
        {"squares"},
    ),
    "there-and-back": ("items = list(range(3))\ntotal = sum(items) * 2\nitems = list(range(1, total // 3))", set()),
    "helper-column": (BIG.format(""), {"big", "mean_square"}),
    "tries-an-answer-on-it": ("items = [1, 2, 3]\ndef log(line): line.clear()\nlog(items)", {"items"}),
    "spoils-it-by-itself": ("items = [1, 2, 3]\ndef log(line): line.clear()\nitems.clear()", set()),
    "draws-on-older-axes": (
        "import matplotlib.pyplot as plt\n_, ax = plt.subplots()\ndef fit(slope):\n    ax.clear()\n"
        "    ax.scatter([1, 2], [1, 2], label='data'); ax.plot([1, 2], [slope, 2 * slope], label='fit'); ax.legend()",
        {"fit"},
    ),
    "wrong-from-the-start": (BIG.format(", 'b': [0, 0]"), {"mean_square"}),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {"exercises/hw/work.py": STUB, "reference/hw/work.py": REFERENCE}
    return small_course(tmp_path_factory.mktemp("ways") / "course", files, ("numpy", "pandas", "matplotlib"))


@pytest.fixture(scope="module")
def results(course):
    files = {f"{name}.py": f"{code}\n" for name, (code, _) in CLASS.items()}
    files |= {"beside-stubs/a.py": "def evens(): return 1\n", "beside-stubs/z.py": STUB}
    return grade_class(course.parent, course, files)


@pytest.mark.parametrize("student", CLASS)
def test_it_earns_what_a_fair_ta_would_give(results, student):
    assert {each["name"] for each in results[student]["questions"] if each["score"]} == CLASS[student][1]


def test_a_variable_that_was_changed_later_gets_a_note(results):
    assert "`big` was right until helper-column.py, line 3 changed it" in results["helper-column"]["notes"][0]


def test_the_code_shown_is_the_students_own_and_has_every_step(results):
    assert [each["label"] for each in question(results["beside-stubs"], "evens")["excerpts"]] == ["a.py"]
    assert [each["line"] for each in question(results["there-and-back"], "total")["excerpts"]] == [2]
    assert [each["line"] for each in question(results["wrong-from-the-start"], "big")["excerpts"]] == [2, 3]


def test_fixed_files_are_given_to_pinned_cases(course):
    assert "is sound" in run("verify", "--course", course).stdout
