"""The coin example: Hoeffding's interval, the printed radius, and the exact binomial chances."""

import math

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from ranges import curves, deltas
from single_hypothesis import (
    clips,
    hoeffding_tail,
    interval_slips,
    is_clipped,
    single_hypothesis_interval,
)
from slips import OFF_BY_ONE, WRONG_BASE, WRONG_FACTOR, WRONG_STEP

from grader import Picture, expect, line, number, question
from grader.strategies import reals, sizes

ORDER = 4


def flips_of(m, heads):
    """`m` flips with the heads spread evenly through them."""
    return np.diff(np.arange(m + 1, dtype=np.int64) * heads // m)


@st.composite
def flip_arrays(draw):
    # A short run is clipped at both ends whatever the radius, so most runs have dozens of flips.
    m = draw(st.integers(1, 80))
    return np.roll(flips_of(m, draw(st.integers(0, m))), draw(st.integers(0, 3)))


@question(
    points=4,
    weight=6,
    inputs={"flips": flip_arrays(), "delta": deltas},
    pinned=[
        {"flips": flips_of(1, 1), "delta": 0.99},
        {"flips": flips_of(2, 1), "delta": 1e-6},
        {"flips": flips_of(20, 0), "delta": 0.3},
        {"flips": flips_of(20, 20), "delta": 0.3},
        {"flips": np.sort(flips_of(400, 270)), "delta": 0.001},
    ],
)
def coin_interval(flips, delta):
    return single_hypothesis_interval(float(flips.mean()), len(flips), delta)


clips(coin_interval, when=lambda flips, delta: is_clipped(coin_interval(flips, delta)))


@coin_interval.check
def mirrors(student, flips, delta):
    """The interval holds the share of heads, and swapping heads with tails mirrors it about 1/2."""
    low, high = student(flips, delta)
    assert low < high and low - 2e-6 <= flips.mean() <= high + 2e-6, "The interval should reach around p̂."
    expect(student(1 - flips, delta), (1.0 - high, 1.0 - low), abs=3e-6)


@coin_interval.mistake("p is the chance of heads, and heads is 1.", credit=0.6)
def counts_tails(flips, delta):
    return coin_interval(1 - flips, delta)


interval_slips(coin_interval, lambda flips, delta: (flips.mean(), len(flips), delta))


@coin_interval.picture
def draw_interval(student, flips, delta):
    """Both intervals as the same flips are repeated, so that they close in on one share of heads."""
    runs = [np.tile(flips, times) for times in (1, 2, 3, 5, 8, 12, 17, 23, 30)]
    layers = []
    for label, interval in ("ends of your interval", student), ("ends of the correct interval", coin_interval):
        ends = [(len(run), interval(run, delta)) for run in runs][::-1]
        layers.append(line(label, [(m, low) for m, (low, _) in ends] + [(m, high) for m, (_, high) in ends[::-1]]))
    return Picture(tuple(layers), x_label="number of flips, with this share of heads", y_label="p")


printed_radius = number(
    math.sqrt(math.log(10) / 1000),
    points=2,
    decimals=3,
    mistakes={
        0.047: ("cut_off", "Round to three decimals: do not just cut off the others.", 0.8),
        0.032: ("base_ten", "ln is the natural logarithm, not the one to base 10.", WRONG_BASE),
        0.058: ("base_two", "ln is the natural logarithm, not the one to base 2.", WRONG_BASE),
        0.002: ("no_root", "The square root covers the whole fraction.", WRONG_STEP),
    },
)

corrected_radius = number(
    math.sqrt(math.log(100) / 1000),
    points=3,
    decimals=3,
    mistakes={
        0.048: ("misprint", "The printed example has a slip, so do not copy it. Work out 2/δ again."),
        0.067: ("cut_off", "Round to three decimals: do not just cut off the others.", 0.8),
        0.063: ("one_sided", "The bound is two-sided: both tails share δ.", WRONG_FACTOR),
        0.045: ("base_ten", "ln is the natural logarithm, not the one to base 10.", WRONG_BASE),
        0.082: ("base_two", "ln is the natural logarithm, not the one to base 2.", WRONG_BASE),
        0.005: ("no_root", "The square root covers the whole fraction.", WRONG_STEP),
        0.096: ("divides_by_m", "Look again at the denominator under the square root.", WRONG_STEP),
    },
)

printed_delta = number(
    0.2,
    points=2,
    decimals=2,
    mistakes={
        0.1: (
            "one_sided",
            "Compare what is inside the two logarithms. The formula has 2/δ there, not 1/δ.",
            WRONG_FACTOR,
        ),
        0.02: ("stated_delta", "That is the δ that the example states. Does it give the printed logarithm?"),
        5.0: ("upside_down", "δ is a probability. Check which way up your fraction is.", 0.3),
    },
)


def off_the_edge(m, p, radius):
    """Whether every k/m is clearly a miss or clearly not, so that rounding cannot decide."""
    return all(abs(abs(k / m - p) - radius) > 1e-6 for k in range(m + 1))


@st.composite
def coin_cases(draw, deviations, **others):
    """The radius is a few standard deviations of a fair coin. Other radii give chances of plain 0 or 1."""
    m = draw(sizes(3, 100))
    low, high = (min(round(count / 2 / math.sqrt(m), 2), 0.49) for count in deviations)
    case = {"m": m, "radius": draw(reals(low, high))} | {name: draw(strategy) for name, strategy in others.items()}
    assume(off_the_edge(m, case.get("p", 0.5), case["radius"]))
    return case


def chance_of(m, p, is_counted):
    """The chance of a share of heads for which `is_counted` holds."""
    return math.fsum(math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1) if is_counted(k / m))


