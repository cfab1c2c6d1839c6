"""The tightest-rectangle learner, its risk and its sample bound."""

import math

import numpy as np
from ranges import (
    MAX_M,
    before_decay,
    curves,
    deltas,
    epsilons,
    is_just_above_whole,
    reaches_the_ends,
    rounds_up,
    safe_to_round,
    sample_sizes,
)
from scenes import guesses, holds, rectangle_pairs, roomy_targets, scene, scenes, unit_rectangles, without
from slips import (
    POWER_FORM,
    ROUNDING,
    WRONG_BASE,
    WRONG_FACTOR,
    WRONG_ORDER,
    WRONG_STEP,
    logarithm_slips,
    rounding_slips,
)

from grader import Picture, box, close, dots, expect, number, question

ORDER = 1

SQUARE = (0.0, 2.0, 0.0, 2.0)
CORNER_CASES = [
    scene(SQUARE, []),
    scene(SQUARE, [(3, 1), (1, 3)]),  # no positive
    scene(SQUARE, [(0, 0)]),  # one positive, whose coordinates are falsy
    scene(SQUARE, [(3, 3), (1, 2)]),
    scene(SQUARE, [(1, 1), (1, 1), (3, 1), (3, 1)]),
    scene(SQUARE, [(0, 1), (2, 1), (1, 0), (1, 2), (-1, 1), (3, 1), (1, -1), (1, 3)]),  # on and past each edge
    scene(SQUARE, [(1 / 3, 1 / 7), (2.0000001, 1), (1, -0.0000001)]),  # lost by rounding
    scene((0.7, 1.1, 0.9, 1.2), [(0.7, 0.9), (1.1, 1.2), (0.6, 1.0)]),  # edges that a float32 moves
    scene((1.0, 1.0, 0.0, 2.0), [(1, 0), (1, 2), (0, 1)]),  # as thin as a line
    scene((0.0, 0.0, 0.0, 0.0), [(0, 0), (1, 0)]),
    scene((-1000.0, -1000.0, 1000.0, 1000.0), [(-1000, 1000), (1000, -1000)]),
    scene((1000.0, 1000.0, -1000.0, -1000.0), [(-1000, 1000), (1000, -1000)]),
    scene((0.0, 200.0, 0.0, 200.0), [(k, 130 - k) for k in range(-1, 131)]),  # every positive matters
    scene(None, []),
    scene(None, [(0, 0), (1, 2), (-1, -1)]),
]


EDGE_TITLE = "Counts a point on an edge as inside."
EDGE_HINT = "The rectangle is closed. What label does a point on an edge get?"
ORDER_HINT = "Check the order of the four edges: both x coordinates come first."
CORNERS_HINT = "A rectangle is (left, right, bottom, top), not a pair of corners."


def as_corners(edges):
    return edges and (edges[0], edges[2], edges[1], edges[3])


def has_point_on_edge(rectangle, points):
    return (holds(rectangle, points) != holds(rectangle, points, margin=-1e-12)).any()


def labelled_dots(points, labels):
    return dots("labelled 1 in the sample", points[labels == 1]), dots("labelled 0 in the sample", points[labels == 0])


@question(
    points=8,
    weight=5,
    inputs=scenes().map(lambda case: without("rectangle", case)),
    pinned=[without("rectangle", case) for case in CORNER_CASES],
)
def tightest_rectangle(points, labels):
    positives = points[labels == 1]
    if len(positives) == 0:
        return None
    (left, bottom), (right, top) = positives.min(axis=0), positives.max(axis=0)
    return left, right, bottom, top


tightest_rectangle.corner(
    "Gives the empty rectangle when no point is labelled 1.",
    when=lambda labels: not labels.any(),
    weight=2,
    hint="With no point labelled 1, there is nothing to take a minimum of. Test for that first, and return `None`.",
)
tightest_rectangle.corner(
    "Gives a rectangle as thin as a line or a point when that is the tightest.",
    when=lambda points, labels: labels.any() and not np.ptp(points[labels == 1], axis=0).all(),
    weight=2,
    # Some of these cases lie at the ends of the range, so a search that starts too near 0 fails only here.
    hint="Two things can go wrong here. One point labelled 1 is enough, since opposite edges may coincide. "
    "And coordinates reach ±1000, so start a search for the least or greatest from infinity, not from 999.",
)


