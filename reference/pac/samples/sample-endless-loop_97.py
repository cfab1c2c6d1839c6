import math


def tightest_rectangle(points, labels):
    positives = [point for point, label in zip(points.tolist(), labels.tolist(), strict=True) if label == 1]
    if not positives:
        return None
    xs, ys = zip(*positives, strict=True)
    return min(xs), max(xs), min(ys), max(ys)


def rectangle_predict(rectangle, points):
    if rectangle is None:
        return [0] * len(points)
    left, right, bottom, top = rectangle
    return [int(left <= x <= right and bottom <= y <= top) for x, y in points.tolist()]


def is_consistent(rectangle, points, labels):
    if rectangle is None:
        return 1 not in labels.tolist()
    left, right, bottom, top = rectangle
    guesses = [left <= x <= right and bottom <= y <= top for x, y in points.tolist()]
    return guesses == labels.tolist()


def rectangle_risk(target, hypothesis):
    l1, r1, b1, t1 = target
    l2, r2, b2, t2 = hypothesis or (0, 0, 0, 0)
    shared = max(0, min(r1, r2) - max(l1, l2)) * max(0, min(t1, t2) - max(b1, b2))
    return (r1 - l1) * (t1 - b1) - shared, (r2 - l2) * (t2 - b2) - shared


def edge_strips(target, epsilon):
    left, right, bottom, top = target
    dx, dy = epsilon / (4 * (top - bottom)), epsilon / (4 * (right - left))
    return left + dx, right - dx, bottom + dy, top - dy


def rectangle_failure_bound(m, epsilon):
    return 4 * math.exp(-m * epsilon / 4)


def rectangle_sample_size(epsilon, delta):
    m = 1
    while 4 * math.exp(-m * epsilon / 4) > delta:
        m + 1
    return m


def rectangle_error_bound(m, delta):
    return 4 / m * math.log(4 / delta)


samples_needed = 176


def hoeffding_tail(m, epsilon, two_sided):
    return (2 if two_sided else 1) * math.exp(-2 * m * epsilon**2)


def single_hypothesis_radius(m, delta):
    return math.sqrt(math.log(2 / delta) / (2 * m))


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = math.sqrt(math.log(2 / delta) / (2 * m))
    return max(0, empirical_risk - radius), min(1, empirical_risk + radius)


def single_hypothesis_sample_size(epsilon, delta):
    return math.ceil(math.log(2 / delta) / (2 * epsilon**2))


def finite_class_failure_bound(m, epsilon, h_size):
    return 2 * h_size * math.exp(-2 * m * epsilon**2)


def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt((math.log(h_size) + math.log(2 / delta)) / (2 * m))


def finite_class_sample_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) + math.log(2 / delta)) / (2 * epsilon**2))


def erm(predictions, labels):
    errors = [sum(a != b for a, b in zip(row, labels.tolist(), strict=True)) for row in predictions.tolist()]
    return errors.index(min(errors))


def coin_interval(flips, delta):
    m = len(flips)
    share, radius = sum(flips.tolist()) / m, math.sqrt(math.log(2 / delta) / (2 * m))
    return max(0, share - radius), min(1, share + radius)


printed_radius = 0.048
corrected_radius = 0.068
printed_delta = 0.2


def exact_miss_probability(m, p, radius):
    return sum(math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1) if abs(k / m - p) > radius)


def any_coin_miss_probability(m, radius, coins):
    miss = sum(math.comb(m, k) for k in range(m + 1) if abs(k / m - 0.5) > radius) / 2**m
    return 1 - (1 - miss) ** coins
