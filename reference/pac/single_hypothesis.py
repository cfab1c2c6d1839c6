"""Hoeffding's inequality for one fixed hypothesis."""

import math

from hypothesis import strategies as st
from ranges import MAX_M, before_decay, curves, deltas, epsilons, risks, safe_to_round, sample_sizes

from grader import close, expect, question

ORDER = 2


def hoeffding_rate(epsilon):
    return 2 * epsilon**2


@question(
    points=5,
    weight=4,
    inputs=before_decay(hoeffding_rate, two_sided=st.booleans()),
    pinned=[{"m": 1, "epsilon": 0.01, "two_sided": True}, {"m": MAX_M, "epsilon": 0.99, "two_sided": False}],
)
def hoeffding_tail(m, epsilon, two_sided):
    tail = math.exp(-2 * m * epsilon**2)
    return 2 * tail if two_sided else tail


@hoeffding_tail.check(inputs=before_decay(hoeffding_rate))
def two_equal_tails(student, m, epsilon):
    """The bound for one tail is a probability, and the two-sided bound is twice it."""
    one_tail = student(m, epsilon, False)
    assert 0 < one_tail <= 1, "The bound for one tail lies between 0 and 1."
    expect(student(m, epsilon, True), 2.0 * one_tail, rel=1e-5, abs=1e-8)


@hoeffding_tail.mistake("`two_sided` decides whether one tail counts or both do.")
def always_two_sided(m, epsilon, two_sided):
    return hoeffding_tail(m, epsilon, True)


@hoeffding_tail.mistake("Look again at the power of ε in the exponent.")
def epsilon_not_squared(m, epsilon, two_sided):
    return hoeffding_tail(m, math.sqrt(epsilon), two_sided)


@hoeffding_tail.mistake("Return the bound as it is, even when it is above 1.")
def clipped(m, epsilon, two_sided):
    return min(hoeffding_tail(m, epsilon, two_sided), 1.0)


@hoeffding_tail.picture
def draw_tail(student, m, epsilon, two_sided):
    return curves(student, hoeffding_tail, "m", "bound", m=m, epsilon=epsilon, two_sided=two_sided)


@question(
    points=5,
    weight=4,
    inputs={"m": sample_sizes(), "delta": deltas},
    pinned=[{"m": 1, "delta": 1e-6}, {"m": MAX_M, "delta": 0.99}],
)
def single_hypothesis_radius(m, delta):
    return math.sqrt(math.log(2 / delta) / (2 * m))


@single_hypothesis_radius.check
def meets_hoeffding(student, m, delta):
    """At your radius, the two tails add up to δ."""
    radius = student(m, delta)
    assert radius > 0, "A radius is positive."
    tails = hoeffding_tail(m, radius, True)
    assert close(tails, delta, rel=1e-3), f"At your radius they add up to {tails:.6g}."


@single_hypothesis_radius.mistake("The bound is two-sided: both tails share δ.")
def one_sided(m, delta):
    return math.sqrt(math.log(1 / delta) / (2 * m))


@single_hypothesis_radius.mistake("Python reads `a / 2 * m` as `(a / 2) * m`.")
def times_m(m, delta):
    return math.sqrt(math.log(2 / delta) / 2 * m)


@single_hypothesis_radius.mistake("ln is the natural logarithm, not the one to base 10.")
def base_ten(m, delta):
    return math.sqrt(math.log10(2 / delta) / (2 * m))


@single_hypothesis_radius.mistake("That is ε². One step is left in solving for ε.")
def no_root(m, delta):
    return math.log(2 / delta) / (2 * m)


@single_hypothesis_radius.picture
def draw_radius(student, m, delta):
    return curves(student, single_hypothesis_radius, "m", "radius", m=m, delta=delta)


def clipped_interval(centre, radius):
    return max(centre - radius, 0.0), min(centre + radius, 1.0)