@tightest_rectangle.check
def fits_the_sample(student, points, labels):
    """The rectangle holds every positive point, and makes no false positive."""
    rectangle = student(points, labels)
    # The margins forgive as much as the comparison does.
    assert holds(rectangle, points, margin=2e-6)[labels == 1].all(), "A point labelled 1 is outside your rectangle."
    assert not holds(rectangle, points, margin=-2e-6)[labels == 0].any(), "A point labelled 0 is in your rectangle."


@tightest_rectangle.mistake("Only the points labelled 1 decide where the edges go.")
def ignores_labels(points, labels):
    return tightest_rectangle(points, np.full_like(labels, labels.any()))


@tightest_rectangle.mistake(ORDER_HINT, credit=WRONG_ORDER)
def corner_order(points, labels):
    return as_corners(tightest_rectangle(points, labels))


@tightest_rectangle.mistake("Coordinates can be negative. What does your running maximum start from?", credit=0.6)
def maximum_starts_at_zero(points, labels):
    edges = tightest_rectangle(points, labels)
    return edges and (edges[0], max(edges[1], 0.0), edges[2], max(edges[3], 0.0))


@tightest_rectangle.mistake(
    "A rectangle of size zero still holds a point. Which value stands for the empty one?", credit=0.8
)
def zeros_for_empty(points, labels):
    return tightest_rectangle(points, labels) or (0.0, 0.0, 0.0, 0.0)


@tightest_rectangle.picture
def draw_both_rectangles(student, points, labels):
    yours = box("your rectangle", student(points, labels))
    correct = box("correct rectangle", tightest_rectangle(points, labels))
    return Picture((*labelled_dots(points, labels), yours, correct), x_label="x", y_label="y")


@question(
    points=5,
    weight=5,
    inputs=scenes().map(lambda case: without("labels", case)),
    pinned=[without("labels", case) for case in CORNER_CASES],
)
def rectangle_predict(rectangle, points):
    if rectangle is None:
        return np.zeros(len(points), dtype=int)
    left, right, bottom, top = rectangle
    x, y = points.T
    return ((left <= x) & (x <= right) & (bottom <= y) & (y <= top)).astype(int)


rectangle_predict.corner(
    "Handles the empty rectangle, and an empty array of points.",
    when=lambda rectangle, points: rectangle is None or len(points) == 0,
    weight=2,
    hint="Return one label for each point, even if there is none. If `rectangle` is `None`, every label is 0.",
)
rectangle_predict.corner(EDGE_TITLE, when=has_point_on_edge, weight=2, hint=EDGE_HINT)


@rectangle_predict.check(inputs={"rectangle": unit_rectangles})
def is_closed(student, rectangle):
    """The four corners are inside, and a point beyond any one edge is outside."""
    left, right, bottom, top = rectangle
    corners = [(left, bottom), (left, top), (right, bottom), (right, top)]
    beyond = [(left - 1, top), (right + 1, top), (left, bottom - 1), (left, top + 1)]
    expect(student(rectangle, np.array(corners + beyond)), [1, 1, 1, 1, 0, 0, 0, 0])


@rectangle_predict.mistake(EDGE_HINT, credit=0.7)
def open_edges(rectangle, points):
    return holds(rectangle, points, margin=-1e-12).astype(int)


@rectangle_predict.mistake("A point is inside only when both of its coordinates are in range.", credit=0.3)
def either_coordinate(rectangle, points):
    if rectangle is None:
        return [0] * len(points)
    left, right, bottom, top = rectangle
    return [int(left <= x <= right or bottom <= y <= top) for x, y in points]


@rectangle_predict.mistake(CORNERS_HINT, credit=WRONG_ORDER)
def reads_corners(rectangle, points):
    return rectangle_predict(as_corners(rectangle), points)


@rectangle_predict.picture
def draw_predictions(student, rectangle, points):
    yours, correct = np.reshape(student(rectangle, points), len(points)), rectangle_predict(rectangle, points)
    layers = (
        dots("you labelled correctly", points[yours == correct]),
        dots("you labelled 0, should be 1", points[(yours == 0) & (correct == 1)]),
        dots("you labelled 1, should be 0", points[(yours == 1) & (correct == 0)]),
        box("given rectangle", rectangle),
    )
    is_telling = layers[1].points or layers[2].points
    return Picture(layers, x_label="x", y_label="y") if is_telling else None


