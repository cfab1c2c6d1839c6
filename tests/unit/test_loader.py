"""Which statements of a small source are run, in this process."""

import builtins
import importlib
import random
import sys

import pytest
from harness.fakes import selection_of

from grader.guest.loader import Loader
from grader.guest.stubs import Stubs
from grader.wire.framing import STEP
from grader.wire.messages import Unparsable


class Load:
    """A loaded submission. `lines` has those of the statements that ran, by path."""

    def __init__(self, selection, stopped):
        self.position, self.lines = [0, 0], {}
        self.loader = Loader(selection, Stubs([]), stopped, self.position, self.note_statement)

    def note_statement(self):
        statement = self.loader.program.statements[self.position[STEP]]
        self.lines.setdefault(statement.path, []).append(statement.line)

    @property
    def answers(self):
        return self.loader.answers["work.py"]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a submission, and afterwards undoes what a loader does to its process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(builtins, "__import__", builtins.__import__)
    monkeypatch.setattr(importlib, "import_module", importlib.import_module)
    loads, random_state = [], random.getstate()

    def run(files, stopped=(), **options):
        loads.append(Load(selection_of(files, **options), stopped))
        loads[-1].loader.load_all()
        return loads[-1]

    yield run
    random.setstate(random_state)
    for each in loads:
        for module in each.loader.modules.values():
            del sys.modules[module.__name__]