@question(
    points=5,
    weight=7,
    inputs=coin_cases((0.3, 3), p=reals(0, 1)),
    pinned=[
        {"m": 3, "p": 0.0, "radius": 0.25},
        {"m": 3, "p": 1.0, "radius": 0.25},
        {"m": 1, "p": 0.5, "radius": 0.25},  # every outcome misses
        {"m": 1, "p": 0.5, "radius": 0.75},  # none does
        {"m": 100, "p": 0.4, "radius": 0.065},  # binomial coefficients that pass 64 bits
        {"m": 100, "p": 0.5, "radius": 0.001},
    ],
)
def exact_miss_probability(m, p, radius):
    return chance_of(m, p, lambda share: abs(share - p) > radius)


exact_miss_probability.corner(
    "Handles a coin that always, or nearly always, lands on one side.",
    {"m": 2, "p": 0.03, "radius": 0.95},
    when=lambda p: p in (0, 1),
    weight=2,
    hint="`p` may be exactly 0 or 1. Neither ln 0 nor a division by 0 has a value, but Python takes `0.0 ** 0` as 1.",
)


@exact_miss_probability.check
def obeys_hoeffding(student, m, p, radius):
    """The chance is within Hoeffding's bound, and stays the same when heads and tails swap."""
    chance = student(m, p, radius)
    assert -2e-9 <= chance <= min(hoeffding_tail(m, radius, True), 1) + 2e-6, "No exact chance can be that."
    expect(student(m, round(1.0 - p, 12), radius), float(chance), rel=1e-5, abs=1e-8)


@exact_miss_probability.mistake("A coin can miss with too few heads as well as too many.", credit=0.4)
def upper_tail_only(m, p, radius):
    return chance_of(m, p, lambda share: share - p > radius)


@exact_miss_probability.mistake("That is the chance of landing within the radius.", credit=0.5)
def chance_of_a_hit(m, p, radius):
    return chance_of(m, p, lambda share: abs(share - p) <= radius)


@exact_miss_probability.mistake("All m flips can be heads. Does your range reach k = m?", credit=OFF_BY_ONE)
def stops_short(m, p, radius):
    return chance_of(m, p, lambda share: share < 1 and abs(share - p) > radius)


@exact_miss_probability.mistake("There may be no heads at all. Does your range start at k = 0?", credit=OFF_BY_ONE)
def starts_at_one(m, p, radius):
    return chance_of(m, p, lambda share: share > 0 and abs(share - p) > radius)


@exact_miss_probability.mistake("That is Hoeffding's bound. The exact chance is a sum of binomial probabilities.")
def bound_for_exact(m, p, radius):
    return hoeffding_tail(m, radius, True)


@exact_miss_probability.picture
def draw_miss_probability(student, m, p, radius):
    counts = [n for n in range(max(m - 5, 1), min(m + 5, 100) + 1) if off_the_edge(n, p, radius)]
    yours = line("your result", [(n, student(n, p, radius)) for n in counts])
    right = line("correct result", [(n, exact_miss_probability(n, p, radius)) for n in counts])
    return Picture((yours, right), x_label="m", y_label="chance of a miss")


@question(
    points=4,
    weight=7,
    inputs=coin_cases((1.2, 4.5), coins=sizes(1, 1000)),
    pinned=[{"m": 100, "radius": 0.175, "coins": 1000}],
)
def any_coin_miss_probability(m, radius, coins):
    return 1 - (1 - exact_miss_probability(m, 0.5, radius)) ** coins


any_coin_miss_probability.corner(
    "Handles coins that always miss, never do, or hardly ever do.",
    {"m": 1, "radius": 0.25, "coins": 3},
    {"m": 1, "radius": 0.75, "coins": 3},
    {"m": 100, "radius": 0.305, "coins": 1000},  # one coin's chance is negligible, but not that of so many
    weight=2,
    hint="One coin's chance of a miss can be exactly 0 or 1, or too small to survive rounding.",
)


@any_coin_miss_probability.check
def obeys_the_union_bound(student, m, radius, coins):
    """The chance is at least that for one coin, and at most both 1 and the union bound."""
    one_coin, chance = exact_miss_probability(m, 0.5, radius), student(m, radius, coins)
    assert chance >= one_coin - 2e-6, "More coins cannot make a miss less likely."
    assert chance <= min(coins * one_coin, 1) + 2e-6, "That is more than 1, or than the coins' chances added up."


@any_coin_miss_probability.mistake(
    "Adding the chances gives the union bound. Independence gives the exact value.", credit=0.3
)
def union_bound(m, radius, coins):
    return coins * exact_miss_probability(m, 0.5, radius)


@any_coin_miss_probability.mistake("That is the chance that every coin misses. One is enough.", credit=0.2)
def all_miss(m, radius, coins):
    return exact_miss_probability(m, 0.5, radius) ** coins


@any_coin_miss_probability.mistake("That is the chance that no coin misses.", credit=0.5)
def none_miss(m, radius, coins):
    return (1 - exact_miss_probability(m, 0.5, radius)) ** coins


@any_coin_miss_probability.picture
def draw_any_miss(student, m, radius, coins):
    return curves(student, any_coin_miss_probability, "coins", "chance of a miss", m=m, radius=radius, coins=coins)