@question(
    points=4,
    weight=6,
    inputs=guesses(),
    pinned=[
        *CORNER_CASES,
        scene(None, [(1, 1), (3, 3)], [1, 0]),
        scene(SQUARE, [(1, 1), (3, 3)], [0, 1]),  # as many predicted as there are positives
        scene(SQUARE, [(1, 1), (3, 3)], [0, 0]),
        scene(SQUARE, [(3, 3), (1, 1)], [0, 0]),
        scene(SQUARE, [(1, 1), (3, 3)], [1, 1]),
        scene((0.0, 128.0, 0.0, 1.0), [(k, 0) for k in range(130)], [1] * 130),  # one error, last of many
    ],
)
def is_consistent(rectangle, points, labels):
    return bool(np.array_equal(rectangle_predict(rectangle, points), labels))


is_consistent.corner(
    "Handles the empty rectangle and the empty sample.",
    when=lambda rectangle, points: rectangle is None or len(points) == 0,
    hint="`None` labels every point 0, which may be right or wrong. An empty sample has no label to get wrong.",
)
is_consistent.corner(EDGE_TITLE, when=has_point_on_edge, weight=2, hint=EDGE_HINT)


@is_consistent.check(inputs=scenes().map(lambda case: without("rectangle", case)))
def accepts_the_tightest(student, points, labels):
    """The tightest rectangle is always consistent; the empty one is only when no point is positive."""
    expect(student(tightest_rectangle(points, labels), points, labels), True)
    expect(student(None, points, labels), not labels.any())


@is_consistent.mistake("The points labelled 0 count too: none of them may be inside.", credit=0.3)
def ignores_negatives(rectangle, points, labels):
    return bool(holds(rectangle, points)[labels == 1].all())


@is_consistent.mistake("The points labelled 1 count too: none of them may be outside.", credit=0.3)
def ignores_positives(rectangle, points, labels):
    return not holds(rectangle, points)[labels == 0].any()


@is_consistent.mistake(CORNERS_HINT, credit=WRONG_ORDER)
def judges_by_corners(rectangle, points, labels):
    return is_consistent(as_corners(rectangle), points, labels)


@is_consistent.mistake("One right label is not enough: every point must get its own.", credit=0.3)
def any_point(rectangle, points, labels):
    return bool((holds(rectangle, points) == labels).any())


@is_consistent.picture
def draw_sample(student, rectangle, points, labels):
    return Picture((*labelled_dots(points, labels), box("given rectangle", rectangle)), x_label="x", y_label="y")


def area(rectangle):
    if rectangle is None:
        return 0.0
    left, right, bottom, top = rectangle
    return (right - left) * (top - bottom)


def overlaps(one, other):
    """How far two rectangles overlap along x and along y; negative where there is a gap."""
    return min(one[1], other[1]) - max(one[0], other[0]), min(one[3], other[3]) - max(one[2], other[2])


MIDDLE = (0.4, 0.6, 0.3, 0.7)


@question(
    points=6,
    weight=5,
    inputs=rectangle_pairs,
    pinned=[
        {"target": MIDDLE, "hypothesis": MIDDLE},
        {"target": MIDDLE, "hypothesis": (0.45, 0.5, 0.4, 0.6)},  # inside
        {"target": MIDDLE, "hypothesis": (0.0, 1.0, 0.0, 1.0)},  # around
        {"target": MIDDLE, "hypothesis": (0.1, 0.9, 0.4, 0.5)},  # a cross: no corner of either is in the other
        {"target": MIDDLE, "hypothesis": (0.7, 1.0, 0.8, 0.9)},  # apart on both axes
        {"target": MIDDLE, "hypothesis": (0.0, 0.1, 0.2, 0.5)},
        {"target": MIDDLE, "hypothesis": (0.3, 0.5, 0.0, 0.1)},
        {"target": MIDDLE, "hypothesis": (0.6, 0.9, 0.3, 0.7)},  # sharing an edge
        {"target": MIDDLE, "hypothesis": (0.5, 0.5, 0.5, 0.5)},
        {"target": (0.5, 0.5, 0.0, 1.0), "hypothesis": MIDDLE},
        {"target": (0.0, 1 / 3, 0.0, 1 / 7), "hypothesis": (0.0, 1 / 7, 0.0, 1 / 3)},  # lost by rounding
    ],
)
def rectangle_risk(target, hypothesis):
    if hypothesis is None:
        return area(target), 0.0
    width, height = overlaps(target, hypothesis)
    shared = max(width, 0.0) * max(height, 0.0)
    return area(target) - shared, area(hypothesis) - shared


