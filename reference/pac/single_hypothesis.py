"""Hoeffding's inequality for one fixed hypothesis."""

import math
from functools import partial

from hypothesis import strategies as st
from ranges import (
    MAX_M,
    before_decay,
    curves,
    deltas,
    epsilons,
    is_just_above_whole,
    reaches_the_ends,
    risks,
    rounds_up,
    safe_to_round,
    sample_sizes,
)
from slips import WRONG_FACTOR, WRONG_ORDER, WRONG_STEP, logarithm_slips, rounding_slips

from grader import close, expect, question

ORDER = 2


def hoeffding_rate(epsilon):
    return 2 * epsilon**2


@question(points=5, inputs=before_decay(hoeffding_rate, two_sided=st.booleans()))
def hoeffding_tail(m, epsilon, two_sided):
    tail = math.exp(-2 * m * epsilon**2)
    return 2 * tail if two_sided else tail


reaches_the_ends(
    hoeffding_tail, {"m": 1, "epsilon": 0.01, "two_sided": True}, {"m": MAX_M, "epsilon": 0.99, "two_sided": False}
)


@hoeffding_tail.check(inputs=before_decay(hoeffding_rate))
def two_equal_tails(student, m, epsilon):
    """The bound for one tail is a probability, and the two-sided bound is twice it."""
    one_tail = student(m, epsilon, False)
    assert 0 < one_tail <= 1, "The bound for one tail lies between 0 and 1."
    expect(student(m, epsilon, True), 2.0 * one_tail, rel=1e-5, abs=1e-8)


@hoeffding_tail.mistake("`two_sided` decides whether one tail counts or both do.", credit=WRONG_FACTOR)
def always_two_sided(m, epsilon, two_sided):
    return hoeffding_tail(m, epsilon, True)


@hoeffding_tail.mistake("`two_sided` decides whether one tail counts or both do.", credit=WRONG_FACTOR)
def always_one_sided(m, epsilon, two_sided):
    return hoeffding_tail(m, epsilon, False)


@hoeffding_tail.mistake("The exponent is −2mε². Have you kept its 2?", credit=WRONG_STEP)
def exponent_without_two(m, epsilon, two_sided):
    return hoeffding_tail(m / 2, epsilon, two_sided)


@hoeffding_tail.mistake("Look again at the power of ε in the exponent.", credit=WRONG_STEP)
def epsilon_not_squared(m, epsilon, two_sided):
    return hoeffding_tail(m, math.sqrt(epsilon), two_sided)


@hoeffding_tail.mistake("Return the bound as it is, even when it is above 1.", credit=0.8)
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


@single_hypothesis_radius.mistake(
    "The bound is two-sided: both tails share δ, so keep the factor 2 in front.", credit=WRONG_FACTOR
)
def one_sided(m, delta):
    return math.sqrt(math.log(1 / delta) / (2 * m))


@single_hypothesis_radius.mistake("Python reads `a / 2 * m` as `(a / 2) * m`.", credit=0.6)
def times_m(m, delta):
    return math.sqrt(math.log(2 / delta) / 2 * m)


def radius_with(log, m, delta):
    return math.sqrt(log(2 / delta) / (2 * m))


logarithm_slips(single_hypothesis_radius, radius_with)


@single_hypothesis_radius.mistake("That is ε². One step is left in solving for ε.", credit=WRONG_STEP)
def no_root(m, delta):
    return math.log(2 / delta) / (2 * m)


@single_hypothesis_radius.mistake(
    "The exponent is −2mε². Its 2 must move to the other side along with m.", credit=WRONG_STEP
)
def divides_by_m(m, delta):
    return math.sqrt(math.log(2 / delta) / m)


@single_hypothesis_radius.mistake("Return the radius as it is, even when a small sample makes it above 1.", credit=0.8)
def clipped_radius(m, delta):
    return min(single_hypothesis_radius(m, delta), 1.0)


# It has no result to tell it by, and so no credit: any answer that fails in this way would get that too.
@single_hypothesis_radius.mistake(
    "Is the number under your square root negative? ln(δ/2) is below 0, so mind the sign."
)
def negative_square(m, delta):
    return math.sqrt(math.log(delta / 2) / (2 * m))


@single_hypothesis_radius.picture
def draw_radius(student, m, delta):
    return curves(student, single_hypothesis_radius, "m", "radius", m=m, delta=delta)


def clipped_interval(centre, radius):
    return max(centre - radius, 0.0), min(centre + radius, 1.0)


def clips(question, when):
    """Sets apart the cases whose interval reaches 0 or 1, which a slip in clipping alone fails."""
    hint = "Neither end may leave [0, 1]. Clip each end by itself: one of them may need it, or both."
    question.corner("Clips the interval to [0, 1].", when=when, weight=3, hint=hint)


