"""The tightest box in n dimensions, and its sample bound."""

import math

import numpy as np
from domains import curves, deltas, epsilons, is_just_above_whole, rounds_up, safe_to_round
from hypothesis import strategies as st
from usual_slips import WRONG_FACTOR, WRONG_ORDER, WRONG_STEP, logarithm_slips, rounding_slips

from grader import Picture, dots, expect, question
from grader import box as outline
from grader.strategies import arrays

ORDER = 3


def holds(box, points, margin=0.0):
    """Which points are in the box, once each face has moved outwards by `margin` times its own size."""
    if box is None:
        return np.zeros(len(points), dtype=bool)
    lows, highs = np.array(box, dtype=float).reshape(2, points.shape[1])
    lows, highs = lows - margin * (abs(lows) + 1e-3), highs + margin * (abs(highs) + 1e-3)
    return ((lows <= points) & (points <= highs)).all(axis=1)


@st.composite
def scenes(draw):
    """A box and points on a coarse grid, so that they repeat and land on faces."""
    n, count = draw(st.integers(1, 6)), draw(st.sampled_from([2, 3, 4, 6, 8, 12, 40]))
    first, step = draw(st.sampled_from([(0.0, 1.0), (-9.5, 0.5), (-0.375, 0.125), (-1000.0, 250.0)]))
    lows = first + step * draw(arrays(st.integers(0, 2), (n,)))
    highs = first + step * draw(arrays(st.integers(4, 8), (n,)))
    points = first + step * draw(arrays(st.integers(0, 8), (count, n)))
    # In several dimensions hardly any point is inside by chance, so pull in all but one coordinate of each.
    free = draw(arrays(st.integers(0, n), (count, 1))) == np.arange(n)
    points = np.where(free, points, points.clip(lows, highs))
    return {"box": (tuple(lows.tolist()), tuple(highs.tolist())), "points": points}


def as_sample(scene):
    return {"points": scene["points"], "labels": holds(**scene).astype(np.int64)}


def scene(box, points, n=3):
    return {"box": box, "points": np.array(points, dtype=float).reshape(-1, n)}


CUBE = (0.0, 0.0, 0.0), (2.0, 2.0, 2.0)
CORNER_CASES = [
    scene(CUBE, []),
    scene(CUBE, [(3, 1, 1), (1, 1, -1)]),  # no positive
    scene(CUBE, [(0, 0, 0)]),
    scene(CUBE, [(1 / 3, 1 / 7, 2), (1, 2.0000001, 1), (1, 1, -0.0000001)]),  # lost by rounding
    scene(((1.0, 0.0, 0.0), (1.0, 2.0, 2.0)), [(1, 0, 2), (1, 2, 0), (0, 1, 1)]),  # flat
    scene(((0.0, 0.0, 0.0), (99.0, 99.0, 99.0)), [(k, 70 - k, 1) for k in range(71)]),  # every positive matters
    scene(((0.0,), (2.0,)), [-1, 0, 2, 3], n=1),
    scene(((-1.0,) * 6, (1.0,) * 6), [np.eye(6) * reach for reach in (-2, -1, 1, 2)], n=6),  # on and past each face
    scene(None, []),
    scene(None, [(0, 0, 0), (1, 2, 3)]),
]


@question(points=8, weight=5, inputs=scenes().map(as_sample), pinned=[as_sample(case) for case in CORNER_CASES])
def tightest_box(points, labels):
    positives = points[labels == 1]
    if len(positives) == 0:
        return None
    return positives.min(axis=0), positives.max(axis=0)


tightest_box.corner(
    "Gives the empty box when no point is labelled 1.",
    when=lambda labels: not labels.any(),
    weight=2,
    hint="With no point labelled 1, there is nothing to take a minimum of. Test for that first, and return `None`.",
)
tightest_box.corner(
    "Gives a flat box, or a single point, when that is the tightest.",
    when=lambda points, labels: labels.any() and not np.ptp(points[labels == 1], axis=0).all(),
    weight=2,
    # Some of these cases lie at the ends of the range, so a search that starts too near 0 fails only here.
    hint="Two things can go wrong here. One point labelled 1 is enough, since opposite faces may coincide. "
    "And coordinates reach ±1000, so start a search for the least or greatest from infinity, not from 999.",
)


