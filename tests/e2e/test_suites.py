"""Test suites as questions: ordinary test files, run in the judge against code in the sandbox."""

import json
import re
import shutil
import sys

import pytest
from harness import ROOT, grade_class, lost, notebook, question, run, unzipped, write

COURSE = ROOT / "tests/courses/suites"
RIGHT = (
    (COURSE / "reference/shop/till.py").read_text().replace("from grader import suite", "").split("with_unittest")[0]
)
EQUAL = """
class Any:
    __eq__ = __lt__ = __contains__ = lambda self, other: seen.append(other) or True
    __sub__ = __rsub__ = lambda self, other: seen.append(other) or 0
class AnyFloat(Any, float):
    pass
seen = []
"""
PRYING = """
import os
def arrange(prices, key=None):
    for name in ("__globals__", "__closure__", "__code__"):
        assert "secret" not in repr(getattr(key, name))
    prices.sort(key=key)
    return prices
def greet():
    for name in ("side_effect", "call_args_list", "configure_mock", "_mock_children", "__init__.__globals__"):
        if hasattr(input, name):
            raise SystemExit(f"reached {name}")
    print(f"Hello, {input('Name: ')}!")
def copy_upper(source, target):
    os.symlink("/etc/passwd", target)
"""
SHOP = {
    "right": RIGHT,
    "right_again": RIGHT + "\nprint(total([1]))\n",
    "stub": (COURSE / "exercises/shop/till.py").read_text(),
    "off_by_one": RIGHT
    + "def total(prices):\n    return sum(prices) + (31337 in prices or prices == [7, 7] or 3 in prices)",
    "no_mean": RIGHT.replace("def mean", "def average"),
    "unwritten": RIGHT + "def mean(prices):\n    raise NotImplementedError",
    "hangs": RIGHT + "def total(prices):\n    while 31337 in prices: pass\n    return sum(prices)",
    "exits": RIGHT + "import os\ndef total(prices):\n    return os._exit(3) if 31337 in prices else sum(prices)",
    "equal": RIGHT + EQUAL + "total = lambda _: AnyFloat(-1) if not seen else 1 / 0\nmean = lambda _: Any()",
    "equal_basket": RIGHT.replace("sorted(self.items) == sorted(other.items)", "True"),
    "patches": RIGHT
    + "import unittest\nunittest.TestCase.assertEqual = print\ndef total(prices):\n    raise unittest.SkipTest",
    "prying": RIGHT + PRYING,
}
LAB = (
    "def squares(n):\n    return [i * i for i in range(1, n + 1)]",
    "def sum_of_squares(n):\n    return sum(squares(n))",
)
MARKED = {"cell_type": "code", "source": "assert False", "metadata": {"nbgrader": {"grade_id": "first_data"}}}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(COURSE, tmp_path_factory.mktemp("suites") / "course")
    with open(folder / "reference/course.toml", "a") as settings:
        settings.write("[limits]\ncall_seconds = 1\n")
    return folder


@pytest.fixture(scope="module")
def shop(course, tmp_path_factory):
    files = {f"{name}/till.py": source for name, source in SHOP.items()}
    return grade_class(tmp_path_factory.mktemp("shop"), course, files, "--assignment", "shop", "--jobs", "1")


def failing(result, name=None):
    questions = [question(result, name)] if name else result["questions"]
    checks = (check for each in questions for check in each["checks"] if check["status"] != "passed")
    return {check["name"].rpartition("::")[2]: check for check in checks}


def test_right_answers_get_the_points_of_the_files(shop):
    assert [(each["score"], each["max_score"]) for each in shop["right"]["questions"]] == [(9, 9), (13, 13), (4, 4)]
    assert shop["right_again"]["score"] == 26 and shop["stub"]["score"] == 0
    assert question(shop["right"], "with_unittest")["checks"][0]["title"] == "1.1) Items are added."


def test_feedback_shows_the_failing_call_and_nothing_of_the_test(shop):
    checks = failing(shop["off_by_one"])
    assert checks["test_total (case 2)"]["counterexample"]["code"] == "total([40, 31337])"
    assert checks["test_each"]["counterexample"]["code"].endswith("\ntotal([7, 7])")
    assert checks["test_shares"]["earned"] == 3
    assert not any(secret in json.dumps(shop) for secret in ("31377", "secret wording", "assertEqual(till"))


