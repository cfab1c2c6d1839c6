"""The union bound over a finite class, and empirical risk minimisation."""

import math

import numpy as np
from hypothesis import strategies as st
from ranges import (
    MAX_M,
    before_decay,
    class_sizes,
    curves,
    deltas,
    epsilons,
    huge_class_sizes,
    is_just_above_whole,
    reaches_the_ends,
    risks,
    rounds_up,
    safe_to_round,
    sample_sizes,
)
from single_hypothesis import hoeffding_rate, hoeffding_tail, single_hypothesis_radius
from slips import OFF_BY_ONE, WRONG_BASE, WRONG_FACTOR, WRONG_STEP, logarithm_slips, rounding_slips

from grader import expect, question
from grader.strategies import arrays, reals

ORDER = 3

HUGE_TITLE = "A class may have up to 2^2000 hypotheses."
NUMPY_HINT = "NumPy's integers stop at 64 bits. `math.log` takes a Python int of any size."
HUGE_HINT = (
    "From 2^1024 on, |H| is too large for a float. Give it to `math.log` as it is, before you divide or convert."
)


@question(points=4, inputs=before_decay(hoeffding_rate, h_size=class_sizes))
def finite_class_failure_bound(m, epsilon, h_size):
    return 2 * h_size * math.exp(-2 * m * epsilon**2)


reaches_the_ends(
    finite_class_failure_bound,
    {"m": 1, "epsilon": 0.01, "h_size": 1},
    {"m": 60, "epsilon": 0.5, "h_size": 10**9},  # each tail is negligible, but their sum is not
    {"m": MAX_M, "epsilon": 0.99, "h_size": 10**9},
)


@finite_class_failure_bound.check(inputs=before_decay(hoeffding_rate))
def class_of_one(student, m, epsilon):
    """With one hypothesis, this is the two-sided Hoeffding bound."""
    expect(student(m, epsilon, 1), hoeffding_tail(m, epsilon, True))


@finite_class_failure_bound.mistake("Each hypothesis can mislead in two directions.", credit=WRONG_FACTOR)
def one_tail_each(m, epsilon, h_size):
    return h_size * hoeffding_tail(m, epsilon, False)


@finite_class_failure_bound.mistake("The exponent is −2mε². Have you kept its 2?", credit=WRONG_STEP)
def exponent_without_two(m, epsilon, h_size):
    return finite_class_failure_bound(m / 2, epsilon, h_size)


@finite_class_failure_bound.mistake("Look again at the power of ε in the exponent.", credit=WRONG_STEP)
def epsilon_not_squared(m, epsilon, h_size):
    return finite_class_failure_bound(m, math.sqrt(epsilon), h_size)


@finite_class_failure_bound.mistake("The union bound adds one term for each hypothesis.", credit=0.2)
def no_union(m, epsilon, h_size):
    return hoeffding_tail(m, epsilon, True)


@finite_class_failure_bound.mistake("Return the bound as it is, even when it is above 1.", credit=0.8)
def clipped(m, epsilon, h_size):
    return min(finite_class_failure_bound(m, epsilon, h_size), 1.0)


@finite_class_failure_bound.picture
def draw_failure_bound(student, m, epsilon, h_size):
    return curves(student, finite_class_failure_bound, "m", "bound", m=m, epsilon=epsilon, h_size=h_size)


def complexity(h_size, delta):
    return math.log(h_size) + math.log(2 / delta)


@question(
    points=5,
    weight=7,
    inputs={"empirical_risk": risks, "m": sample_sizes(), "h_size": class_sizes, "delta": deltas},
    pinned=[
        {"empirical_risk": 1.0, "m": 1, "h_size": 10**9, "delta": 1e-6},
        {"empirical_risk": 0.0, "m": MAX_M, "h_size": 1, "delta": 0.99},
    ],
)
def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt(complexity(h_size, delta) / (2 * m))


@finite_class_bound.check(weight=2, inputs={"empirical_risk": risks, "m": sample_sizes(), "delta": deltas})
def one_hypothesis(student, empirical_risk, m, delta):
    """With |H| = 1, this is the single-hypothesis bound."""
    expect(student(empirical_risk, m, 1, delta), empirical_risk + single_hypothesis_radius(m, delta))


finite_class_bound.compare(
    "huge_class",
    HUGE_TITLE,
    inputs={"empirical_risk": risks, "m": sample_sizes(), "h_size": huge_class_sizes, "delta": deltas},
    cases=10,
    pinned=[{"empirical_risk": 0.25, "m": 10_000, "h_size": 2**2000, "delta": 0.01}],
)


@finite_class_bound.mistake("The bound is on the true risk, so it starts from the empirical risk.", credit=0.6)
def radius_only(empirical_risk, m, h_size, delta):
    return finite_class_bound(0.0, m, h_size, delta)


