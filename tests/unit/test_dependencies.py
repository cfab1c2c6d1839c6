"""What the judge concludes from a submission's analysis."""

import pytest
from harness.fakes import selection_of

from grader.guest.report import report
from grader.judge.dependencies import Dependencies

PURE = {
    "arithmetic": "def f(n): return n + 1\nprint(f(1))",
    "a helper and a constant": "K = 2\ndef g(n): return K * n\ndef f(n): return g(n)\nprint(f(1), g(K))",
    "a library": "import math\ndef f(n): return math.sqrt(n)\nprint(f(math.pi))",
    "a list of its own": "def f(n):\n    items = []\n    items.append(n)\n    return items\nprint(f(1))",
    "a list that no skipped statement reaches": "ITEMS = [1]\ndef f(n): return ITEMS[n]\nprint(2)",
}
IMPURE = {
    "a list that a skipped statement reaches": "ITEMS = [1]\ndef f(n): return ITEMS[n]\nprint(ITEMS)",
    "a rebound built-in": "def f(n): return abs(n)\nabs = lambda n: n",
    "introspection": "import sys\ndef f(n): return sys.modules[__name__].K\nK = 2\nprint(2)",
}
STATEFUL = {
    "a default that changes": "def f(n, seen=[]):\n    seen.append(n)\n    return len(seen)\nf(1)",
    "a global counter": "count = 0\ndef f(n):\n    global count\n    count += n\n    return count\nf(1)",
    "an attribute of its own": "def f(n):\n    f.last = getattr(f, 'last', 0) + n\n    return f.last\nf(1)",
    "globals()": "def f(n): return globals()['K']\nK = int('2')",
}


def dependencies_of(files, **options):
    return Dependencies(report(selection_of(files, **options)), {})


@pytest.mark.parametrize("source", PURE.values(), ids=PURE)
def test_a_pure_function_needs_no_second_try(source):
    dependencies = dependencies_of(source)
    assert dependencies.skipped and not dependencies.whole_run_could_change("f", is_variable=False)


@pytest.mark.parametrize("source", IMPURE.values(), ids=IMPURE)
def test_an_impure_function_needs_a_second_try(source):
    assert dependencies_of(source).whole_run_could_change("f", is_variable=False)


@pytest.mark.parametrize("source", STATEFUL.values(), ids=STATEFUL)
def test_a_statement_that_changes_an_answer_is_run_or_earns_a_second_try(source):
    dependencies = dependencies_of(source)
    assert not dependencies.skipped or dependencies.whole_run_could_change("f", is_variable=False)


@pytest.mark.parametrize("source", IMPURE.values(), ids=IMPURE)
def test_nothing_needs_a_second_try_after_a_whole_run(source):
    assert not dependencies_of(source, whole=True).whole_run_could_change("f", is_variable=False)


def test_printing_a_number_earns_no_second_try():
    dependencies = dependencies_of("x = int('3')\nprint(x)", variables=["x"])
    assert dependencies.skipped and not dependencies.whole_run_could_change("x", is_variable=True)


def test_an_answer_uses_names_through_helpers_and_files_but_not_built_ins_or_imports():
    files = {
        "work.py": "import math\nfrom tools import h\ndef g(n): return h(n)\ndef f(n): return abs(g(math.e)) + missing",
        "tools.py": "K = 2\nUNUSED = 3\ndef h(n): return K * n",
    }
    assert set(filter(str.isidentifier, dependencies_of(files).used_by("f"))) == {"g", "h", "K", "missing"}


def test_an_answer_depends_on_the_statements_that_bind_what_it_uses():
    dependencies = dependencies_of("K = 2\nUNUSED = 3\ndef g(n): return K\ndef f(n): return g(n)")
    assert [number for number in range(-5, 9) if dependencies.depends_on("f", number)] == [0, 2]


def test_files_are_used_through_a_helper():
    source = "def read(): return open('a').read()\ndef f(n): return read()\ndef g(n): return n"
    dependencies = dependencies_of(source, questions=["f", "g"])
    assert dependencies.uses_files("f") and not dependencies.uses_files("g")
