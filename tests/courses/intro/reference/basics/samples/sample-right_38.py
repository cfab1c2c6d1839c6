import numpy as np
import pandas as pd


def sort_numbers(items):
    for i in range(1, len(items)):
        while i > 0 and items[i - 1] > items[i]:
            items[i - 1], items[i] = items[i], items[i - 1]
            i -= 1
    return items


def most_common(items):
    return sorted(items, key=items.count)[-1]


class Stack:
    def __init__(self):
        self.top, self.size = None, 0

    def push(self, item):
        self.top, self.size = (item, self.top), self.size + 1

    def pop(self):
        if self.top is None:
            raise IndexError("the stack is empty")
        (item, self.top), self.size = self.top, self.size - 1
        return item

    def __len__(self):
        return self.size


popped_item = "B"
mutable_types = {"a", "c"}


def find_root(f, low, high):
    if (f(low) > 0) == (f(high) > 0):
        raise ValueError("no sign change")
    while high - low > 1e-10:
        middle = (low + high) / 2
        if (f(middle) > 0) == (f(high) > 0):
            high = middle
        else:
            low = middle
    return (low + high) / 2


def make_polynomial(coefficients):
    def polynomial(x):
        value = 0
        for coefficient in reversed(coefficients):
            value = value * x + coefficient
        return value

    return polynomial


halvings = 10
root_of_two = 1.414
fixed_point = 0.74


def word_counts(text):
    counts = {}
    for word in text.split():
        counts[word.lower()] = counts.get(word.lower(), 0) + 1
    return counts


def anagrams(word):
    with open("words.txt") as file:
        return {line.strip() for line in file if sorted(line.strip()) == sorted(word)}


def running_mean(values):
    return [np.mean(values[: i + 1]) for i in range(len(values))]


def team_totals(games):
    teams = sorted(set(games["team"]))
    return pd.DataFrame({"team": teams, "goals": [games["goals"][games["team"] == team].sum() for team in teams]})


def chance_of_top_face(sides, dice, trials, rng):
    return sum(sides - 1 in rng.integers(sides, size=dice) for _ in range(trials)) / trials