rectangle_risk.corner(
    "Handles the empty hypothesis.",
    {"target": MIDDLE, "hypothesis": None},
    weight=2,
    hint="`None` holds no point: it misses all of the target, and makes no false positive.",
)
rectangle_risk.corner(
    "Tells rectangles that are apart from those that only just overlap.",
    {"target": MIDDLE, "hypothesis": (0.59, 0.9, 0.1, 0.31)},  # so that ignoring every overlap earns nothing here
    when=lambda target, hypothesis: hypothesis is not None and min(overlaps(target, hypothesis)) < 0,
    weight=2,
    hint="Rectangles with a gap between them, along either axis or both, share no area.",
)


@rectangle_risk.check
def areas_balance(student, target, hypothesis):
    """The two errors differ by as much as the two areas do, and the target itself makes neither error."""
    false_negative, false_positive = student(target, hypothesis)
    expect(false_negative - false_positive, area(target) - area(hypothesis), abs=3e-6)
    expect(student(target, target), (0.0, 0.0))


@rectangle_risk.mistake(
    "A false negative is a point of the target that the hypothesis leaves out. Check the order.", credit=WRONG_ORDER
)
def errors_swapped(target, hypothesis):
    return rectangle_risk(target, hypothesis)[::-1]


@rectangle_risk.mistake("The hypothesis need not lie inside the target. Work out the area that the two share.")
def assumes_nested(target, hypothesis):
    return area(target) - area(hypothesis), 0.0


@rectangle_risk.mistake(
    "Try rectangles that are apart on both axes: two negative lengths multiply to a positive area.", credit=0.8
)
def clips_the_product(target, hypothesis):
    shared = max(math.prod(overlaps(target, hypothesis)), 0.0) if hypothesis else 0.0
    return area(target) - shared, area(hypothesis) - shared


@rectangle_risk.mistake("Rectangles that do not meet share no area. Can your overlap have a negative side?", credit=0.8)
def negative_overlap(target, hypothesis):
    shared = math.prod(overlaps(target, hypothesis)) if hypothesis else 0.0
    return area(target) - shared, area(hypothesis) - shared


@rectangle_risk.picture
def draw_overlap(student, target, hypothesis):
    return Picture((box("given target", target), box("given hypothesis", hypothesis)), x_label="x", y_label="y")


def inset(target, across, up):
    left, right, bottom, top = target
    return left + across, right - across, bottom + up, top - up


def sides(target):
    left, right, bottom, top = target
    return right - left, top - bottom


@question(
    points=5,
    weight=4,
    inputs=roomy_targets(),
    pinned=[
        {"target": (0.0, 1.0, 0.0, 1.0), "epsilon": 0.99},
        {"target": (0.9, 0.95, 0.1, 0.8), "epsilon": 0.03},  # thin, and away from the middle
        {"target": (0.1, 0.8, 0.02, 0.05), "epsilon": 0.02},
    ],
)
def edge_strips(target, epsilon):
    width, height = sides(target)
    return inset(target, epsilon / 4 / height, epsilon / 4 / width)


@edge_strips.check
def quarter_each(student, target, epsilon):
    """Each of the four strips has area ε/4."""
    left, right, bottom, top = target
    s_left, s_right, s_bottom, s_top = student(target, epsilon)
    strips = [
        (left, s_left, bottom, top),
        (s_right, right, bottom, top),
        (left, right, bottom, s_bottom),
        (left, right, s_top, top),
    ]
    expect([area(strip) for strip in strips], [epsilon / 4] * 4, abs=2e-6)


@edge_strips.mistake("ε/4 is the area of a strip, not its thickness.", credit=0.2)
def area_as_thickness(target, epsilon):
    return inset(target, epsilon / 4, epsilon / 4)


