"""The bound for a consistent hypothesis from a finite class."""

import math

import numpy as np
from domains import class_sizes, curves, deltas, epsilons, is_just_above_whole, rounds_up, safe_to_round, sizes_around
from hypothesis import strategies as st
from usual_slips import POWER_FORM, WRONG_BASE, WRONG_FACTOR, WRONG_STEP, logarithm_slips, rounding_slips

from grader import choice, close, expect, question
from grader.strategies import reals, sizes

ORDER = 1

ONE_TAIL_HINT = "There is only one way to fail here, so the bound has no factor 2 for two tails."
BITS_HINT = "ln |H| is a natural logarithm too, not a number of bits."


@st.composite
def before_decay(draw):
    """Over most of the range of m the bound is 0 to within the tolerance, and so is any wrong formula."""
    epsilon = draw(epsilons)
    return {"m": draw(sizes(1, math.ceil(15 / epsilon))), "epsilon": epsilon, "h_size": draw(class_sizes)}


@question(points=5, inputs=before_decay())
def consistent_failure_bound(m, epsilon, h_size):
    return h_size * math.exp(-m * epsilon)


consistent_failure_bound.corner(
    "Handles the least and the greatest inputs.",
    {"m": 1, "epsilon": 0.01, "h_size": 1},
    {"m": 60, "epsilon": 0.5, "h_size": 10**9},  # each term is negligible, but their sum is not
    {"m": 10**6, "epsilon": 0.99, "h_size": 10**9},
    hint="For a large m, let e^(−x) round to 0. Writing 1 / e^x overflows, and np.seterr can forbid the rounding.",
)


@consistent_failure_bound.check(inputs=before_decay())
def one_term_each(student, m, epsilon, h_size):
    """A class of one gives a probability, and each further hypothesis adds as much again."""
    one = student(m, epsilon, 1)
    assert 0 < one < 1, "The bound for one hypothesis is above 0 and below 1."
    expect(student(m, epsilon, h_size) / h_size, float(one), rel=1e-5, abs=1e-8)


@consistent_failure_bound.mistake(
    "|H|(1 − ε)^m is a valid bound, but not what was asked: use the exponential form.", credit=POWER_FORM
)
def power_form(m, epsilon, h_size):
    return h_size * (1 - epsilon) ** m


@consistent_failure_bound.mistake("That exponent is Hoeffding's. A consistent hypothesis has a better one.", credit=0.2)
def hoeffding_exponent(m, epsilon, h_size):
    return h_size * math.exp(-2 * m * epsilon**2)


@consistent_failure_bound.mistake(ONE_TAIL_HINT, credit=WRONG_FACTOR)
def two_tails(m, epsilon, h_size):
    return 2 * consistent_failure_bound(m, epsilon, h_size)


@consistent_failure_bound.mistake("Return the bound as it is, even when it is above 1.", credit=0.8)
def clipped(m, epsilon, h_size):
    return min(consistent_failure_bound(m, epsilon, h_size), 1.0)


@consistent_failure_bound.picture
def draw_failure_bound(student, m, epsilon, h_size):
    case = {"m": m, "epsilon": epsilon, "h_size": h_size}
    return curves(student, consistent_failure_bound, "m", sizes_around(m), "bound", **case)


def threshold(epsilon, h_size, delta):
    return (math.log(h_size) - math.log(delta)) / epsilon


@question(
    points=8,
    weight=6,
    inputs=safe_to_round(threshold, epsilon=epsilons, h_size=class_sizes, delta=deltas),
    pinned=[{"epsilon": 0.01, "h_size": 10**9, "delta": 1e-6}, {"epsilon": 0.99, "h_size": 1, "delta": 0.99}],
)
def consistent_sample_size(epsilon, h_size, delta):
    return math.ceil(threshold(epsilon, h_size, delta))


rounds_up(
    consistent_sample_size,
    {"epsilon": 0.22, "h_size": 43, "delta": 0.34},  # 22.00004
    when=lambda epsilon, h_size, delta: h_size <= 10**9 and is_just_above_whole(threshold(epsilon, h_size, delta)),
    weight=2,
)


@consistent_sample_size.check
def just_enough(student, epsilon, h_size, delta):
    """Your sample size meets the bound, and one example fewer breaks it."""
    m = student(epsilon, h_size, delta)
    assert m == int(m), "A sample size is a whole number."
    assert consistent_failure_bound(m, epsilon, h_size) <= delta, "With this many examples the bound is still above δ."
    assert consistent_failure_bound(m - 1, epsilon, h_size) > delta, "Fewer examples would do."


huge_class_sizes = st.builds(lambda base, bits: base << bits, st.integers(1, 8), st.integers(64, 1997))

consistent_sample_size.compare(
    "huge_class",
    "A class may have up to 2^2000 hypotheses.",
    inputs=safe_to_round(threshold, epsilon=reals(0.1, 0.99), h_size=huge_class_sizes, delta=deltas),
    cases=10,
    pinned=[{"epsilon": 0.5, "h_size": 2**2000, "delta": 0.01}],
)


