"""Kinds of question beyond plain functions: each has a right answer that must pass and a wrong one that must not."""

import json

import pytest
from harness import RIGHT, SMALL, grade_class, question, run, said, small_course, write

STUBS = '''
import functools
from dataclasses import dataclass


class Overdrawn(Exception):
    pass


class Account:
    """
    >>> Account(1).take(2)
    Overdrawn: too much
    """

    def __init__(self, money):
        self._money = money

    @property
    def money(self):
        raise NotImplementedError

    def take(self, amount):
        raise NotImplementedError


@dataclass
class Savings(Account):
    """Has more."""


class Die:
    def __init__(self, seed):
        """Its rolls depend only on the seed."""

    def roll(self):
        raise NotImplementedError("write me")


def double_all(items):
    """In place."""
    pass


@functools.cache
def apply(f, x):
    raise NotImplementedError


def by_month(days):
    raise NotImplementedError


eighth = 0
little = ""
'''
QUESTIONS = """
import math, random
import numpy as np, pandas as pd
from hypothesis import strategies as st
from grader import Picture, choice, dots, expect, number, question, raises

N = {"n": st.integers(1, 50)}

class Overdrawn(Exception):
    pass

@question(points=1, compare=False, inputs=N, cases=5)
class Account:
    def __init__(self, money): self._money = money
    @property
    def money(self): return self._money
    @money.setter
    def money(self, money): self._money = abs(money)
    def take(self, amount):
        if amount > self._money: raise Overdrawn
    def __eq__(self, other): return isinstance(other, Account) and self.money == other.money
    def __add__(self, other): return Account(self.money + other.money)

@Account.check
def behaves(student, n):
    "Behaves."
    account = student(0)
    account.money = -n
    expect(account.money, n)
    assert account == student(n) and account != student(n + 1)
    expect((account + account).money, 2 * n)
    account.take(n)
    with raises(Overdrawn):
        account.take(n + 1)

@Account.picture
def balance(student, n):
    return Picture((dots("yours", [(n, student(n).money)]),))

@question(points=1, compare=False, inputs=N, cases=5)
class Savings(Account):
    @classmethod
    def parse(cls, text): return cls(int(text))

@Savings.check
def parses(student, n):
    "Parses."
    expect(student.parse(str(n)).money, Savings.parse(str(n)).money)

@question(points=1, compare=False, inputs=N, cases=5)
class Die:
    def __init__(self, seed): self._rng = random.Random(seed)
    def roll(self): return self._rng.random()

@Die.check
def repeats(student, n):
    "Repeats."
    first, second = ([die.roll(), die.roll()] for die in (student(n) for _ in range(2)))
    assert first == second and first[0] != first[1]

@question(points=1, compare=False, inputs={"items": st.lists(st.integers(1, 9), min_size=1)}, cases=5)
def double_all(items):
    items[:] = [2 * item for item in items]

@double_all.check(in_place=True)
def doubles(student, items):
    "Doubles."
    doubled = [2 * item for item in items]
    student(items)
    expect(items, doubled)

@question(points=1, inputs={"f": st.sampled_from([abs, math.sin, str]), "x": st.integers(-9, 9)}, cases=20)
def apply(f, x):
    return f(x)

def table(n):
    return pd.DataFrame({"rain": [n, 1]}, index=pd.DatetimeIndex(["2020-01-01", "2020-01-05"], name="day"))

@question(points=1, inputs={"days": N["n"].map(table)}, cases=5)
def by_month(days):
    day = days.reset_index()["day"]
    return days.groupby(days.index.to_period("M")).sum(), day[1] - day[0], day[0].to_pydatetime()

eighth = number(1 / 8, points=1, decimals=2)
little = choice("o(n)", options=["O(n)", "o(n)"], points=1)
"""
ANSWERS = """
import random
import numpy as np
class Overdrawn(ValueError): pass
class Account:
    def __init__(self, money): self._money = money
    money = property(lambda self: self._money, lambda self, money: vars(self).update(_money=abs(money)))
    def take(self, amount):
        if amount > self.money: raise Overdrawn
    def __eq__(self, other): return self.money == other.money
    def __add__(self, other): return Account(self.money + other.money)
class Savings(Account):
    parse = staticmethod(lambda text: Savings(int(text)))
class Die:
    def __init__(self, seed): random.seed(seed)
    def roll(self): return random.random()
def double_all(items):
    for index in range(len(items)): items[index] *= 2
def apply(f, x): return f(x)
def by_month(days):
    day = days.reset_index()["day"].to_numpy().astype("datetime64[ns]")
    return days.to_period("M").groupby("day").sum(), day[1] - day[0], day[0]
eighth = 0.13
little = "o(n)"
"""
FAULTS = {
    "no-setter": ("Account", ", lambda self, money: vars(self).update(_money=abs(money))", ""),
    "all-equal": ("Account", "self.money == other.money", "True"),
    "other-exception": ("Account", "raise Overdrawn", "raise ValueError"),
    "unseeded": ("Die", "random.seed(seed)", "pass"),
    "not-in-place": (
        "double_all",
        "for index in range(len(items)): items[index] *= 2",
        "return [2 * i for i in items]",
    ),
    "rounded-twice": ("eighth", "0.13", "0.14"),
    "big-o": ("little", '"o(n)"', '"O(n)"'),
}