# In each source, the lines that are marked must be skipped, all others must run, and `f()` must give 1.
SOURCES = {
    "experiments": """
def f(): return 1
print(f())  # skipped
results = [f() for _ in range(9)]  # skipped
1 / 0  # skipped
""",
    "helpers and constants": """
ONE = 1
TWO = 2  # skipped
def helper(): return ONE
def unused(): return TWO  # skipped
def f(): return helper()
print(TWO)  # skipped
""",
    "imports": """
import math
import wave  # skipped
def f(): return math.floor(1.5)
print(wave)  # skipped
""",
    "a value that is replaced before it is read": """
x = 5  # skipped
x = 0
x += 1
def f(): return x
""",
    "assignment to a part": """
table = {}
other = {}  # skipped
table["x"] = 1
other["x"] = 2  # skipped
def f(): return table["x"]
""",
    "a method call on an alias": """
items = []
alias = items
alias.append(0)
def f(): return len(items)
""",
    "being passed to a call": """
items = []
def fill(some): some.append(0)
def f(): return len(items)
fill(items)
""",
    "a function that sets a global": """
def prepare(): global x; x = 1
def f(): return x
prepare()
""",
    "a seed and earlier draws": """
import random
random.seed(1)
random.random()
x = random.random()
random.random()  # skipped
def f(): return int(round(x, 3) == 0.847)
""",
    "a file that is written": """
with open("one.txt", "w") as out: out.write("1")
def f():
    with open("one.txt") as file: return int(file.read())
""",
    "import *": """
from math import *
def f(): return floor(1.5)
""",
    "exec": """
exec("x = 1")
def f(): return x
""",
    "tests and profiles that change nothing": """
import cProfile, doctest, timeit, unittest  # skipped
table = [1]
def f(): return table[0]
class Checks(unittest.TestCase):  # skipped
    def test_f(self): assert f() == 1
def test_f(): assert f() == 1  # skipped
unittest.main(exit=False)  # skipped
doctest.testmod()  # skipped
cProfile.run("print(f())")  # skipped
timeit.timeit("f()", globals=globals())  # skipped
results = [test() for name, test in list(globals().items()) if name.startswith("test_")]  # skipped
""",
    "an experiment that sets warnings for itself": """
import warnings  # skipped
def f(): return 1
with warnings.catch_warnings(): warnings.simplefilter("error"); f()  # skipped
""",
    "a name that is bound through globals()": """
globals().update({"x"[0]: 1})
def f(): return x
""",
    "a main guard": """
def f(): return 1
if __name__ == "__main__": f = None  # skipped
""",
    "a built-in that a scratch line rebinds": """
def f(): return sum([1])
sum = 0  # skipped
""",
    "an experiment that adds up in a rebound built-in": """
def f(): return sum([1])
n, sum = 1, 0  # skipped
while n < 9: step = sum + 1 / n; sum = step; n += 1  # skipped
total = sum  # skipped
total += n  # skipped
""",
    "an experiment that fills a rebound built-in": """
def f(): return len(list("a"))
list = []  # skipped
for n in range(9): list.append(n)  # skipped
""",
    "an experiment whose list later holds a rebound built-in": """
def f(): return sum([1])
rows = []  # skipped
for n in range(9): rows.append(n)  # skipped
sum = rows[0]  # skipped
""",
    "an import that is rebound, and made again": """
import math
def f(): return math.floor(1.5)
math = 0  # skipped
import math  # skipped
""",
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_only_what_the_answer_needs_is_run(load, source):
    lines = enumerate(source.split("\n"), 1)
    needed = [number for number, line in lines if line[:1].strip() and not line.endswith("# skipped")]
    loaded = load(source)
    assert loaded.lines == {"work.py": needed}
    assert loaded.answers["f"]() == 1 and not loaded.loader.failures


@pytest.mark.parametrize(("options", "is_needed"), [("copy=False", True), ("copy=True", False), ("", False)])
def test_a_tool_that_makes_no_copy_may_change_what_it_is_given(options, is_needed):
    source = f"import numpy\nrows = [1]\ndef f(): return rows\ntool = numpy.Scaler({options})\ntool.transform(rows)"
    assert (5 in {each.line for each in selection_of(source).needed}) == is_needed


@pytest.mark.parametrize(
    ("call", "is_needed"),
    [
        *((call, True) for call in ("np.clip(p, 0, 3, p)", "np.round(p, 0, p)", "np.sqrt(p, p)", "p.clip(0, 3, p)")),
        *((call, False) for call in ("np.clip(1, 0, p)", "np.add(1, p)", "max(0, 1, p)", "p.dot(p)", "np.sqrt(p)")),
    ],
)
def test_an_array_in_the_place_of_out_is_changed(call, is_needed):
    source = f"import numpy as np\np = np.ones(3)\ndef f(): return p\n{call}"
    assert (4 in {each.line for each in selection_of(source).needed}) == is_needed


@pytest.mark.parametrize("value", ["open('old.csv').read()", "msgspec.Raw()"])
def test_an_older_value_is_kept_where_a_later_assignment_cannot_work(load, value):
    assert load(f"x = 1\nimport msgspec\nx = {value}\ndef f(): return x").answers["f"]() == 1


def test_an_older_value_is_skipped_where_the_file_is_there(load, tmp_path):
    (tmp_path / "new.csv").touch()
    assert load("x = 1\nx = open('new.csv').close()\ndef f(): return x").lines == {"work.py": [2, 3]}


def test_a_whole_run_skips_only_the_main_guard(load):
    loaded = load("def f(): return 1\nprint(f())\nif __name__ == '__main__': f = None\n1 / 0", whole=True)
    assert loaded.lines == {"work.py": [1, 2, 4]}


@pytest.mark.parametrize(("strict_from", "items"), [(None, [1, 2]), (2, [1]), (-1, [])])
def test_strict_loading_leaves_out_what_only_may_change_a_value(load, strict_from, items):
    source = "items = []\ndef f(): return items\nitems.append(1)\nitems.append(2)"
    assert load(source, strict_from=strict_from).answers["f"]() == items


def test_a_variable_sees_the_changes_to_a_rebound_built_in(load):
    source = "def f(): return len(list('a'))\nlist = []\nsame = list\nlist.append(5)\nx = same[0] + f()"
    assert load(source, variables=["x"]).answers["x"] == 6


def test_a_variable_gets_the_value_that_a_plain_run_gives_it(load):
    loaded = load("def f(): return sum([1])\nsum = 5\nx = sum + 1\nsum = 9", variables=["x"])
    assert (loaded.answers["f"](), loaded.answers["x"]) == (1, 6)
    assert loaded.lines == {"work.py": [1, 2, 3]}


def test_an_imported_file_runs_only_what_is_wanted_of_it(load):
    files = {
        "work.py": "from tools import one\nimport plots\ndef f(): return one()",
        "tools.py": "def one(): return 1\ndef two(): return 2\nprint(two())",
        "plots.py": "print('plotting')",
    }
    loaded = load(files)
    assert loaded.lines == {"work.py": [1, 3], "tools.py": [1]}
    assert loaded.answers["f"]() == 1


def test_a_statement_that_fails_costs_only_itself(load):
    loaded = load("x = 1\nx += 1 / 0\ny = (\ndef f(): return x")
    raised, unparsable = loaded.loader.failures
    assert (raised.statement.line, raised.cause.ancestry[0]) == (2, "ZeroDivisionError")
    assert unparsable.statement.line == 3 and isinstance(unparsable.cause, Unparsable)
    assert loaded.answers["f"]() == 1


def test_a_statement_that_ended_an_earlier_child_is_not_run(load):
    loaded = load("x = 1\nx += 1\ndef f(): return x", stopped=[1])
    assert [(each.statement.line, each.cause) for each in loaded.loader.failures] == [(2, None)]
    assert loaded.answers["f"]() == 1


def test_a_library_that_the_course_does_not_permit_is_refused(load):
    (failure,) = load("import msgspec\ndef f(): return msgspec").loader.failures
    assert "permits only the standard library, numpy" in failure.cause.message


def test_a_stub_does_not_replace_an_answer(load):
    assert load("def f(): return 1\ndef f(): raise NotImplementedError").answers["f"]() == 1
