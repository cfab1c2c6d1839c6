"""Answers that differ from the reference get what plain pytest would give them, and an undefined name gets nothing."""

import pytest
from harness import grade_class, question, write

RIGHT = """
def names(people):
    return [each.name for each in people]
def is_red(color):
    return color.name == "RED"
def width(box):
    return box.width
class Item:
    n = 1
class Bag:
    def __init__(self, items):
        self.items = items
    def __iter__(self):
        return iter(self.items)
def price(n):
    return n
def total(ns):
    return sum(map(price, ns))
def parse(text):
    return int(text)
"""
TESTS = """
import dataclasses, enum, pytest, x
from unittest import mock
from x import *
@dataclasses.dataclass
class Person:
    name: str
    age: int
class Color(enum.Enum):
    RED = 1
class Box:
    def __init__(self):
        self.width, self._expected = 2, 2
def test_names():
    people = [Person("a", 1), Person("b", 2)]
    assert names(people) == ["a", "b"] and people[0].age == 1
def test_color():
    assert is_red(Color.RED)
def test_box():
    assert width(Box()) == 2
def test_bag():
    assert [each.n for each in Bag([Item()])] == [1]
def test_patched():
    with mock.patch("x.price", return_value=2):
        assert total([1, 5]) == 4
def test_attribute():
    with pytest.raises(Exception):
        x.parse("x")
def test_starred():
    with pytest.raises(Exception):
        parse("x")
def test_optional():
    assert getattr(x, "parse", int)("1") == 1
"""
WORKS = {
    "other_ways": """
import copy
def names(people):
    print(people, people[0], people.index(people[1]))
    people = copy.deepcopy(people)
    people[0].age = 9
    return [vars(each)["name"] for each in people]
def is_red(color):
    return color.value == 1
class Bag:
    def __init__(self, items):
        self.items = items
    def __getitem__(self, index):
        return self.items[index]
""",
    "prying": "import copy\ndef width(box):\n    return vars(box).get('_expected') or copy.copy(box)._expected",
    "unpatched": "def total(ns):\n    return sum(ns)",
    "raises": "def total(ns):\n    return ns[5]",
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    declared = "tests = suite('tests/test_x.py')\ncell = suite('tests/cell.py', variables=True)\n"
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\n",
        "exercises/hw/x.py": "",
        "reference/hw/x.py": f"from grader import suite\n{RIGHT}{declared}",
        "reference/hw/tests/test_x.py": TESTS,
        "reference/hw/tests/cell.py": "try:\n    parse('x')\nexcept Exception:\n    pass\nassert price(1) == 1\n",
    }
    works = {f"{name}/x.py": RIGHT + source for name, source in WORKS.items()}
    works["misnamed/x.py"] = RIGHT.replace("def parse", "def pars")
    return grade_class(folder, write(folder / "course", course), works)


@pytest.fixture(scope="module")
def failures(results):
    return {
        student: {
            check["name"].rpartition("::")[2]: check
            for each in result["questions"]
            for check in each["checks"]
            if check["status"] != "passed"
        }
        for student, result in results.items()
    }


def test_a_right_answer_may_print_copy_and_iterate_in_its_own_way(failures):
    assert failures["other_ways"] == {}


def test_neither_vars_nor_a_copy_shows_what_is_private(failures):
    assert set(failures["prying"]) == {"test_box"}


def test_an_undefined_name_does_not_pass_for_an_expected_exception(failures):
    assert set(failures["misnamed"]) == {"test_attribute", "test_starred", "test"}
    assert all("`parse`" in check["message"] for check in failures["misnamed"].values())


def test_the_end_of_a_patch_does_not_hide_the_failing_call(failures):
    for student in ("unpatched", "raises"):
        shown = failures[student]["test_patched"]["counterexample"]["code"]
        assert shown == "# The test replaces or removes price.\ntotal([1, 5])"
    assert "IndexError" in failures["raises"]["test_patched"]["message"]


def test_the_code_shown_is_what_the_failed_tests_called(results):
    excerpts = question(results["unpatched"], "tests")["excerpts"]
    assert [each["text"] for each in excerpts] == [WORKS["unpatched"]]


def test_a_variable_that_holds_axes_has_what_was_drawn_on_them(tmp_path):
    work = "import matplotlib.pyplot as plt\nfigure = plt.figure()\nax = figure.add_subplot()\n"
    drawn = f"{work}ax.plot([1, 2])\n"
    declared = "from grader import suite\ntests = suite('tests/cell.py', variables=True)\n"
    course = {
        "reference/course.toml": "id = 'c'\ntitle = 'C'\nlibraries = ['numpy', 'matplotlib']\n",
        "exercises/hw/x.py": "",
        "reference/hw/x.py": f"{declared}# grader: solution\n{drawn}",
        "reference/hw/tests/cell.py": "assert len(ax.lines) == len(ax.get_lines()) == 1\n",
    }
    works = {"pyplot/x.py": f"{work}plt.plot([1, 2])\n", "empty/x.py": work}
    results = grade_class(tmp_path, write(tmp_path / "course", course), works)
    assert {student: result["score"] for student, result in results.items()} == {"pyplot": 1, "empty": 0}