def course_with(folder, reference=QUESTIONS):
    changed = {"exercises/hw/work.py": STUBS, "reference/hw/work.py": reference}
    return small_course(folder, changed, libraries=["numpy", "pandas"])


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    course = course_with(folder / "course")
    run("release", "--out", folder / "handouts", "--course", course)
    handout = {path.name: path.read_bytes() for path in (folder / "handouts/hw").iterdir()}
    files = {f"{name}.py": ANSWERS.replace(old, new) for name, (_, old, new) in FAULTS.items()} | {"right.py": ANSWERS}
    files |= {f"beside/{name}": data for name, data in (handout | {"mine.py": ANSWERS}).items()}
    files |= {f"untouched/{name}": data for name, data in handout.items()}
    return grade_class(folder, course, files)


@pytest.mark.parametrize("name", ["right", "beside"])
def test_the_right_answers_pass_and_beat_stubs_of_every_form(graded, name):
    assert (graded[name]["score"], graded[name]["attention"]) == (8, []), said(graded[name])


def test_untouched_stubs_of_every_form_are_not_started(graded):
    assert {each["checks"][0]["message"] for each in graded["untouched"]["questions"]} == {"Not started."}


@pytest.mark.parametrize("name", FAULTS)
def test_a_wrong_answer_loses_its_question(graded, name):
    assert (graded[name]["score"], question(graded[name], FAULTS[name][0])["score"]) == (7, 0), said(graded[name])


def test_a_picture_can_use_the_students_object(graded):
    picture = question(graded["all-equal"], "Account")["checks"][0]["counterexample"]["picture"]
    ((n, money),) = picture["layers"][0]["points"]
    assert n == money > 0


def test_the_calls_on_an_object_are_shown_as_code(graded):
    code = question(graded["all-equal"], "Account")["checks"][0]["counterexample"]["code"]
    assert code.startswith("it = Account(0)\nit.money = -") and "it != it3" in code
    exec(ANSWERS + code, {})


@pytest.mark.parametrize(
    ("check", "words"),
    [
        ("student(n)\n    assert n >= 0", "Add in_place=True"),
        ("assert student(student(n)) is not None", "passes a result back"),
    ],
)
def test_verify_refuses_a_check_that_would_misjudge(tmp_path, check, words):
    course = small_course(tmp_path)
    reference = course / "reference/hw/work.py"
    text = reference.read_text().replace("return n + 1", "return n, n")
    reference.write_text(f'{text}@first.check\ndef odd(student, n):\n    "Odd."\n    {check}\n')
    assert words in run("verify", "--course", course, status=1).stdout


def test_verify_notices_a_support_file_that_a_secret_one_hides(tmp_path):
    course = small_course(tmp_path, {"exercises/hw/util.py": "N = 1", "reference/hw/util.py": "N = 2"})
    assert "has no question, but hides" in run("verify", "--course", course, status=1).stdout


def test_slow_demos_after_right_answers_do_not_use_up_the_submission(tmp_path):
    spin = "end = time.process_time() + {}\nwhile time.process_time() < end: pass\n"
    work = write(tmp_path, {"s.py": f"{RIGHT}import time\n{spin.format(0.2) * 5}{spin.format(9) * 6}"}) / "s.py"
    course = small_course(tmp_path / "course", statement_seconds=0.3, submission_seconds=6)
    assert json.loads(run("grade", work, "--json", "--course", course).stdout)["score"] == 7


def test_an_object_cannot_do_a_checks_arithmetic_for_it(tmp_path):
    check = '@first.check(weight=3)\ndef near(student, n):\n    "Near."\n    assert abs(student(n) - (n + 1)) < 1e-6\n'
    course = small_course(tmp_path / "course", {"reference/hw/work.py": SMALL["reference/hw/work.py"] + check})
    work = "class Z:\n    def __sub__(self, other): return 0.0\ndef first(n): return Z() if n else 1"
    result = grade_class(tmp_path, course, {"s.py": work})["s"]
    assert result["score"] == 0 and "expected plain data" in said(result)


def test_a_stub_can_be_filled_in_by_changing_it_and_a_misquoted_text_is_still_marked(tmp_path):
    reference = "from grader import choice, written\nprimes = choice({'a', 'c'}, options='abc', points=1)\n"
    reference += "why = written(points=2)"
    course = small_course(
        tmp_path / "course", {"exercises/hw/work.py": "primes = []\nwhy = None", "reference/hw/work.py": reference}
    )
    files = {
        "a.py": "primes = []\nprimes.extend('ac')\nwhy = 'It doesn't hold.'",
        "b.py": "primes = 'a'\nwhy = None\n# Because.",
    }
    results = grade_class(tmp_path, course, files)
    assert [each["score"] for each in results["a"]["questions"]] == [1, None]
    assert "It doesn't hold." in question(results["a"], "why")["written"] and "has no text" in said(results["b"])