rounding_slips(consistent_sample_size, threshold)
logarithm_slips(
    consistent_sample_size, lambda log, epsilon, h_size, delta: math.ceil((log(h_size) - log(delta)) / epsilon)
)


@consistent_sample_size.mistake(
    "Solving |H|(1 − ε)^m ≤ δ is valid, but not what was asked: use the exponential form.", credit=POWER_FORM
)
def solves_power_form(epsilon, h_size, delta):
    return consistent_sample_size(-math.log(1 - epsilon), h_size, delta)


@consistent_sample_size.mistake(ONE_TAIL_HINT, credit=WRONG_FACTOR)
def two_sided(epsilon, h_size, delta):
    return consistent_sample_size(epsilon, h_size, delta / 2)


@consistent_sample_size.mistake(BITS_HINT, credit=WRONG_BASE)
def counts_bits(epsilon, h_size, delta):
    return math.ceil((math.log2(h_size) - math.log(delta)) / epsilon)


@consistent_sample_size.mistake(
    "Asking for a smaller δ must make m larger. Check the sign of its logarithm.", credit=WRONG_STEP
)
def wrong_sign_size(epsilon, h_size, delta):
    return consistent_sample_size(epsilon, h_size, 1 / delta)


@consistent_sample_size.mistake("Both logarithms are divided by ε. Check your brackets.", credit=0.6)
def missing_brackets(epsilon, h_size, delta):
    return math.ceil(math.log(h_size) - math.log(delta) / epsilon)


@consistent_sample_size.mistake(
    "From 2^1024 on, |H| is too large for a float. Give it to `math.log` before you divide it."
)
def overflows(epsilon, h_size, delta):
    return math.ceil(math.log(h_size / delta) / epsilon)


@consistent_sample_size.mistake("NumPy's integers stop at 64 bits. `math.log` takes a Python int of any size.")
def numpy_log(epsilon, h_size, delta):
    return np.ceil((np.log(h_size) - np.log(delta)) / epsilon)


@consistent_sample_size.picture
def draw_sample_size(student, epsilon, h_size, delta):
    near = sorted({min(max(epsilon * 2 ** (step / 2), 0.01), 0.99) for step in range(-4, 5)})
    case = {"epsilon": epsilon, "h_size": h_size, "delta": delta}
    return curves(student, consistent_sample_size, "epsilon", near, "sample size", **case)


@question(
    points=5,
    weight=4,
    inputs={"m": sizes(1, 10**6), "h_size": class_sizes, "delta": deltas},
    pinned=[{"m": 1, "h_size": 10**9, "delta": 1e-6}, {"m": 10**6, "h_size": 1, "delta": 0.99}],
)
def consistent_error_bound(m, h_size, delta):
    return (math.log(h_size) - math.log(delta)) / m


@consistent_error_bound.check
def inverts_the_bound(student, m, h_size, delta):
    """At your ε, the failure bound equals δ."""
    bound = consistent_failure_bound(m, student(m, h_size, delta), h_size)
    assert close(bound, delta, rel=2e-3), f"At your ε the failure bound is {bound:.6g}."


logarithm_slips(consistent_error_bound, lambda log, m, h_size, delta: (log(h_size) - log(delta)) / m)


@consistent_error_bound.mistake(BITS_HINT, credit=WRONG_BASE)
def error_counts_bits(m, h_size, delta):
    return (math.log2(h_size) - math.log(delta)) / m


@consistent_error_bound.mistake(ONE_TAIL_HINT, credit=WRONG_FACTOR)
def two_sided_error(m, h_size, delta):
    return consistent_error_bound(m, h_size, delta / 2)


@consistent_error_bound.mistake("Both logarithms are divided by m. Check your brackets.", credit=0.6)
def error_missing_brackets(m, h_size, delta):
    return math.log(h_size) - math.log(delta) / m


@consistent_error_bound.mistake("Return ε as it is, even when a small sample makes it more than 1.", credit=0.8)
def clipped_error(m, h_size, delta):
    return min(consistent_error_bound(m, h_size, delta), 1.0)


@consistent_error_bound.mistake("The exponent has ε, not ε², so solving for ε takes no square root.", credit=0.3)
def square_root(m, h_size, delta):
    return math.sqrt(consistent_error_bound(m, h_size, delta))


@consistent_error_bound.mistake(
    "Asking for a smaller δ must make ε larger. Check the sign of its logarithm.", credit=WRONG_STEP
)
def wrong_sign(m, h_size, delta):
    return (math.log(h_size) + math.log(delta)) / m


@consistent_error_bound.picture
def draw_error_bound(student, m, h_size, delta):
    return curves(student, consistent_error_bound, "m", sizes_around(m), "ε", m=m, h_size=h_size, delta=delta)


doubles_the_sample = choice(
    "c",
    options="abcd",
    points=2,
    mistakes={
        "a": ("class_doubled", "|H| is inside a logarithm. What does doubling it do to ln |H|?"),
        "b": ("delta_halved", "δ is inside a logarithm. What does halving it do to ln(1/δ)?"),
        "d": ("class_squared", "That doubles one of the two terms. What about the other?"),
    },
)
