import logging
import random
import time
import warnings
from collections import Counter, namedtuple
from pathlib import Path

import numpy as np
from goods import Item

from grader import suite

Line = namedtuple("Line", "item count")
RATE = 2
CALLS = []


class OutOfStock(LookupError):
    def __init__(self, item):
        super().__init__(f"no {item} left")
        self.item = item


class Basket:
    def __init__(self):
        self.items = []

    def add(self, item, count=1):
        if count > 9:
            raise OutOfStock(item)
        self.items += [item] * count

    def lines(self):
        return (Line(*pair) for pair in Counter(self.items).items())

    def __len__(self):
        return len(self.items)

    def __eq__(self, other):
        return sorted(self.items) == sorted(other.items)


def total(prices):
    return sum(prices)


def mean(prices):
    if not prices:
        raise RuntimeError("no prices")
    return total(prices) / len(prices)


def arrange(prices, key=None):
    prices.sort(key=key)
    return prices


def taxed(prices):
    return np.asarray(prices, dtype="float32") * RATE


def by_kind(frame):
    return frame.groupby("kind", observed=True)[["price"]].sum()


def halve(item):
    item.price //= 2
    return Item(item.name.upper(), item.price)


def greet():
    print(f"Hello, {input('Name: ')}!")


def copy_upper(source, target):
    with open(source) as file:
        Path(target).write_text(file.read().upper())


def first_line(path):
    with open(path) as file:
        return file.readline()


def lucky():
    time.sleep(0)
    return random.randint(1, 10**6)


def old():
    CALLS.append("old")
    logging.warning("old was called")
    warnings.warn("use total", DeprecationWarning, stacklevel=2)


with_unittest = suite("tests/test_unittest.py")
with_pytest = suite("tests/test_pytest.py", "tests/examples.txt")
sums = suite("tests/test_sums.py", points=4)
