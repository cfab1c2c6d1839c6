import math


def least(is_enough):
    """The least m that is enough: double until one is, then bisect."""
    high = 1
    while not is_enough(high):
        high *= 2
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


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
    return rectangle_predict(rectangle, points) == list(labels)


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
    return least(lambda m: rectangle_error_bound(m, delta) <= epsilon)


def rectangle_error_bound(m, delta):
    return 4 / m * math.log(4 / delta)


samples_needed = rectangle_sample_size(0.1, 0.05)


def hoeffding_tail(m, epsilon, two_sided):
    return (2 if two_sided else 1) * math.exp(-2 * m * epsilon**2)


def single_hypothesis_radius(m, delta):
    return math.sqrt(math.log(1 / delta) / (2 * m))


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = single_hypothesis_radius(m, delta)
    return max(0, empirical_risk - radius), min(1, empirical_risk + radius)


def single_hypothesis_sample_size(epsilon, delta):
    return least(lambda m: single_hypothesis_radius(m, delta) <= epsilon)


def finite_class_failure_bound(m, epsilon, h_size):
    return h_size * hoeffding_tail(m, epsilon, two_sided=True)


def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + math.sqrt((math.log(h_size) + math.log(2 / delta)) / (2 * m))


def finite_class_sample_size(epsilon, h_size, delta):
    return least(lambda m: finite_class_bound(0, m, h_size, delta) <= epsilon)


def erm(predictions, labels):
    errors = [sum(a != b for a, b in zip(row, labels.tolist(), strict=True)) for row in predictions.tolist()]
    return errors.index(min(errors))


def coin_interval(flips, delta):
    return single_hypothesis_interval(sum(flips) / len(flips), len(flips), delta)


printed_radius = 0.048
corrected_radius = round(single_hypothesis_radius(500, 0.02), 3)
printed_delta = 0.2


def exact_miss_probability(m, p, radius):
    return sum(math.comb(m, k) * p**k * (1 - p) ** (m - k) for k in range(m + 1) if abs(k / m - p) > radius)


def any_coin_miss_probability(m, radius, coins):
    return 1 - (1 - exact_miss_probability(m, 0.5, radius)) ** coins