def interval_slips(question, estimate):
    """Adds the slips of an interval. `estimate` turns the question's arguments into its centre, m and δ."""

    def unclipped(radius_of, *case):
        centre, m, delta = estimate(*case)
        return centre - radius_of(m, delta), centre + radius_of(m, delta)

    def around(radius_of, *case):
        low, high = unclipped(radius_of, *case)
        return max(low, 0.0), min(high, 1.0)

    @question.mistake("The interval is for a probability: neither end may leave [0, 1].", credit=0.7)
    def not_clipped(*case):
        return unclipped(single_hypothesis_radius, *case)

    @question.mistake("The high end needs clipping too.", credit=0.8)
    def clips_only_low(*case):
        low, high = not_clipped(*case)
        return max(low, 0.0), high

    @question.mistake("The low end needs clipping too.", credit=0.8)
    def clips_only_high(*case):
        low, high = not_clipped(*case)
        return low, min(high, 1.0)

    @question.mistake("Check the order: the low end comes first.", credit=WRONG_ORDER)
    def ends_swapped(*case):
        return around(single_hypothesis_radius, *case)[::-1]

    @question.mistake("The interval reaches a whole radius to each side.", credit=WRONG_STEP)
    def half_radius(*case):
        return around(lambda m, delta: single_hypothesis_radius(m, delta) / 2, *case)

    @question.mistake("The radius is two-sided: both tails share δ.", credit=WRONG_FACTOR)
    def one_sided_interval(*case):
        return around(one_sided, *case)

    @question.mistake("Your radius is ε². One step is left in solving for ε.", credit=WRONG_STEP)
    def radius_without_root(*case):
        return around(no_root, *case)

    @question.mistake("The exponent is −2mε². Has your radius kept its 2?", credit=WRONG_STEP)
    def radius_without_two(*case):
        return around(divides_by_m, *case)

    logarithm_slips(question, lambda log, *case: around(partial(radius_with, log), *case))


def is_clipped(interval):
    return interval[0] == 0 or interval[1] == 1


@question(
    points=5,
    weight=6,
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


clips(
    single_hypothesis_interval,
    when=lambda empirical_risk, m, delta: is_clipped(single_hypothesis_interval(empirical_risk, m, delta)),
)


@single_hypothesis_interval.check
def surrounds_the_estimate(student, empirical_risk, m, delta):
    """Where no end is clipped, the interval reaches equally far to each side of the empirical risk."""
    if is_clipped(single_hypothesis_interval(empirical_risk, m, delta)):
        return
    low, high = student(empirical_risk, m, delta)
    assert low < empirical_risk < high, "The empirical risk should lie between the two ends."
    expect((low + high) / 2, empirical_risk, abs=2e-6)


interval_slips(single_hypothesis_interval, lambda *case: case)


@single_hypothesis_interval.picture
def draw_interval(student, empirical_risk, m, delta):
    return curves(student, single_hypothesis_interval, "m", "risk", empirical_risk=empirical_risk, m=m, delta=delta)


def threshold(epsilon, delta):
    return math.log(2 / delta) / (2 * epsilon**2)


@question(
    points=5,
    inputs=safe_to_round(threshold, epsilon=epsilons, delta=deltas),
    pinned=[{"epsilon": 0.01, "delta": 1e-6}, {"epsilon": 0.99, "delta": 0.99}],
)
def single_hypothesis_sample_size(epsilon, delta):
    return math.ceil(threshold(epsilon, delta))


rounds_up(
    single_hypothesis_sample_size,
    {"epsilon": 0.28, "delta": 0.029},  # 27.00004
    when=lambda epsilon, delta: is_just_above_whole(threshold(epsilon, delta)),
)


@single_hypothesis_sample_size.check
def just_enough(student, epsilon, delta):
    """Your sample size meets the bound, and one example fewer breaks it."""
    m = student(epsilon, delta)
    assert m == int(m), "A sample size is a whole number."
    assert hoeffding_tail(m, epsilon, True) <= delta, "With this many examples the radius is still above ε."
    assert hoeffding_tail(m - 1, epsilon, True) > delta, "Fewer examples would do."


rounding_slips(single_hypothesis_sample_size, threshold)
logarithm_slips(single_hypothesis_sample_size, lambda log, epsilon, delta: math.ceil(log(2 / delta) / (2 * epsilon**2)))


@single_hypothesis_sample_size.mistake("The radius is two-sided: both tails share δ.", credit=WRONG_FACTOR)
def one_sided_size(epsilon, delta):
    return math.ceil(threshold(epsilon, 2 * delta))


@single_hypothesis_sample_size.mistake("To undo the square root, square both sides, ε included.", credit=WRONG_STEP)
def linear_in_epsilon(epsilon, delta):
    return math.ceil(math.log(2 / delta) / (2 * epsilon))


@single_hypothesis_sample_size.mistake("The exponent is −2mε². Its 2 must move along with ε².", credit=WRONG_STEP)
def drops_the_two(epsilon, delta):
    return math.ceil(2 * threshold(epsilon, delta))


@single_hypothesis_sample_size.mistake(
    "ln(δ/2) is below 0, and so is the exponent. Have you lost a minus sign?", credit=WRONG_STEP
)
def negative_size(epsilon, delta):
    return math.ceil(-threshold(epsilon, delta))


@single_hypothesis_sample_size.picture
def draw_sample_size(student, epsilon, delta):
    return curves(student, single_hypothesis_sample_size, "epsilon", "sample size", epsilon=epsilon, delta=delta)