@tightest_box.check
def fits_the_sample(student, points, labels):
    """The box holds every positive point, and makes no false positive."""
    box = student(points, labels)
    # The margins forgive as much as the comparison does.
    assert holds(box, points, margin=2e-6)[labels == 1].all(), "A point labelled 1 is outside your box."
    assert not holds(box, points, margin=-2e-6)[labels == 0].any(), "A point labelled 0 is in your box."


@tightest_box.mistake("Only the points labelled 1 decide where the faces go.")
def ignores_labels(points, labels):
    return tightest_box(points, np.full_like(labels, labels.any()))


@tightest_box.mistake("You need one minimum for each coordinate, taken over the points. Check your axis.", credit=0.4)
def wrong_axis(points, labels):
    positives = points[labels == 1]
    return (positives.min(axis=1), positives.max(axis=1)) if len(positives) else None


@tightest_box.mistake("Check the order: the lows come first.", credit=WRONG_ORDER)
def highs_first(points, labels):
    box = tightest_box(points, labels)
    return box and box[::-1]


@tightest_box.mistake("A box is all the lows and then all the highs, not one pair for each axis.", credit=WRONG_ORDER)
def pairs_by_axis(points, labels):
    box = tightest_box(points, labels)
    return box and np.transpose(box)


@tightest_box.picture
def draw_both_boxes(student, points, labels):
    """The view along two axes, of which one shows a wrong face. Boxes of the wrong shape have no picture."""
    n = points.shape[1]
    yours, correct = np.array(student(points, labels), dtype=float), np.array(tightest_box(points, labels), dtype=float)
    if n == 1 or not yours.shape == correct.shape == (2, n):
        return None
    worst = abs(yours - correct).max(axis=0).argmax()
    axes = sorted([worst, (worst + 1) % n])
    layers = (
        dots("labelled 1 in the sample", points[labels == 1][:, axes]),
        dots("labelled 0 in the sample", points[labels == 0][:, axes]),
        outline("your box", yours[:, axes].T.ravel()),
        outline("correct box", correct[:, axes].T.ravel()),
    )
    return Picture(layers, x_label=f"column {axes[0]} of points", y_label=f"column {axes[1]} of points")


FACE_HINT = "The box is closed. What label does a point on a face get?"


def clear_of_faces(n):
    """A case with a point just inside each face and one just outside. Nearly every drawn case has a point on a face."""
    centre, reach = 10.0 * np.arange(n) - 20, np.arange(n) + 1.0
    points = [centre + np.diag(reach) * share for share in (-1.01, -0.99, 0.99, 1.01)]
    return scene((tuple((centre - reach).tolist()), tuple((centre + reach).tolist())), points, n)


@question(points=6, weight=5, inputs=scenes(), pinned=[*CORNER_CASES, *map(clear_of_faces, (1, 3, 6))])
def box_predict(box, points):
    if box is None:
        return np.zeros(len(points), dtype=int)
    lows, highs = box
    return ((lows <= points) & (points <= highs)).all(axis=1).astype(int)


box_predict.corner(
    "Handles the empty box, and an empty array of points.",
    when=lambda box, points: box is None or len(points) == 0,
    weight=2,
    hint="Return one label for each point, even if there is none. If `box` is `None`, every label is 0.",
)
box_predict.corner(
    "Counts a point on a face as inside.",
    when=lambda box, points: (holds(box, points) != holds(box, points, margin=-1e-12)).any(),
    weight=2,
    hint=FACE_HINT,
)


