"""The reference of `pac` against the mathematics itself: exact values, brute force and seeded simulation."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from harness import import_reference
from pytest import approx


@pytest.fixture(scope="module")
def pac():
    return import_reference("pac")


@pytest.fixture
def rng():
    return np.random.default_rng(2)


def random_rectangle(rng):
    return tuple(np.sort(rng.random((2, 2))).ravel().tolist())


def test_bounds_at_exact_values(pac):
    assert pac.rectangle_failure_bound(8, math.log(2)) == approx(1)
    assert pac.rectangle_error_bound(12, 4 / math.e**3) == approx(1)
    assert pac.hoeffding_tail(2, 0.5, False) == approx(1 / math.e)
    assert pac.hoeffding_tail(2, 0.5, True) == approx(2 / math.e)
    assert pac.single_hypothesis_radius(100, 2 / math.e**2) == approx(0.1)
    assert pac.single_hypothesis_interval(0.05, 100, 2 / math.e**2) == approx((0, 0.15))
    assert pac.single_hypothesis_interval(0.95, 100, 2 / math.e**2) == approx((0.85, 1))
    assert pac.coin_interval(np.array([1] * 30 + [0] * 70), 2 / math.e**2) == approx((0.2, 0.4))
    assert pac.finite_class_failure_bound(2, 0.5, 7) == approx(14 / math.e)
    assert pac.finite_class_bound(0.25, 1001, 2**2000, 0.5) == approx(0.25 + math.sqrt(math.log(2)))


@pytest.mark.parametrize(("epsilon", "delta"), [(0.1, 0.05), (0.03, 1e-6), (0.99, 0.99), (0.4, 0.3)])
def test_sample_sizes_are_the_least_that_suffice(pac, epsilon, delta):
    def least(is_enough):
        return next(m for m in itertools.count(1) if is_enough(m))

    assert pac.rectangle_sample_size(epsilon, delta) == least(lambda m: 4 * math.exp(-m * epsilon / 4) <= delta)
    assert pac.single_hypothesis_sample_size(epsilon, delta) == least(
        lambda m: math.exp(2 * m * epsilon**2) >= 2 / delta
    )
    assert pac.finite_class_sample_size(epsilon, 50, delta) == least(
        lambda m: math.exp(2 * m * epsilon**2) >= 100 / delta
    )


def test_the_numbers_of_the_rectangle_example(pac):
    assert pac.rectangle_sample_size(0.1, 0.05) == 176
    assert 4 * Fraction(39, 40) ** 174 <= Fraction(1, 20) < 4 * Fraction(39, 40) ** 173


def test_the_numbers_of_the_coin_example(pac):
    printed = math.sqrt(math.log(10) / 1000)
    assert pac.single_hypothesis_radius(500, 0.02) == approx(0.06786, abs=5e-6)
    assert pac.single_hypothesis_radius(500, 0.2) == approx(printed) == approx(0.047985, abs=5e-7)
    assert pac.exact_miss_probability(500, 0.5, printed) == approx(0.03546, abs=5e-6)
    assert pac.exact_miss_probability(500, 0.5, 0.06786) < 0.02


def test_the_tightest_rectangle_is_inside_every_consistent_one(pac, rng):
    rectangles = [
        (*xs, *ys) for xs, ys in itertools.product(itertools.combinations_with_replacement(range(4), 2), repeat=2)
    ]
    for target in rectangles[::3]:
        points = rng.integers(0, 4, (6, 2)).astype(float)
        labels = np.array([int(target[0] <= x <= target[1] and target[2] <= y <= target[3]) for x, y in points])
        consistent = np.array([each for each in rectangles if pac.is_consistent(each, points, labels)])
        shared = consistent[:, 0].max(), consistent[:, 1].min(), consistent[:, 2].max(), consistent[:, 3].min()
        assert pac.tightest_rectangle(points, labels) == (shared if labels.any() else None)


def test_risk_is_how_often_random_points_are_mislabelled(pac, rng):
    points = rng.random((100_000, 2))
    for _ in range(20):
        target, hypothesis = random_rectangle(rng), random_rectangle(rng)
        truth, guess = pac.rectangle_predict(target, points), pac.rectangle_predict(hypothesis, points)
        assert pac.rectangle_risk(target, hypothesis) == approx(
            (np.mean(truth > guess), np.mean(truth < guess)), abs=0.006
        )


def test_the_strip_argument(pac, rng):
    target, epsilon, m, trials = (0.1, 0.9, 0.3, 0.8), 0.2, 30, 2000
    left, right, bottom, top = target
    s_left, s_right, s_bottom, s_top = pac.edge_strips(target, epsilon)
    strips = [(left, s_left, bottom, top), (s_right, right, bottom, top)]
    strips += [(left, right, bottom, s_bottom), (left, right, s_top, top)]
    hits = []
    for points in rng.random((trials, m, 2)):
        hits.append([pac.rectangle_predict(strip, points).any() for strip in strips])
        learned = pac.tightest_rectangle(points, pac.rectangle_predict(target, points))
        false_negative, false_positive = pac.rectangle_risk(target, learned)
        assert false_positive == approx(0)
        assert false_negative <= epsilon or not all(hits[-1])
    assert 1 - np.mean(hits, axis=0) == approx([(1 - epsilon / 4) ** m] * 4, abs=0.04)
    assert 1 - np.all(hits, axis=1).mean() <= pac.rectangle_failure_bound(m, epsilon)


def test_with_atoms_the_argument_needs_the_strips_without_their_inner_edges(pac, rng):
    """The points lie on a coarse grid, so a strip's inner edge has a probability of its own."""
    atoms, epsilon, target = np.array(list(itertools.product(range(5), repeat=2)), dtype=float), 0.6, (0, 4, 0, 4)
    depths = np.array([atoms[:, 0], 4 - atoms[:, 0], atoms[:, 1], 4 - atoms[:, 1]])  # from each edge of the target
    covering_samples = 0
    for chances in rng.dirichlet(np.ones(len(atoms)), 50):
        reach = [[min(s for s in range(5) if chances[depth <= s].sum() >= epsilon / 4)] for depth in depths]
        closed, without_edge = depths <= reach, depths < reach
        assert (closed @ chances > epsilon / 4).all() and (without_edge @ chances <= epsilon / 4).all()
        for drawn in rng.choice(len(atoms), (10, 6), p=chances):
            if closed[:, drawn].any(axis=1).all():
                learned = pac.tightest_rectangle(atoms[drawn], pac.rectangle_predict(target, atoms[drawn]))
                assert without_edge.any(axis=0)[pac.rectangle_predict(learned, atoms) == 0].all()
                covering_samples += 1
    assert covering_samples > 100


