"""Plain loops, with every sample size found by counting upwards."""

import math


def tightest_rectangle(points, labels):
    left = bottom = math.inf
    right = top = -math.inf
    for i in range(len(points)):
        if labels[i] == 1:
            left = min(left, points[i][0])
            right = max(right, points[i][0])
            bottom = min(bottom, points[i][1])
            top = max(top, points[i][1])
    if left > right:
        return None
    return [left, right, bottom, top]


def rectangle_predict(rectangle, points):
    labels = []
    for x, y in points:
        if rectangle is None or x < rectangle[0] or x > rectangle[1] or y < rectangle[2] or y > rectangle[3]:
            labels.append(0)
        else:
            labels.append(1)
    return labels


def is_consistent(rectangle, points, labels):
    for i in range(len(points)):
        x, y = points[i]
        inside = rectangle is not None and rectangle[0] <= x <= rectangle[1] and rectangle[2] <= y <= rectangle[3]
        if inside != labels[i]:
            return False
    return True


def rectangle_risk(target, hypothesis):
    rectangles = [target] if hypothesis is None else [target, hypothesis]
    xs = sorted(x for rectangle in rectangles for x in rectangle[:2])
    ys = sorted(y for rectangle in rectangles for y in rectangle[2:])
    missed = extra = 0
    for i in range(len(xs) - 1):
        for j in range(len(ys) - 1):
            x, y = (xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2
            within = [r[0] <= x <= r[1] and r[2] <= y <= r[3] for r in rectangles]
            if sum(within) == 1 and within[0]:
                missed += (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j])
            elif sum(within) == 1:
                extra += (xs[i + 1] - xs[i]) * (ys[j + 1] - ys[j])
    return [missed, extra]


def edge_strips(target, epsilon):
    edges = []
    for side in range(4):
        length = target[3] - target[2] if side < 2 else target[1] - target[0]
        thin, thick = 0.0, 1.0
        for _ in range(50):
            middle = (thin + thick) / 2
            if middle * length >= epsilon / 4:
                thick = middle
            else:
                thin = middle
        edges.append(target[side] + (-1) ** side * thick)
    return edges


def rectangle_failure_bound(m, epsilon):
    total = 0
    for _ in range(4):
        total += math.e ** (-m * epsilon / 4)
    return total


def rectangle_sample_size(epsilon, delta):
    m = 1
    while 4 * math.exp(-m * epsilon / 4) > delta:
        m += 1
    return m


def rectangle_error_bound(m, delta):
    return -4 * math.log(delta / 4) / m


samples_needed = 176.0


def hoeffding_tail(m, epsilon, two_sided):
    tail = math.exp(-2 * epsilon**2) ** m
    if two_sided:
        tail = tail + tail
    return tail


def single_hypothesis_radius(m, delta):
    return ((math.log(2) - math.log(delta)) / (m + m)) ** 0.5


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = (math.log(2 / delta) / (2 * m)) ** 0.5
    low = empirical_risk - radius
    high = empirical_risk + radius
    if low < 0:
        low = 0
    if high > 1:
        high = 1
    return [low, high]


def single_hypothesis_sample_size(epsilon, delta):
    m = 1
    while math.sqrt(math.log(2 / delta) / (2 * m)) > epsilon:
        m += 1
    return m


def finite_class_failure_bound(m, epsilon, h_size):
    one = 2 * math.exp(-2 * m * epsilon * epsilon)
    return one * h_size


def finite_class_bound(empirical_risk, m, h_size, delta):
    logarithm = 0.0
    while h_size > 2**200:
        h_size //= 2**100
        logarithm += 100 * math.log(2)
    return empirical_risk + math.sqrt((logarithm + math.log(2 * h_size / delta)) / (2 * m))


def finite_class_sample_size(epsilon, h_size, delta):
    m = 1
    while math.sqrt((math.log(h_size) + math.log(2 / delta)) / (2 * m)) > epsilon:
        m += 1
    return m


def erm(predictions, labels):
    best, fewest = None, len(labels)
    for row in range(len(predictions)):
        errors = 0
        for column in range(len(labels)):
            if predictions[row][column] != labels[column]:
                errors += 1
        if errors <= fewest:  # the last of the best
            best, fewest = row, errors
    return best


def coin_interval(flips, delta):
    heads = 0
    for flip in flips:
        if flip == 1:
            heads += 1
    radius = math.sqrt(math.log(2 / delta) / (2 * len(flips)))
    return [max(heads / len(flips) - radius, 0), min(heads / len(flips) + radius, 1)]


printed_radius = 0.04799
corrected_radius = 0.0679
printed_delta = 0.20


def exact_miss_probability(m, p, radius):
    chances = [1.0]
    for _ in range(m):
        chances = [a * (1 - p) + b * p for a, b in zip([*chances, 0], [0, *chances], strict=True)]
    total = 0
    for heads in range(m + 1):
        if heads < m * (p - radius) or heads > m * (p + radius):
            total += chances[heads]
    return total


def any_coin_miss_probability(m, radius, coins):
    miss = 0
    for heads in range(m + 1):
        if abs(heads - m / 2) > m * radius:
            miss += math.factorial(m) / math.factorial(heads) / math.factorial(m - heads) * 0.5**m
    so_far = 0
    for _ in range(coins):
        so_far += (1 - so_far) * miss
    return so_far