@box_predict.check(inputs={"box": scenes().map(lambda case: case["box"]).filter(lambda box: np.abs(box).max() < 999)})
def is_closed(student, box):
    """Two opposite corners are inside, and a step beyond any one face is outside."""
    lows, highs = np.array(box)
    steps = np.eye(len(lows))
    expect(student(box, np.array([lows, highs, *(lows - steps), *(highs + steps)])), [1, 1] + [0, 0] * len(lows))


@box_predict.mistake(FACE_HINT, credit=0.7)
def open_faces(box, points):
    return holds(box, points, margin=-1e-12).astype(int)


@box_predict.mistake("A point is inside only when all of its coordinates are in range.", credit=0.3)
def any_coordinate(box, points):
    return ((box[0] <= points) & (points <= box[1])).any(axis=1) if box else [0] * len(points)


@box_predict.mistake("There may be more than two coordinates, and every one counts.", credit=0.3)
def still_in_the_plane(box, points):
    return box_predict(box and (box[0][:2], box[1][:2]), points[:, :2])


def threshold(epsilon, delta, n):
    return 2 * n / epsilon * math.log(2 * n / delta)


@question(
    points=6,
    inputs=safe_to_round(threshold, epsilon=epsilons, delta=deltas, n=st.integers(1, 20)),
    pinned=[{"epsilon": 0.01, "delta": 1e-6, "n": 20}, {"epsilon": 0.99, "delta": 0.99, "n": 1}],
)
def box_sample_size(epsilon, delta, n):
    return math.ceil(threshold(epsilon, delta, n))


rounds_up(
    box_sample_size,
    {"epsilon": 0.69, "delta": 0.33, "n": 8},  # 90.00003
    when=lambda epsilon, delta, n: is_just_above_whole(threshold(epsilon, delta, n)),
)


@box_sample_size.check
def just_enough(student, epsilon, delta, n):
    """Your sample size meets the bound, and one point fewer breaks it."""
    m, strips = student(epsilon, delta, n), 2 * n
    assert m == int(m), "A sample size is a whole number."
    assert strips * math.exp(-m * epsilon / strips) <= delta, "With this many points the bound is still above δ."
    assert strips * math.exp(-(m - 1) * epsilon / strips) > delta, "Fewer points would do."


rounding_slips(box_sample_size, threshold)
logarithm_slips(box_sample_size, lambda log, epsilon, delta, n: math.ceil(2 * n / epsilon * log(2 * n / delta)))


@box_sample_size.mistake(
    "The bound has a factor in front, for the number of strips. Divide δ by it before you take logarithms.",
    credit=WRONG_FACTOR,
)
def drops_the_factor(epsilon, delta, n):
    return math.ceil(2 * n / epsilon * math.log(1 / delta))


@box_sample_size.mistake("Each axis has two strips, and all of them share δ.", credit=WRONG_FACTOR)
def factor_without_two(epsilon, delta, n):
    return box_sample_size(epsilon, 2 * delta, n)


@box_sample_size.mistake("Each axis has two strips, and all of them share ε.", credit=WRONG_STEP)
def exponent_without_two(epsilon, delta, n):
    return box_sample_size(2 * epsilon, delta, n)


@box_sample_size.mistake(
    "Asking for a smaller δ must make m larger. Check the sign of its logarithm.", credit=WRONG_STEP
)
def negative_size(epsilon, delta, n):
    return math.ceil(-threshold(epsilon, delta, n))


@box_sample_size.mistake("Each axis has two faces, and each face has a strip.", credit=0.5)
def one_strip_an_axis(epsilon, delta, n):
    return math.ceil(n / epsilon * math.log(n / delta))


@box_sample_size.mistake(
    "The strips share δ as well as ε, so their number appears inside the logarithm too.", credit=WRONG_FACTOR
)
def four_in_the_logarithm(epsilon, delta, n):
    return math.ceil(2 * n / epsilon * math.log(4 / delta))


@box_sample_size.picture
def draw_sample_size(student, epsilon, delta, n):
    near = range(max(n - 4, 1), min(n + 4, 20) + 1)
    return curves(student, box_sample_size, "n", near, "sample size", epsilon=epsilon, delta=delta, n=n)