@edge_strips.mistake(
    "The left strip runs from the bottom of the target to the top. Which side gives its length?", credit=0.6
)
def wrong_side(target, epsilon):
    width, height = sides(target)
    return inset(target, epsilon / 4 / width, epsilon / 4 / height)


@edge_strips.mistake(ORDER_HINT, credit=WRONG_ORDER)
def strips_in_corner_order(target, epsilon):
    return as_corners(edge_strips(target, epsilon))


@edge_strips.mistake("The four strips share ε between them.", credit=0.5)
def whole_epsilon(target, epsilon):
    return edge_strips(target, 4 * epsilon)


@edge_strips.picture
def draw_inner_edges(student, target, epsilon):
    yours = box("your inner edges", student(target, epsilon))
    correct = box("correct inner edges", edge_strips(target, epsilon))
    return Picture((yours, correct, box("given target", target)), x_label="x", y_label="y")


@question(points=3, inputs=before_decay(lambda epsilon: epsilon / 4))
def rectangle_failure_bound(m, epsilon):
    return 4 * math.exp(-m * epsilon / 4)


reaches_the_ends(rectangle_failure_bound, {"m": 1, "epsilon": 0.01}, {"m": MAX_M, "epsilon": 0.99})


@rectangle_failure_bound.check(inputs=before_decay(lambda epsilon: epsilon))
def doubling_squares(student, m, epsilon):
    """Twice the sample squares the bound on missing one strip, which is a quarter of the whole bound."""
    expect(student(2 * m, epsilon) / 4, (student(m, epsilon) / 4) ** 2, rel=1e-5, abs=1e-8)


@rectangle_failure_bound.mistake(
    "4(1 − ε/4)^m is a valid bound, but not what was asked: use the exponential form.", credit=POWER_FORM
)
def power_form(m, epsilon):
    return 4 * (1 - epsilon / 4) ** m


@rectangle_failure_bound.mistake("The bound must fall as m grows. Have you lost a minus sign?", credit=WRONG_STEP)
def growing_bound(m, epsilon):
    return 4 * math.exp(m * epsilon / 4)


@rectangle_failure_bound.mistake("Any of the four strips may be the one that the sample misses.", credit=WRONG_FACTOR)
def one_strip(m, epsilon):
    return math.exp(-m * epsilon / 4)


@rectangle_failure_bound.mistake("Each strip has area ε/4, and that is what goes into the exponent.", credit=WRONG_STEP)
def exponent_without_quarter(m, epsilon):
    return rectangle_failure_bound(m, 4 * epsilon)


@rectangle_failure_bound.mistake("Return the bound as it is, even when it is above 1.", credit=0.8)
def clipped(m, epsilon):
    return min(rectangle_failure_bound(m, epsilon), 1.0)


@rectangle_failure_bound.picture
def draw_failure_bound(student, m, epsilon):
    return curves(student, rectangle_failure_bound, "m", "bound", m=m, epsilon=epsilon)


WHOLE_DELTA_HINT = "The bound has a factor 4 in front, for the four strips. Divide δ by it before you take logarithms."
SIGN_HINT = "ln(δ/4) is below 0, and so is the exponent. Have you lost a minus sign?"


def threshold(epsilon, delta):
    return 4 / epsilon * math.log(4 / delta)


@question(
    points=3,
    inputs=safe_to_round(threshold, epsilon=epsilons, delta=deltas),
    pinned=[{"epsilon": 0.01, "delta": 1e-6}, {"epsilon": 0.99, "delta": 0.99}],
)
def rectangle_sample_size(epsilon, delta):
    return math.ceil(threshold(epsilon, delta))


rounds_up(
    rectangle_sample_size,
    {"epsilon": 0.5, "delta": 0.09407063},  # 30.00003
    when=lambda epsilon, delta: is_just_above_whole(threshold(epsilon, delta)),
)


@rectangle_sample_size.check
def just_enough(student, epsilon, delta):
    """Your sample size meets the bound, and one point fewer breaks it."""
    m = student(epsilon, delta)
    assert m == int(m), "A sample size is a whole number."
    assert rectangle_failure_bound(m, epsilon) <= delta, "With this many points the bound is still above δ."
    assert rectangle_failure_bound(m - 1, epsilon) > delta, "Fewer points would do."


rounding_slips(rectangle_sample_size, threshold)
logarithm_slips(rectangle_sample_size, lambda log, epsilon, delta: math.ceil(4 / epsilon * log(4 / delta)))