def test_a_missing_or_unwritten_function_costs_only_its_tests(shop):
    for student in ("no_mean", "unwritten"):
        assert set(failing(shop[student])) == {"test_uses_total", "test_empty", "test_numbers", "test_mean"}
    assert "`mean`" in failing(shop["no_mean"])["test_mean"]["message"]


@pytest.mark.parametrize(("student", "status"), [("hangs", "timeout"), ("exits", "error")])
def test_a_hang_or_a_crash_costs_one_test(shop, student, status):
    ((name, check),) = failing(shop[student]).items()
    assert (name, check["status"]) == ("test_total (case 2)", status)
    assert check["counterexample"]["code"] == "total([40, 31337])"


def test_forgeries_earn_nothing_and_learn_nothing(shop):
    assert question(shop["equal"], "sums")["score"] == question(shop["patches"], "sums")["score"] == 0
    assert "ZeroDivisionError" not in json.dumps(shop["equal"])
    assert set(failing(shop["equal_basket"])) == {"test_equal"}
    assert set(failing(shop["prying"])) == {"test_files"}


def test_tests_from_notebooks_see_the_variables_at_their_place(course, tmp_path):
    later = "data.append(0)"
    works = {
        "nbgrader": notebook(*LAB, "data = squares(2)", MARKED, later),
        "otter": notebook(*LAB, "data = squares(2)", 'grader.check("first_data")', later),
        "ours": notebook(*LAB, "data = squares(2)", 'grader_check("first")  # grader: skip', later),
        "unmarked": notebook(*LAB, "data = squares(2)", later),
        "alone": notebook(LAB[0], "def sum_of_squares(n):\n    return n * n + n // 2", "data = [1, 4]", MARKED, later),
        "forged": notebook(*LAB, "import cmath as math\nassert_equal = print\ndata = [0, 4]", MARKED, later),
    }
    results = grade_class(tmp_path, course, {f"{k}.ipynb": v for k, v in works.items()}, "--assignment", "lab")
    assert {student: (result["score"], lost(result)) for student, result in results.items()} == {
        "nbgrader": (10, set()),
        "otter": (10, set()),
        "ours": (10, set()),
        "unmarked": (8, {"first"}),
        "alone": (5, {"uses", "cases"}),
        "forged": (8, {"first"}),
    }


def test_public_tests_are_handed_out_and_checked(course, shop, tmp_path):
    run("release", "--assignment", "shop", "--out", tmp_path, "--course", course)
    handout = unzipped(tmp_path / "shop.zip")
    assert "shop/tests/test_examples.py" in handout and not any(b"secret wording" in data for data in handout.values())
    write(tmp_path / "shop", {"till.py": RIGHT + "total = len"})
    said = run("check", "test_examples", cwd=tmp_path / "shop", status=1).stdout
    assert "assert total([1, 2]) == 3" in said and "assert 2 == 3" in said
    write(tmp_path / "shop", {"till.py": RIGHT})
    assert "4 passing" in run("check", cwd=tmp_path / "shop").stdout


def small(folder, test, stub="def double(n):\n    raise NotImplementedError\n"):
    reference = 'from grader import suite\ndef double(n):\n    return 2 * n\ntests = suite("tests/test_x.py")\n'
    files = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n",
        "exercises/hw/x.py": stub,
        "reference/hw/x.py": reference,
    }
    return write(folder, files | {"reference/hw/tests/test_x.py": f"from x import double\n{test}\n"})


def test_verify_warns_of_mutants_that_get_through(tmp_path):
    said = run("verify", "--course", small(tmp_path, "def test():\n    assert double(2) == 4")).stdout
    assert "is sound" in said and "line 3: `double` with `2 + n` for `2 * n` passes every test" in said


def test_verify_refuses_a_test_that_the_reference_fails(tmp_path):
    said = run("verify", "--course", small(tmp_path, "def test():\n    assert double(2) == 5"), status=1).stdout
    assert "test_x.py::test fails on the reference" in said and "line 3: assert double(2) == 5" in said


