"""Arrays, a further comparison, data frames, a randomised answer and a question's own time limit."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from grader import expect_mean, question
from grader.strategies import arrays, probabilities, reals, rngs, sizes

ORDER = 4


@question(points=4, inputs={"values": arrays(reals(-100, 100), sizes(1, 20))})
def running_mean(values):
    return np.cumsum(values) / np.arange(1, len(values) + 1)


running_mean.compare(
    "long_array",
    "The array may hold 2000 values.",
    inputs={"values": probabilities().map(lambda ratio: ratio + np.arange(2000.0) % 7)},
    cases=3,
)


@running_mean.mistake("Each total is divided by the number of values so far, not by the whole length.")
def divides_by_length(values):
    return np.cumsum(values) / len(values)


rows = st.lists(st.tuples(st.sampled_from(["red", "blue", "green"]), st.integers(0, 9)), min_size=1, max_size=8)


@question(points=3, cases=30, inputs={"games": rows.map(lambda rows: pd.DataFrame(rows, columns=["team", "goals"]))})
def team_totals(games):
    return games.groupby("team", as_index=False)["goals"].sum()


@team_totals.mistake("That counts the games. Add up the goals.")
def counts_games(games):
    return games.groupby("team", as_index=False)["goals"].count()


def rolls(sides, dice):
    return {"sides": sides, "dice": dice, "rng": np.random.default_rng(0)}


@question(
    points=3,
    compare=False,
    seconds=10,
    inputs={"sides": st.integers(1, 6), "dice": st.integers(1, 6), "rng": rngs()},
    pinned=[rolls(2, 1), rolls(3, 2)],
)
def chance_of_top_face(sides, dice, trials, rng):
    return float((rng.integers(1, sides + 1, (trials, dice)) == sides).any(axis=1).mean())


@chance_of_top_face.check(cases=6)
def near_the_true_chance(student, sides, dice, rng):
    """Over 5000 trials, the share is near the exact chance."""
    expect_mean(student(sides, dice, 5000, rng), 1 - (1 - 1 / sides) ** dice, trials=5000, low=0, high=1)


@chance_of_top_face.mistake("One die that shows the top face is enough.")
def every_die(sides, dice, trials, rng):
    return float((rng.integers(1, sides + 1, (trials, dice)) == sides).all(axis=1).mean())
