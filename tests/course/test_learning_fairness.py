"""A slip in `learning` keeps most of its points, and its simulations pass only if they simulate."""

import math

import numpy as np
import pytest
from answers import compose
from answers.learning import STYLES
from harness import ROOT, grade_class, import_reference, question, read_lock
from scipy.stats import binom

from grader import expect_mean

RIGHT = STYLES["vectorised"]
RATE, GAP = "rectangle_failure_rate", "best_coin_gap"
EXACT = (ROOT / "reference/learning/exact.py").read_text("utf-8")


def edited(name, old, new):
    assert old in RIGHT[name]
    return name, RIGHT[name].replace(old, new)


def unsimulated(result):
    """Both answers, as an expression in `exact`, `rng` and `parts`, which is how finely a simulation could count."""
    return f"""{EXACT}
def {RATE}(target, m, epsilon, trials, rng):
    exact, parts = failure_probability(target, m, epsilon), trials
    return {result}

def {GAP}(m, coins, trials, rng):
    exact, parts = mean_gap(m, coins) + 0.5, m * trials
    return ({result}) - 0.5
"""


UNSIMULATED = {
    "formula": "exact",
    "rounded": "round(exact * parts) / parts",
    "jittered": "exact + rng.normal() / 10**5",
    "noise": "rng.random()",
    "constant": "0.5",
}
# It takes the extremes of no points at all.
NO_POSITIVE = """
def rectangle_failure_rate(target, m, epsilon, trials, rng):
    lows, highs = np.reshape(target, (2, 2)).T
    samples = [points[((lows <= points) & (points <= highs)).all(axis=1)] for points in rng.random((trials, m, 2))]
    return np.mean([(highs - lows).prod() - np.ptp(inside, axis=0).prod() > epsilon for inside in samples])
"""
SLIPS = {
    "open": edited("box_predict", "<=", "<"),
    "no-positive": edited("tightest_box", "return None", "pass"),
    "box-rounded-twice": edited("box_sample_size", "np.ceil(", "(lambda x: math.ceil(round(x, 2)))("),
    "size-rounded-twice": edited("consistent_sample_size", "np.ceil(", "(lambda x: math.ceil(round(x, 2)))("),
    "numpy-integer": edited("conjunction_count", "3**n", "np.power(3, n)"),
}
# Its draws come in another order than the reference's, so it matches no known mistake.
SHARE_FOR_GAP = edited(GAP, " - 0.5", "")[1]
# Each with its score, and the check that would say that its trials are right.
WRONG_TRIALS = {
    "rate-ignores-trials": (*edited(RATE, "(2, trials,", "(2, 1000,"), 4, "runs_the_learner"),
    "rate-one-more-point": (*edited(RATE, "trials, m)", "trials, m + 1)"), 2, "runs_the_learner"),
    "gap-ignores-trials": (*edited(GAP, "(trials,", "(1000,"), 4, "finds_the_best_coin"),
    "gap-one-more-flip": (*edited(GAP, "coins, m)", "coins, m + 1)"), 2, "finds_the_best_coin"),
}
# Each with the one check that it fails, and some words that it is told.
ADVISED = {
    "own-seed": (*edited(GAP, "rng.", "np.random.default_rng(0)."), "gap_follows_rng", "no seed of your own"),
    "starts-at-999": (
        "tightest_box",
        "def tightest_box(points, labels):\n    inside = points[labels == 1]\n"
        "    return (inside.min(0, initial=999), inside.max(0, initial=-999)) if len(inside) else None\n",
        "corner_2",
        "not from 999",
    ),
    "returns-none": (
        "tightest_box",
        "def tightest_box(points, labels):\n    inside = points[labels == 1]\n"
        "    return None if len(inside) < 2 else (inside.min(0), inside.max(0))\n",
        "corner_2",
        "return `None` here",
    ),
}
OTHER_ORDERS = """
def rectangle_failure_rate(target, m, epsilon, trials, rng):
    width, height = target[1] - target[0], target[3] - target[2]
    failures = 0
    for inside in rng.binomial(m, width * height, trials):
        spanned = np.ptp(rng.random((inside, 2)), axis=0).prod() if inside else 0
        failures += width * height * (1 - spanned) > epsilon
    return failures / trials

def best_coin_gap(m, coins, trials, rng):
    return np.max([own.binomial(m, 0.5, trials) for own in rng.spawn(coins)], axis=0).mean() / m - 0.5
"""


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sources = {student: source for student, (_, source) in SLIPS.items()}
    sources |= {student: unsimulated(result) for student, result in UNSIMULATED.items()}
    sources |= {"share-for-gap": SHARE_FOR_GAP, "other-orders": OTHER_ORDERS, "no-positive-trial": NO_POSITIVE}
    sources |= {student: source for student, (_, source, *_) in (WRONG_TRIALS | ADVISED).items()}
    sources["last-argument"] = "def consistent_failure_bound(m, epsilon, h_size):\n    return h_size\n"
    files = {f"{student}.py": compose([source]) for student, source in sources.items()}
    return grade_class(tmp_path_factory.mktemp("fairness"), ROOT, files, "--assignment", "learning")


