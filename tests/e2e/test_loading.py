"""Untidy files around right answers: what else a file holds costs nothing, and means what it does in Python."""

import textwrap

import pytest
from harness import FIRST, RIGHT, SECOND, SPIN, grade_class, notebook, run, said, small_course, with_second, write

TRAINED = SPIN + "def train(rounds):\n    spin(0.25 * rounds)\n    return [1, 3]\nTABLE = train(1)\n"
TRAINED += RIGHT.replace("n + 1", "n + TABLE[0]").replace("n * 3", "n * TABLE[1]")
WITH_MATH = "import math\n" + RIGHT.replace("n + 1", "math.floor(n + 1.5)").replace("n * 3", "sum([n, n, n])")


def saving(count):
    return f"import numpy as np\nfor k in range({count}):\n    np.save(f'run{{k}}', np.zeros(2**14))\n"


EXPERIMENTS = {
    "experiments": {"hw.py": TRAINED + "".join(f"trial{k} = train({20 + k})\n" for k in range(12))},
    "experiment-cells": {"hw.ipynb": notebook(TRAINED, *(f"print(train({20 + k}))" for k in range(12)))},
    "unneeded-failures": {"hw.py": f"import seaborn\n{RIGHT}scratch = 1 / 0\n"},
}
# Each saves more than `scratch_mb`, in arrays of 128 kB. A slow answer after the loop must not get the blame.
SLOW_THIRD = SPIN + "third = spin(0.1) or 424242\n"
SAVES = {
    f"saves-{count}-{place}": files
    for count in (9, 12, 40)
    for place, files in {
        "last": {"hw.py": RIGHT + saving(count)},
        "between": {"hw.py": FIRST + SECOND + saving(count) + SLOW_THIRD},
        "in-another-file": {"a.py": FIRST + SECOND + saving(count), "b.py": SLOW_THIRD},
    }.items()
}
REPAIRED = {
    "one-space": {"hw.py": " " + WITH_MATH},
    "all-indented": {"hw.py": textwrap.indent(WITH_MATH, "    ")},
    "all-tabbed": {"hw.py": textwrap.indent(WITH_MATH, "\t")},
    "rebinds-a-built-in": {"hw.ipynb": notebook(WITH_MATH, "sum = 0")},
    "rebinds-in-a-loop": {"hw.py": WITH_MATH + "for sum in range(3):\n    print(sum)\n"},
    "rebinds-an-import": {"hw.ipynb": notebook(WITH_MATH, "math = 95")},
}
AS_IN_PYTHON = {
    "adds-then-fails": {"hw.py": f"{FIRST}{SECOND}total = 0\ntotal += 5; print(totl)\nthird = 424237 + total\n"},
    "appends-then-fails": {"hw.py": f"{FIRST}{SECOND}seen = []\nseen.append(1); 1 / 0\nthird = 424241 + len(seen)\n"},
    "stray-time": {"hw.py": with_second("time.time()", "import time"), "time.py": "print('Ten past four')"},
    "stray-math": {"hw.py": WITH_MATH, "math.py": "marks = 95"},
    "own-statistics": {
        "hw.py": "import statistics\n" + RIGHT.replace("n * 3", "statistics.triple(n)"),
        "statistics.py": "def triple(n): return n * 3",
    },
    "patches-input": {
        "hw.py": with_second(
            "with mock.patch('builtins.input', return_value=str(n)):\n    n = int(input())", "from unittest import mock"
        )
    },
    "patches-open": {
        "hw.py": with_second(
            "with mock.patch('builtins.open', mock.mock_open(read_data=str(n))):\n    n = int(open('absent').read())",
            "from unittest import mock",
        )
    },
    "adds-a-built-in": {"hw.py": with_second("builtins.given = n\nn = given", "import builtins")},
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading")
    everyone = EXPERIMENTS | SAVES | REPAIRED | AS_IN_PYTHON
    files = {f"{student}/{name}": text for student, own in everyone.items() for name, text in own.items()}
    course = small_course(folder / "course", statement_seconds=1, submission_seconds=6, scratch_mb=1)
    return grade_class(folder, course, files)


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_code_that_no_answer_needs_costs_nothing_and_earns_no_note(graded, name):
    assert (graded[name]["score"], graded[name]["notes"]) == (7, [])


def test_saving_too_much_beside_right_answers_never_costs_points(graded):
    assert {name: graded[name]["score"] for name in SAVES} == dict.fromkeys(SAVES, 7)


@pytest.mark.parametrize("name", REPAIRED)
def test_a_slip_outside_the_answers_costs_nothing_and_is_noted(graded, name):
    assert graded[name]["score"] == 7, said(graded[name])
    assert graded[name]["notes"]


@pytest.mark.parametrize("name", AS_IN_PYTHON)
def test_code_means_what_it_does_in_python(graded, name):
    assert graded[name]["score"] == 7, said(graded[name])


@pytest.mark.parametrize(("body", "is_tried_again"), [("1 / 0", False), ("math.nothing", True)])
def test_only_an_error_that_skipping_could_cause_earns_a_whole_run(tmp_path, body, is_tried_again):
    work = write(tmp_path, {"hw.py": with_second(body, "import math") + "print('an experiment')\n"})
    graded = run("grade", work / "hw.py", "--course", small_course(tmp_path / "course"), "--verbose")
    assert "5 / 7" in graded.stdout
    assert ("after a whole run" in graded.stderr) == is_tried_again


@pytest.mark.parametrize(
    ("above", "is_named"),
    [("sum = 0\nfor k in range(3):\n    sum += k\n", True), ("def sum(items):\n    return 3(items)\n", False)],
)
def test_a_variable_that_hides_a_built_in_from_an_answer_is_named(tmp_path, above, is_named):
    work = write(tmp_path, {"hw.py": above + WITH_MATH})
    shown = " ".join(run("grade", work / "hw.py", "--course", small_course(tmp_path / "course")).stdout.split())
    assert "5 / 7" in shown and "is not callable" in shown
    assert ("hw.py, line 1 makes `sum` a variable of your own" in shown) == is_named


def test_an_import_that_replaces_an_answer_is_named(tmp_path):
    work = write(tmp_path, {"hw.py": RIGHT + "from operator import neg as second\n"})
    shown = " ".join(run("grade", work / "hw.py", "--course", small_course(tmp_path / "course")).stdout.split())
    assert f"hw.py, line {RIGHT.count(chr(10)) + 1} imports another `second`, which replaces yours" in shown


@pytest.mark.parametrize(
    ("store", "read", "is_right"),
    [
        ("found[n] = count(n)", "found[424242]", True),
        ("found.setdefault('all', []).append(count(n))", "found['all'][1]", True),
        ("found[n] = count(n)", "found[7]", False),
        ("found[n] = count(n)", "found[10**12] // 10**12 * 424242", False),
    ],
)
def test_a_loop_that_is_too_slow_keeps_its_finished_passes(tmp_path, store, read, is_right):
    loop = f"def count(n): return sum(1 for _ in range(n))\nfound = {{}}\nfor n in (7, 424242, 10**12):\n    {store}\n"
    course = small_course(tmp_path / "course", statement_seconds=0.6)
    result = grade_class(tmp_path, course, {"sample/hw.py": f"{FIRST}{SECOND}{loop}third = {read}\n"})["sample"]
    assert (result["score"] == 7) == is_right, said(result)
    assert "was stopped after 0.6 s" in said(result)
    assert not is_right or "KeyError" not in said(result)


@pytest.mark.parametrize(
    ("below", "is_right"),
    [
        ("third = Out[9]", True),
        ("third = _9", True),
        ("third = Out[4] + Out[9] - _", True),
        ("third = Out[4]", False),
        ("third = Out[2]", False),
        ("Out = [0] * 10\nthird = Out[9]", False),
    ],
)
def test_an_output_is_found_by_the_number_that_its_cell_had(tmp_path, below, is_right):
    ran = (
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": source, "execution_count": count}
        for source, count in (("half = 212121\nhalf * 2", 9), ("half + 1", 4))
    )
    work = {"sample/hw.ipynb": notebook(FIRST + SECOND, *ran, below)}
    result = grade_class(tmp_path, small_course(tmp_path / "course"), work)["sample"]
    assert (result["score"] == 7) == is_right, said(result)
