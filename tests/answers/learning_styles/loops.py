"""Plain loops, which draw one random number at a time."""

import math


def consistent_failure_bound(m, epsilon, h_size):
    return math.exp(math.log(h_size) - m * epsilon)


def consistent_sample_size(epsilon, h_size, delta):
    m = 1
    while math.log(h_size) - m * epsilon > math.log(delta):
        m += 1
    return m


def consistent_error_bound(m, h_size, delta):
    return (math.log(h_size) + math.log(1 / delta)) / m


doubles_the_sample = "C"


def conjunction_count(n):
    return sum(math.comb(n, size) * 2**size for size in range(n + 1))


conjunction_samples_needed = 149


class ConjunctionLearner:
    def __init__(self, n):
        self.kept = [i for i in range(-n, n + 1) if i != 0]

    def meets(self, row, literal):
        return row[abs(literal) - 1] == (1 if literal > 0 else 0)

    def fit(self, examples, labels):
        for i in range(len(examples)):
            if labels[i] == 1:
                self.kept = [literal for literal in self.kept if self.meets(examples[i], literal)]

    def literals(self):
        return self.kept

    def predict(self, examples):
        return [int(all(self.meets(row, literal) for literal in self.kept)) for row in examples]


def conjunction_risk(n, target, hypothesis):
    differ = 0
    for number in range(2**n):
        true = {i if number >> (i - 1) & 1 else -i for i in range(1, n + 1)}
        if (target <= true) != (hypothesis <= true):
            differ += 1
    return differ / 2**n


def tightest_box(points, labels):
    positives = [points[i] for i in range(len(points)) if labels[i] == 1]
    if not positives:
        return None
    axes = range(len(positives[0]))
    return [min(point[i] for point in positives) for i in axes], [max(point[i] for point in positives) for i in axes]


def box_predict(box, points):
    if box is None:
        return [0] * len(points)
    return [int(all(box[0][i] <= x <= box[1][i] for i, x in enumerate(point))) for point in points]


def box_sample_size(epsilon, delta, n):
    m = 1
    while 2 * n * math.exp(-m * epsilon / (2 * n)) > delta:
        m += 1
    return m


def rectangle_failure_rate(target, m, epsilon, trials, rng):
    left, right, bottom, top = target
    failures = 0
    for _ in range(trials):
        xs, ys = [], []
        for _ in range(m):
            x, y = rng.random(), rng.random()
            if left <= x <= right and bottom <= y <= top:
                xs.append(x)
                ys.append(y)
        risk = (right - left) * (top - bottom)
        if xs:
            risk -= (max(xs) - min(xs)) * (max(ys) - min(ys))
        if risk > epsilon:
            failures += 1
    return failures / trials


rate_against_bound = "D"


def best_coin_gap(m, coins, trials, rng):
    total = 0
    for _ in range(trials):
        best = 0
        for _ in range(coins):
            best = max(best, sum(rng.random() < 0.5 for _ in range(m)))
        total += best / m - 0.5
    return total / trials