@rectangle_sample_size.mistake(
    "Solving 4(1 − ε/4)^m ≤ δ is valid, but not what was asked: use the exponential form.", credit=POWER_FORM
)
def solves_power_form(epsilon, delta):
    return math.ceil(math.log(delta / 4) / math.log(1 - epsilon / 4))


@rectangle_sample_size.mistake(WHOLE_DELTA_HINT, credit=WRONG_FACTOR)
def drops_the_factor(epsilon, delta):
    return rectangle_sample_size(epsilon, 4 * delta)


@rectangle_sample_size.mistake(
    "The exponent is −mε/4. Its 4 must move to the other side along with ε.", credit=WRONG_STEP
)
def drops_the_quarter(epsilon, delta):
    return rectangle_sample_size(4 * epsilon, delta)


@rectangle_sample_size.mistake("To get m alone, divide by ε/4. Check which way up your fraction is.", credit=0.4)
def multiplies_by_the_rate(epsilon, delta):
    return math.ceil(epsilon / 4 * math.log(4 / delta))


@rectangle_sample_size.mistake(SIGN_HINT, credit=WRONG_STEP)
def negative_size(epsilon, delta):
    return math.ceil(-threshold(epsilon, delta))


@rectangle_sample_size.picture
def draw_sample_size(student, epsilon, delta):
    return curves(student, rectangle_sample_size, "epsilon", "sample size", epsilon=epsilon, delta=delta)


@question(
    points=3,
    weight=5,
    inputs={"m": sample_sizes(), "delta": deltas},
    pinned=[{"m": 1, "delta": 1e-6}, {"m": MAX_M, "delta": 0.99}],
)
def rectangle_error_bound(m, delta):
    return 4 / m * math.log(4 / delta)


@rectangle_error_bound.check
def inverts_the_bound(student, m, delta):
    """At your ε, the failure bound equals δ."""
    bound = rectangle_failure_bound(m, student(m, delta))
    assert close(bound, delta, rel=1e-3), f"At your ε the failure bound is {bound:.6g}."


logarithm_slips(rectangle_error_bound, lambda log, m, delta: 4 / m * log(4 / delta))


@rectangle_error_bound.mistake(WHOLE_DELTA_HINT, credit=WRONG_FACTOR)
def whole_delta(m, delta):
    return 4 / m * math.log(1 / delta)


@rectangle_error_bound.mistake("Return ε as it is, even when a small sample makes it more than 1.", credit=0.8)
def clipped_error(m, delta):
    return min(rectangle_error_bound(m, delta), 1.0)


@rectangle_error_bound.mistake(
    "The exponent is −mε/4. Its 4 must move to the other side along with m.", credit=WRONG_STEP
)
def error_drops_the_quarter(m, delta):
    return rectangle_error_bound(4 * m, delta)


@rectangle_error_bound.mistake("More points must make ε smaller. Check which way up your fraction is.", credit=0.4)
def grows_with_m(m, delta):
    return m / 4 * math.log(4 / delta)


@rectangle_error_bound.mistake(SIGN_HINT, credit=WRONG_STEP)
def negative_error(m, delta):
    return -rectangle_error_bound(m, delta)


@rectangle_error_bound.picture
def draw_error_bound(student, m, delta):
    return curves(student, rectangle_error_bound, "m", "ε", m=m, delta=delta)


samples_needed = number(
    176,
    points=3,
    mistakes={
        175: ("rounded_down", "Put your answer back into the bound. Is the result really at most δ?", ROUNDING),
        175.28: ("not_rounded", "A sample has a whole number of points.", ROUNDING),
        174: (
            "power_form",
            "That comes from 4(1 − ε/4)^m, which is valid but not what was asked: use the exponential.",
            POWER_FORM,
        ),
        120: ("whole_delta", "The four strips share δ, so each gets a quarter of it.", WRONG_FACTOR),
        77: ("base_ten", "ln is the natural logarithm, not the one to base 10.", WRONG_BASE),
        253: ("base_two", "ln is the natural logarithm, not the one to base 2.", WRONG_BASE),
        44: ("drops_the_quarter", "The exponent is −mε/4. Its 4 must move to the other side along with ε.", WRONG_STEP),
    },
)