@pytest.fixture(scope="module")
def learning():
    return import_reference("learning")


def failed_checks(graded):
    return {check["name"]: check for check in graded["checks"] if check["status"] != "passed"}


@pytest.mark.parametrize("student", SLIPS)
def test_a_slip_keeps_most_of_the_points_and_gets_a_hint(results, student):
    graded = question(results[student], SLIPS[student][0])
    assert 0.6 <= round(graded["score"] / graded["max_score"], 6) <= 0.8
    assert any(check.get("hint") for check in graded["checks"])


@pytest.mark.parametrize("student", UNSIMULATED)
def test_an_answer_that_simulates_nothing_earns_at_most_1_of_11(results, student):
    assert max(question(results[student], name)["score"] for name in (RATE, GAP)) <= 1


def test_right_trials_that_are_reported_wrongly_keep_over_half(results):
    assert question(results["share-for-gap"], GAP)["score"] == 6


@pytest.mark.parametrize("student", WRONG_TRIALS)
def test_wrong_trials_are_not_called_right(results, student):
    name, _, score, check = WRONG_TRIALS[student]
    graded = question(results[student], name)
    assert graded["score"] == score and check in failed_checks(graded)


@pytest.mark.parametrize("student", ADVISED)
def test_the_advice_fits_the_slip(results, student):
    name, _, check, words = ADVISED[student]
    failed = failed_checks(question(results[student], name))
    assert list(failed) == [check] and words in failed[check]["message"] + failed[check].get("hint", "")


def test_returning_an_argument_earns_nothing(results):
    assert results["last-argument"]["score"] == 0


def test_a_simulation_that_crashes_when_no_point_is_positive_loses_one_check(results):
    assert question(results["no-positive-trial"], RATE)["score"] == 7


def test_simulations_that_draw_in_other_ways_lose_nothing(results):
    assert [question(results["other-orders"], name)["score"] for name in (RATE, GAP)] == [11, 11]


def chance_of_not_scattering(learning, one_trial):
    """Bounds the chance that `assert_scatters` fails, where one trial counts 0, 1, 2... steps with these chances."""
    first, *later = learning.TRIAL_COUNTS
    chance = 1
    for trials in later:
        size = trials * len(one_trial)
        likeliest = np.fft.irfft(np.fft.rfft(one_trial, size) ** trials, size).max()
        chance *= likeliest * (2 * trials // first + 1)  # so many totals fit within the margin
    return chance


def test_an_honest_rate_fails_its_first_check_with_a_chance_under_1e_10(learning):
    def is_refused(failures, exact, trials):
        try:
            expect_mean(failures / trials, exact, trials=trials)
        except AssertionError:
            return True
        return False

    even = learning.failure_probability(learning.UNIT_SQUARE, 10, 0.33)
    cases = read_lock(ROOT, "learning")["questions"][RATE]["checks"]["near_the_true_rate"]["scored"]["inputs"]
    chance = len(cases) * chance_of_not_scattering(learning, [1 - even, even])
    for case in cases:
        _, *target = case["target"]  # a tuple is stored after its tag
        exact, trials = learning.failure_probability(target, case["m"], case["epsilon"]), case["trials"]
        refused = [failures for failures in range(trials + 1) if is_refused(failures, exact, trials)]
        chance += binom.pmf(refused, trials, exact).sum()
    assert 0 < chance < 1e-10


def test_an_honest_gap_fails_its_first_check_with_a_chance_under_1e_10(learning):
    best_of_two = np.diff(binom.cdf(range(-1, 10), 9, 0.5) ** 2)
    cases = read_lock(ROOT, "learning")["questions"][GAP]["checks"]["near_the_true_gap"]["scored"]["inputs"]
    rounds = [case["m"] * case["trials"] for case in cases]
    strays = sum(2 * math.exp(-2 * count * learning.room_for_chance(count) ** 2) for count in rounds)
    assert strays + len(cases) * chance_of_not_scattering(learning, best_of_two) < 1e-10