@pytest.mark.parametrize("p", [0.02, 0.3, 0.5])
def test_the_interval_holds_the_bias_as_often_as_promised(pac, rng, p):
    intervals = [pac.coin_interval(flips, 0.1) for flips in (rng.random((1000, 60)) < p).astype(int)]
    assert np.mean([low <= p <= high for low, high in intervals]) >= 0.9


def test_a_chosen_hypothesis_breaks_the_single_bound_but_not_the_class_bound(pac, rng):
    m, h_size, delta, single_holds, class_holds = 50, 500, 0.1, [], []
    for _ in range(200):
        predictions, labels = rng.integers(0, 2, (h_size, m)), rng.integers(0, 2, m)  # every true risk is 1/2
        risks = np.mean(predictions != labels, axis=1)
        risk = risks[pac.erm(predictions, labels)]
        assert risk == risks.min()
        single_holds.append(pac.single_hypothesis_interval(risk, m, delta)[1] >= 0.5)
        class_holds.append(pac.finite_class_bound(risk, m, h_size, delta) >= 0.5)
    assert np.mean(single_holds) < 0.1
    assert np.mean(class_holds) >= 1 - delta


@pytest.mark.parametrize(
    ("m", "p", "radius"), [(1, "1/2", "1/4"), (7, "3/10", "1/5"), (10, "9/10", "3/20"), (4, 0, "1/8")]
)
def test_miss_probability_by_listing_every_run_of_flips(pac, m, p, radius):
    p, radius = Fraction(p), Fraction(radius)
    runs = [run for run in itertools.product([0, 1], repeat=m) if abs(Fraction(sum(run), m) - p) > radius]
    exact = sum(math.prod(p if flip else 1 - p for flip in run) for run in runs)
    assert pac.exact_miss_probability(m, float(p), float(radius)) == approx(float(exact))


def test_any_coin_miss_probability_by_simulation(pac, rng):
    misses = np.abs(rng.binomial(20, 0.5, (20_000, 15)) / 20 - 0.5) > 0.22
    assert pac.any_coin_miss_probability(20, 0.22, 15) == approx(misses.any(axis=1).mean(), abs=0.015)
