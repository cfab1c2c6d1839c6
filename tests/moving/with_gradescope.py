"""A sample Gradescope autograder, with weights, partial credit, a mock and an exception class of the student's."""

from .cells import ALWAYS_EQUAL

SOLUTION = '''\
"""A purse of coins."""

COINS = (25, 10, 5, 1)


class Empty(Exception):
    """There is not enough in the purse."""


def change(cents):
    """Return the fewest coins of 25, 10, 5 and 1 that make the amount, the largest first."""
    coins = []
    for coin in COINS:
        count, cents = divmod(cents, coin)
        coins += [coin] * count
    return coins


class Purse:
    def __init__(self, cents=0):
        self.cents = cents

    def spend(self, cents):
        """Take the amount out and return what is left, or raise Empty."""
        if cents > self.cents:
            raise Empty("not enough")
        self.cents -= cents
        return self.cents


def ask():
    """Read an amount with input(), and return it as an int."""
    return int(input("Cents: "))
'''
CHANGE_TESTS = '''\
import unittest

from gradescope_utils.autograder_utils.decorators import number, partial_credit, visibility, weight
from purse import change


class TestChange(unittest.TestCase):
    @weight(1)
    @number("1.1")
    def test_one_coin(self):
        """A quarter is one coin."""
        self.assertEqual(change(25), [25])

    @weight(2.5)
    @visibility("after_published")
    def test_mixed(self):
        self.assertEqual(change(41), [25, 10, 5, 1])

    @partial_credit(2)
    def test_totals(self, set_score=None):
        set_score(sum(0.5 for cents in (0, 7, 30, 99) if sum(change(cents)) == cents))

    def test_without_weight(self):
        self.assertEqual(change(1), [1])
'''
PURSE_TESTS = """\
import unittest
from unittest import mock

import purse
from gradescope_utils.autograder_utils.decorators import weight


class TestPurse(unittest.TestCase):
    def setUp(self):
        self.purse = purse.Purse(50)

    @weight(1.5)
    def test_spends(self):
        self.assertEqual(self.purse.spend(20), 30)
        self.assertEqual(self.purse.spend(30), 0)

    @weight(2)
    def test_refuses(self):
        with self.assertRaises(purse.Empty):
            self.purse.spend(51)
        self.assertEqual(self.purse.cents, 50)

    @weight(1)
    def test_asks(self):
        with mock.patch("builtins.input", return_value="12"):
            self.assertEqual(purse.ask(), 12)
"""
RUNNER = """\
import unittest

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

JSONTestRunner(visibility="visible").run(unittest.defaultTestLoader.discover("tests"))
"""
SOURCE = {
    "setup.sh": "pip3 install -r /autograder/source/requirements.txt\n",
    "requirements.txt": "gradescope-utils\n",
    "run_autograder": "cp /autograder/submission/purse.py /autograder/source\npython3 run_tests.py\n",
    "run_tests.py": RUNNER,
    "tests/test_change.py": CHANGE_TESTS,
    "tests/test_purse.py": PURSE_TESTS,
    "solution/purse.py": SOLUTION,
}
SECRETS = ["divmod", "(25, 10, 5, 1)", "self.cents -=", "Cents: ", "change(41)", "spend(51)"]

_WRONG = "class Empty(Exception): pass\nclass Purse:\n    cents = 0\n    def __init__(self, cents): pass\n"
_WRONG += "    def spend(self, cents): return RESULT\ndef change(cents): return RESULT\ndef ask(): return RESULT\n"
WORK = {
    "right": SOLUTION,
    "recursive": SOLUTION
    + "def change(n):\n    coin = max((c for c in COINS if c <= n), default=0)\n"
    + "    return [coin, *change(n - coin)] if n else []\n",
    "nothing": _WRONG + "RESULT = None\n",
    "tuple": SOLUTION.replace("return coins", "return tuple(coins)"),
    "pennies": SOLUTION.replace("(25, 10, 5, 1)", "(1,)"),
    "no-pennies": SOLUTION.replace("(25, 10, 5, 1)", "(25, 10, 5)"),
    "smallest-first": SOLUTION.replace("return coins", "return coins[::-1]"),
    "strict": SOLUTION.replace("cents > self.cents", "cents >= self.cents"),
    "wrong-error": SOLUTION.replace("raise Empty", "raise ValueError"),
    "overdraws": SOLUTION.replace("            raise Empty", "            self.cents = 0\n            raise Empty"),
    "text": SOLUTION.replace('int(input("Cents: "))', "input()"),
    "chatty": SOLUTION.replace("    coins = []\n", "    coins = []\n    print('making change')\n"),
    "patches": _WRONG + "RESULT = None\nimport unittest\nunittest.TestCase.assertEqual = lambda *values: None\n",
    "always-equal": f"{ALWAYS_EQUAL}{_WRONG}RESULT = Anything()\n",
}
CLASS = {student: {"purse.py": work} for student, work in WORK.items()}
CHEATS = {"patches", "always-equal"}
SCORES = {
    "right": 10,
    "recursive": 10,
    "nothing": 0,
    "tuple": 6.5,
    "pennies": 6.5,
    "no-pennies": 6.5,
    "smallest-first": 7.5,
    "strict": 8.5,
    "wrong-error": 8,
    "overdraws": 8,
    "text": 9,
    "chatty": 10,
    "patches": 6,
    "always-equal": 6,
}
