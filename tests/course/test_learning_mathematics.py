"""The reference of `learning` against the mathematics itself: exact values, brute force and seeded simulation."""

import itertools
import math

import numpy as np
import pytest
from harness import import_reference
from pytest import approx


@pytest.fixture(scope="module")
def learning():
    return import_reference("learning")


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def truth_table(literals, n):
    rows = itertools.product([0, 1], repeat=n)
    return tuple(all(row[abs(literal) - 1] == (literal > 0) for literal in literals) for row in rows)


def literal_sets(n):
    literals = [*range(-n, 0), *range(1, n + 1)]
    return [set(chosen) for size in range(2 * n + 1) for chosen in itertools.combinations(literals, size)]


def test_bounds_at_exact_values(learning):
    assert learning.consistent_failure_bound(4, math.log(2), 48) == approx(3)
    assert learning.consistent_error_bound(10, 2**9, 0.5) == approx(math.log(2))
    assert learning.consistent_sample_size(0.1, 3**10 + 1, 0.02) == 149
    assert (3**10 + 1) * math.exp(-14.9) <= 0.02 < (3**10 + 1) * math.exp(-14.8)
    assert learning.box_sample_size(0.1, 0.05, 2) == 176


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_the_count_is_of_distinct_satisfiable_conjunctions(learning, n):
    tables = {truth_table(literals, n) for literals in literal_sets(n)}
    assert learning.conjunction_count(n) == sum(map(any, tables)) == len(tables) - 1


def test_conjunction_risk_by_truth_tables(learning):
    tables = [(literals, np.array(truth_table(literals, 3))) for literals in literal_sets(3)]
    for (target, truth), (hypothesis, guess) in itertools.product(tables, repeat=2):
        assert learning.conjunction_risk(3, target, hypothesis) == np.mean(truth != guess)


def test_the_learner_has_the_targets_literals_and_so_lies_inside_it(learning, rng):
    rows = np.array(list(itertools.product([0, 1], repeat=3)))
    for target in literal_sets(3):
        truth, drawn = np.array(truth_table(target, 3), dtype=int), rng.integers(0, 8, 5)
        learner = learning.trained(learning.ConjunctionLearner, 3, rows[drawn], truth[drawn])
        assert learner.literals() >= target and (learner.predict(rows) <= truth).all()
        assert np.array_equal(learner.predict(rows[drawn]), truth[drawn])


def test_the_conjunction_learner_keeps_the_promise_of_the_bound(learning, rng):
    risks = []
    for examples in rng.integers(0, 2, (200, 149, 10)):
        labels = examples[:, 0] * (1 - examples[:, 4]) * examples[:, 9]
        learner = learning.ConjunctionLearner(10)
        learner.fit(examples, labels)
        assert learner.literals() >= {1, -5, 10}
        assert np.array_equal(learner.predict(examples), labels)
        risks.append(learning.conjunction_risk(10, {1, -5, 10}, learner.literals()))
    assert np.mean(np.array(risks) > 0.1) <= 0.02


def test_the_box_learner_keeps_the_promise_of_the_bound(learning, rng):
    target, risks = ((0.1, 0.0, 0.2), (0.9, 0.7, 1.0)), []
    for points in rng.random((200, learning.box_sample_size(0.2, 0.1, 3), 3)):
        labels = learning.box_predict(target, points)
        lows, highs = learning.tightest_box(points, labels)
        assert np.array_equal(learning.box_predict((lows, highs), points), labels)
        risks.append(0.8 * 0.7 * 0.8 - np.prod(highs - lows))
    assert min(risks) > 0
    assert np.mean(np.array(risks) > 0.2) <= 0.1


@pytest.mark.parametrize(
    ("target", "m", "epsilon"),
    [((0, 1, 0, 1), 2, 0.9), ((0, 1, 0, 1), 10, 0.33), ((0.6, 1, 0, 0.5), 4, 0.19), ((0.1, 0.8, 0.2, 1), 30, 0.12)],
)
def test_the_exact_failure_probability_is_what_simulation_finds(learning, rng, target, m, epsilon):
    exact = learning.failure_probability(target, m, epsilon)
    assert learning.rectangle_failure_rate(target, m, epsilon, 40_000, rng) == approx(exact, abs=0.01)
    assert exact <= 4 * math.exp(-m * epsilon / 4)


def test_the_rate_of_the_choice_question_is_far_below_its_bound(learning):
    assert learning.failure_probability((0.1, 0.9, 0.1, 0.9), 35, 0.3) < 4 * math.exp(-35 * 0.3 / 4) / 100


@pytest.mark.parametrize(("m", "coins"), [(1, 1), (1, 4), (3, 3), (5, 2)])
def test_the_mean_gap_by_listing_every_outcome(learning, rng, m, coins):
    outcomes = np.reshape(list(itertools.product([0, 1], repeat=m * coins)), (-1, coins, m))
    exact = outcomes.mean(axis=2).max(axis=1).mean() - 0.5
    assert learning.mean_gap(m, coins) == approx(exact)
    assert learning.best_coin_gap(m, coins, 40_000, rng) == approx(exact, abs=0.01)
