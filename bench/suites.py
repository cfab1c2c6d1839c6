"""Sets a test suite, run confined, against plain unittest and pytest. `python -m bench.suites PEERS_ENVIRONMENT`"""

import csv
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from bench.measure import measure, measure_on_all_cores

CLASS, PEER_CLASS, REPEATS = 200, 20, 3
STUB = "def is_leap(year):\n    raise NotImplementedError\n\n\ndef word_counts(text):\n    raise NotImplementedError\n"
LEAP = (
    "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n",
    "def is_leap(year):\n    if year % 100 == 0:\n        return year % 400 == 0\n    return year % 4 == 0\n",
)
COUNTS = (
    "def word_counts(text):\n    words = text.lower().split()\n    return {w: words.count(w) for w in words}\n",
    "from collections import Counter\ndef word_counts(text):\n    return Counter(text.lower().split())\n",
    "def word_counts(text):\n    counts = {}\n    for word in sorted(text.lower().split()):\n"
    "        counts[word] = counts.get(word, 0) + 1\n    return counts\n",
)
ACCOUNT = """
class Overdrawn(Exception):
    pass

class Account:
    def __init__(self, balance=0):
        self.balance = balance

    def withdraw(self, amount):
        if amount > self.balance:
            raise Overdrawn("too little money")
        self.balance -= amount
"""


def suite_text():
    """Thirty tests, of two functions and a class."""
    rng, bodies = random.Random(0), []
    for year in (1900, 2000, 2100, 2400, *rng.sample(range(1901, 2099), 6)):
        bodies.append(f"self.assertIs(is_leap({year}), {year % 4 == 0 and year not in (1900, 2100)})")
    for size in range(10):
        words = rng.choices(["fig", "pear", "plum", "lime"], k=size)
        counts = {word: words.count(word) for word in words}
        bodies.append(f"self.assertEqual(word_counts({' '.join(words).title()!r}), {counts})")
    for amount in range(5):
        made = "account = Account(9)\n        "
        bodies.append(f"{made}account.withdraw({amount})\n        self.assertEqual(account.balance, {9 - amount})")
        bodies.append(f"{made}with self.assertRaises(Overdrawn):\n            account.withdraw({10 + amount})")
    tests = "".join(f"\n    def test_{number}(self):\n        {body}\n" for number, body in enumerate(bodies))
    imports = "import unittest\nfrom work import Account, Overdrawn, is_leap, word_counts\n"
    return f"{imports}\nclass WorkTest(unittest.TestCase):{tests}"


def answer(number, faulty):
    """With `faulty`, three in ten submissions are wrong, and few of them in the same way."""
    rng = random.Random(number)
    account = (
        ACCOUNT.replace("-= amount", f"-= amount + {number}") if faulty and number % 10 < 3 and number else ACCOUNT
    )
    return f"# sample student {number}\n{rng.choice(LEAP)}\n{rng.choice(COUNTS)}{account}"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def rows(environment, folder):
    """Yields each class's name, with the CPU a submission of ours, of unittest and of pytest."""
    course = {
        "reference/course.toml": "id = 'bench'\ntitle = 'Bench'\n",
        "exercises/hw/work.py": STUB,
        "reference/hw/work.py": f"from grader import suite\n{answer(0, False)}\ntests = suite('tests/test_work.py')\n",
        "reference/hw/tests/test_work.py": suite_text(),
    }
    course = write(folder / "course", course)
    python = environment / "bin/python"
    env = {
        "PYTHONPATH": str(write(folder / "tests", {"test_work.py": suite_text()})),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    unittest = [python, "-m", "unittest", "-q", "test_work"]
    pytest = [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", folder / "tests/test_work.py"]

    def ours(work, full_marks):
        shutil.rmtree(folder / "out", ignore_errors=True)
        cost = measure([sys.executable, "-m", "grader", "batch", work, "--out", folder / "out", "--course", course])
        with open(folder / "out/scores.csv", encoding="utf-8-sig") as file:
            assert [float(line["score"]) for line in csv.DictReader(file)].count(30) == full_marks
        return cost.cpu / CLASS

    def theirs(command):
        work = write(Path(tempfile.mkdtemp(dir=folder)), {f"s{n}/work.py": answer(n, False) for n in range(PEER_CLASS)})
        return measure_on_all_cores(command, sorted(work.iterdir()), env).cpu / PEER_CLASS

    for name, faulty in (("right", False), ("30% wrong, each in its own way", True)):
        work = write(folder / name, {f"s{number}/work.py": answer(number, faulty) for number in range(CLASS)})
        full_marks = round(0.7 * CLASS) + 1 if faulty else CLASS
        runs = [(ours(work, full_marks), theirs(unittest), theirs(pytest)) for _ in range(REPEATS)]
        yield name, *map(statistics.median, zip(*runs, strict=True))


def main():
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        print(f"| A suite of 30 tests, {CLASS} submissions | CPU a submission | Against unittest | Against pytest |")
        for name, ours, unittest, pytest in rows(Path(sys.argv[1]).absolute(), Path(folder)):
            against = (f"{peer / ours:.1f}x its {peer * 1e3:.0f} ms" for peer in (unittest, pytest))
            print(f"| {name} | {ours * 1e3:.1f} ms | {' | '.join(against)} |", flush=True)


if __name__ == "__main__":
    main()