def bound_with(log, empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt((log(h_size) + log(2 / delta)) / (2 * m))


logarithm_slips(finite_class_bound, bound_with)


@finite_class_bound.mistake("ln |H| is a natural logarithm too, not a number of bits.", credit=WRONG_BASE)
def counts_bits(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt((math.log2(h_size) + math.log(2 / delta)) / (2 * m))


@finite_class_bound.mistake("The bound is two-sided: both tails share δ.", credit=WRONG_FACTOR)
def one_sided(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt((math.log(h_size) + math.log(1 / delta)) / (2 * m))


@finite_class_bound.mistake("You have added ε². One step is left in solving for ε.", credit=WRONG_STEP)
def no_root(empirical_risk, m, h_size, delta):
    return empirical_risk + complexity(h_size, delta) / (2 * m)


@finite_class_bound.mistake("The exponent is −2mε². Its 2 must move to the other side along with m.", credit=WRONG_STEP)
def divides_by_m(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt(complexity(h_size, delta) / m)


@finite_class_bound.mistake("The logarithm of a product is the sum of the logarithms, not their product.", credit=0.3)
def multiplies_logarithms(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt(math.log(h_size) * math.log(2 / delta) / (2 * m))


@finite_class_bound.mistake("Return the bound as it is, even when it is above 1.", credit=0.8)
def clipped_bound(empirical_risk, m, h_size, delta):
    return min(finite_class_bound(empirical_risk, m, h_size, delta), 1.0)


@finite_class_bound.mistake(HUGE_HINT)
def overflows(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt(math.log(2 * h_size / delta) / (2 * m))


@finite_class_bound.mistake(NUMPY_HINT)
def numpy_log(empirical_risk, m, h_size, delta):
    return empirical_risk + np.sqrt((np.log(h_size) + np.log(2 / delta)) / (2 * m))


@finite_class_bound.picture
def draw_bound(student, empirical_risk, m, h_size, delta):
    case = {"empirical_risk": empirical_risk, "m": m, "h_size": h_size, "delta": delta}
    return curves(student, finite_class_bound, "m", "bound", **case)


def threshold(epsilon, h_size, delta):
    return complexity(h_size, delta) / (2 * epsilon**2)


@question(
    points=5,
    weight=6,
    inputs=safe_to_round(threshold, epsilon=epsilons, h_size=class_sizes, delta=deltas),
    pinned=[{"epsilon": 0.01, "h_size": 10**9, "delta": 1e-6}, {"epsilon": 0.99, "h_size": 1, "delta": 0.99}],
)
def finite_class_sample_size(epsilon, h_size, delta):
    return math.ceil(threshold(epsilon, h_size, delta))


rounds_up(
    finite_class_sample_size,
    {"epsilon": 0.22, "h_size": 150, "delta": 0.13},  # 80.00003
    when=lambda epsilon, h_size, delta: h_size <= 10**9 and is_just_above_whole(threshold(epsilon, h_size, delta)),
    weight=2,
)


@finite_class_sample_size.check
def just_enough(student, epsilon, h_size, delta):
    """Your sample size meets the bound, and one example fewer breaks it."""
    m = student(epsilon, h_size, delta)
    assert m == int(m), "A sample size is a whole number."
    assert finite_class_failure_bound(m, epsilon, h_size) <= delta, "With this many, the bound is still above δ."
    assert finite_class_failure_bound(m - 1, epsilon, h_size) > delta, "Fewer examples would do."


finite_class_sample_size.compare(
    "huge_class",
    HUGE_TITLE,
    # A large epsilon keeps a search for m short.
    inputs=safe_to_round(threshold, epsilon=reals(0.1, 0.99), h_size=huge_class_sizes, delta=deltas),
    cases=10,
    pinned=[{"epsilon": 0.5, "h_size": 2**2000, "delta": 0.01}],
)


def size_with(log, epsilon, h_size, delta):
    return math.ceil((log(h_size) + log(2 / delta)) / (2 * epsilon**2))


rounding_slips(finite_class_sample_size, threshold)
logarithm_slips(finite_class_sample_size, size_with)


@finite_class_sample_size.mistake("ln |H| is a natural logarithm too, not a number of bits.", credit=WRONG_BASE)
def size_counts_bits(epsilon, h_size, delta):
    return math.ceil((math.log2(h_size) + math.log(2 / delta)) / (2 * epsilon**2))


@finite_class_sample_size.mistake("The exponent is −2mε². Its 2 must move along with ε².", credit=WRONG_STEP)
def drops_the_two(epsilon, h_size, delta):
    return math.ceil(2 * threshold(epsilon, h_size, delta))


@finite_class_sample_size.mistake(
    "Asking for a smaller δ must make m larger. Check the sign of its logarithm.", credit=WRONG_STEP
)
def wrong_sign_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) + math.log(delta / 2)) / (2 * epsilon**2))


@finite_class_sample_size.mistake(
    "The sample must be large enough for the whole class, so |H| has a part in it.", credit=0.2
)
def ignores_the_class(epsilon, h_size, delta):
    return finite_class_sample_size(epsilon, 1, delta)


@finite_class_sample_size.mistake("Both logarithms are divided by the same amount. Check your brackets.", credit=0.6)
def missing_brackets(epsilon, h_size, delta):
    return math.ceil(math.log(h_size) + math.log(2 / delta) / (2 * epsilon**2))


@finite_class_sample_size.mistake("The bound is two-sided: both tails share δ.", credit=WRONG_FACTOR)
def one_sided_size(epsilon, h_size, delta):
    return finite_class_sample_size(epsilon, h_size, 2 * delta)


@finite_class_sample_size.mistake("The exponent has ε², so that is what you divide by.", credit=WRONG_STEP)
def linear_in_epsilon(epsilon, h_size, delta):
    return math.ceil(complexity(h_size, delta) / (2 * epsilon))


@finite_class_sample_size.mistake(HUGE_HINT)
def size_overflows(epsilon, h_size, delta):
    return math.ceil(math.log(2 * h_size / delta) / (2 * epsilon**2))


@finite_class_sample_size.mistake(NUMPY_HINT)
def numpy_log_size(epsilon, h_size, delta):
    return np.ceil((np.log(h_size) + np.log(2 / delta)) / (2 * epsilon**2))


@finite_class_sample_size.picture
def draw_sample_size(student, epsilon, h_size, delta):
    case = {"epsilon": epsilon, "h_size": h_size, "delta": delta}
    return curves(student, finite_class_sample_size, "epsilon", "sample size", **case)


def table(predictions, labels):
    return {"predictions": np.array(predictions, dtype=np.int64), "labels": np.array(labels, dtype=np.int64)}


@st.composite
def tables(draw):
    rows, columns = draw(st.integers(2, 8)), draw(st.integers(1, 12))
    bits = st.integers(0, 1)
    return table(draw(arrays(bits, (rows, columns))), draw(arrays(bits, (columns,))))


def errors(predictions, labels):
    return (predictions != labels).sum(axis=1)


@question(
    points=6,
    compare=False,
    inputs=tables(),
    pinned=[table([[0, 0], [1, 0], [0, 1]], [1, 1])],
)
def erm(predictions, labels):
    return int(errors(predictions, labels).argmin())


def assert_is_best(index, predictions, labels):
    counts = errors(predictions, labels)
    allowed = f"a whole number from 0 to {len(counts) - 1}" if len(counts) > 1 else "0, since there is only one"
    assert isinstance(index, int) and 0 <= index < len(counts), (
        f"Return the index of the best row. Here that is {allowed}."
    )
    assert counts[index] == counts.min(), f"Errors of row {index}: {counts[index]}. Of the best row: {counts.min()}."


@erm.check(weight=7, cases=100)
def fewest_errors(student, predictions, labels):
    """No row makes fewer errors than the one that you chose."""
    assert_is_best(student(predictions, labels), predictions, labels)


erm.corner(
    "Handles extreme tables: one row, nothing but errors, or very many rows or columns.",
    table([[1]], [0]),
    table([[1, 0], [1, 0]], [0, 1]),  # a tie in which every prediction is wrong
    table([np.arange(260) < count for count in (260, 140, 110, 109)], [0] * 260),  # large counts, and a near tie
    table([[0, 0]] * 69 + [[0, 1]], [1, 1]),  # the best is the last of many
    when=lambda predictions, labels: (predictions != labels).all(),
    weight=2,
    hint="Count every row's errors exactly. Some row is the best, even if all of its predictions are wrong.",
)


@erm.check(inputs=st.tuples(tables(), st.integers(0, 8)).map(lambda drawn: drawn[0] | {"position": drawn[1]}))
def finds_a_perfect_row(student, predictions, labels, position):
    """When some row makes no error, you choose such a row."""
    predictions = np.insert(predictions, min(position, len(predictions)), labels, axis=0)
    assert_is_best(student(predictions, labels), predictions, labels)


@erm.mistake("You have found the worst hypothesis. Are you counting errors or agreements?", credit=0.5)
def most_errors(predictions, labels):
    return int(errors(predictions, labels).argmax())


@erm.mistake("Return which row is best, not how many errors it makes.", credit=0.5)
def returns_the_count(predictions, labels):
    return int(errors(predictions, labels).min())


@erm.mistake("Rows are counted from 0, so the first row has index 0.", credit=OFF_BY_ONE)
def counts_from_one(predictions, labels):
    return erm(predictions, labels) + 1


@erm.mistake("When you subtract labels, errors in opposite directions cancel. Each should count as one.", credit=0.3)
def signed_errors(predictions, labels):
    return int((predictions - labels).sum(axis=1).argmin())


@erm.mistake("A hypothesis is a row, so its errors are added up across the columns. Check your axis.", credit=0.4)
def wrong_axis(predictions, labels):
    return int((predictions != labels).sum(axis=0).argmin())