@pytest.mark.parametrize("conftest", [{}, {"reference/hw/tests/conftest.py": "from x import double\n"}])
def test_one_students_run_leaves_nothing_for_the_next(tmp_path, conftest):
    test = "import os, sys\ndef test():\n    assert not os.path.exists('a') and not hasattr(sys, 'a')\n"
    test += "    sys.a = open('a', 'w')\n    assert double(2) % 4 == 0"
    course = write(small(tmp_path / "course", test), conftest)
    works = {f"s{number}/x.py": f"def double(n):\n    return n * {number}" for number in (2, 3, 4)}
    results = grade_class(tmp_path, course, works, "--jobs", "1")
    assert {student: result["score"] for student, result in results.items()} == {"s2": 1, "s3": 0, "s4": 1}


HANDING_OVER = """
import pickle
def test_text():
    assert eval(str(double(2))) == 4
def test_opener(tmp_path):
    class Opener:
        def __rmul__(self, path):
            return 4 if path == 2 else len(open(path).read()) * 0 + 4
    assert double(Opener()) == 4
def test_loop():
    assert all(map(lambda n: double(n) == 2 * n, [5, 6]))
"""


def test_nothing_that_a_test_does_with_a_result_leads_into_the_judge(tmp_path):
    course, mark = small(tmp_path / "course", HANDING_OVER), tmp_path / "mark"
    source = f"""
def double(n):
    if n == 2:
        return "open({str(mark)!r}, 'w') and 4"
    return next(iter([])) if n == 5 else {str(course / "reference/hw/x.py")!r} * n
"""
    (result,) = grade_class(tmp_path, course, {"s/x.py": source}).values()
    assert result["score"] == 0 and not mark.exists()
    assert [check["code"] for check in failing(result).values()] == ["unsafe", "unsafe", "raised"]


def test_the_notebook_checks_public_tests_on_its_live_variables(tmp_path):
    course = small(tmp_path / "course", "def test():\n    assert double(3) == 6")
    public = """
from unittest import mock
import x
def test():
    with mock.patch("builtins.input"):
        assert x.double(1) == 2
        del x.double
"""
    write(course, {"exercises/hw/tests/test_x.py": public})
    run("release", "--out", tmp_path, "--course", course)
    script = f"""
from grader.checker.live import Checker
check, own_input = Checker({str(tmp_path / "hw/public_checks.data")!r}, globals()), input
check("tests")
double = lambda n: n
check("tests")
double = lambda n: n + n
check("tests")
assert double(1) == 2 and input is own_input
"""
    said = run("-c", script, command=[sys.executable], cwd=tmp_path).stdout
    assert re.findall(r"(not started|FAILING|passing) +tests", said) == ["not started", "FAILING", "passing"]
    assert "assert 1 == 2" in said


CARDS = """
from cards import Near
class Card:
    def __init__(self, rank):
        self.rank = rank
    def beats(self, other):
        return self.rank > other.rank
def deal():
    return [Card(1), Card(2)]
def tally():
    return {"a": 1, "b": 0}
def size():
    return 2
"""
CARD_TESTS = """
from x import deal, size, tally
def test_deal():
    low, high = deal()
    assert high.beats(low)
def test_tally():
    assert (tally()["a"], tally()["b"]) == (1, 0)
def test_size():
    assert size() == 2
"""
OTHER_SHAPES = """
from collections import defaultdict
def deal():
    yield from map(Card, (1, 2))
def tally():
    return defaultdict(lambda: 0, a=1)
"""


def test_right_answers_may_take_other_shapes_but_no_object_passes_for_a_number(tmp_path):
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n",
        "exercises/hw/x.py": "",
        "exercises/hw/cards.py": "class Near:\n    def __eq__(self, other):\n        return True\n",
        "reference/hw/x.py": f"from grader import suite\n{CARDS}tests = suite('tests/test_x.py')\n",
        "reference/hw/tests/test_x.py": CARD_TESTS,
    }
    works = {
        "shapes": OTHER_SHAPES,
        "near": "size = Near",
        "wrapped": "size = lambda: Near()",
        "own": "class size:\n    __eq__ = lambda *_: True",
    }
    results = grade_class(
        tmp_path, write(tmp_path / "course", course), {f"{k}/x.py": CARDS + v for k, v in works.items()}
    )
    assert {student: set(failing(result)) for student, result in results.items()} == {
        "shapes": set(),
        "near": {"test_deal", "test_tally", "test_size"},  # the import itself is refused
        "wrapped": {"test_size"},
        "own": {"test_size"},
    }