@question(
    points=5,
    weight=4,
    inputs={"empirical_risk": risks, "m": sample_sizes(), "delta": deltas},
    pinned=[
        {"empirical_risk": 0.0, "m": 60, "delta": 0.3},
        {"empirical_risk": 1.0, "m": 60, "delta": 0.3},
        {"empirical_risk": 0.5, "m": 1, "delta": 1e-6},  # both clips at once
        {"empirical_risk": 0.5, "m": MAX_M, "delta": 0.99},
    ],
)
def single_hypothesis_interval(empirical_risk, m, delta):
    return clipped_interval(empirical_risk, single_hypothesis_radius(m, delta))


@single_hypothesis_interval.check(pinned=[{"empirical_risk": 0.5, "m": 1, "delta": 0.01}])
def surrounds_the_estimate(student, empirical_risk, m, delta):
    """The interval stays in [0, 1], and has room on each side of the empirical risk where [0, 1] does."""
    low, high = student(empirical_risk, m, delta)
    assert low >= -2e-9 and high <= 1 + 2e-6, "A risk cannot be below 0 or above 1."
    room = 1e-5  # far less than any radius in range
    assert low <= max(empirical_risk - room, 2e-9), "The low end should be below the empirical risk."
    assert high >= min(empirical_risk + room, 1 - 2e-6), "The high end should be above the empirical risk."


@single_hypothesis_interval.mistake("A risk is a probability: neither end may leave [0, 1].")
def not_clipped(empirical_risk, m, delta):
    radius = single_hypothesis_radius(m, delta)
    return empirical_risk - radius, empirical_risk + radius


@single_hypothesis_interval.mistake("The high end needs clipping too.")
def clips_only_low(empirical_risk, m, delta):
    radius = single_hypothesis_radius(m, delta)
    return max(empirical_risk - radius, 0.0), empirical_risk + radius


@single_hypothesis_interval.mistake("The interval reaches a whole radius to each side.")
def half_radius(empirical_risk, m, delta):
    return clipped_interval(empirical_risk, single_hypothesis_radius(m, delta) / 2)


@single_hypothesis_interval.picture
def draw_interval(student, empirical_risk, m, delta):
    return curves(student, single_hypothesis_interval, "m", "risk", empirical_risk=empirical_risk, m=m, delta=delta)


def threshold(epsilon, delta):
    return math.log(2 / delta) / (2 * epsilon**2)


@question(
    points=5,
    weight=4,
    inputs=safe_to_round(threshold, epsilon=epsilons, delta=deltas),
    pinned=[{"epsilon": 0.01, "delta": 1e-6}, {"epsilon": 0.99, "delta": 0.99}],
)
def single_hypothesis_sample_size(epsilon, delta):
    return math.ceil(threshold(epsilon, delta))


@single_hypothesis_sample_size.check
def just_enough(student, epsilon, delta):
    """Your sample size meets the bound, and one example fewer breaks it."""
    m = student(epsilon, delta)
    assert m == int(m), "A sample size is a whole number."
    assert hoeffding_tail(m, epsilon, True) <= delta, "With this many examples the radius is still above ε."
    assert hoeffding_tail(m - 1, epsilon, True) > delta, "Fewer examples would do."


@single_hypothesis_sample_size.mistake("Rounding down leaves the radius just above ε.")
def rounded_down(epsilon, delta):
    return math.floor(threshold(epsilon, delta))


@single_hypothesis_sample_size.mistake("The radius is two-sided: both tails share δ.")
def one_sided_size(epsilon, delta):
    return math.ceil(threshold(epsilon, 2 * delta))


@single_hypothesis_sample_size.mistake("To undo the square root, square both sides, ε included.")
def linear_in_epsilon(epsilon, delta):
    return math.ceil(math.log(2 / delta) / (2 * epsilon))


@single_hypothesis_sample_size.picture
def draw_sample_size(student, epsilon, delta):
    return curves(student, single_hypothesis_sample_size, "epsilon", "sample size", epsilon=epsilon, delta=delta)
