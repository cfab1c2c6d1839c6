import numpy as np


def tightest_rectangle(points, labels):
    if not labels.any():
        return None
    x, y = points[labels == 1].T
    return np.array([x.min(), x.max(), y.min(), y.max()])


def rectangle_predict(rectangle, points):
    if rectangle is None:
        return np.zeros(len(points))
    return ((points >= rectangle[::2]) & (points <= rectangle[1::2])).all(axis=1)


def is_consistent(rectangle, points, labels):
    if rectangle is None:
        return ~labels.any()
    inside = ((points >= rectangle[::2]) & (points <= rectangle[1::2])).all(axis=1)
    return (inside == labels).all()


def rectangle_risk(target, hypothesis):
    both = np.array([target, hypothesis or (0, 0, 0, 0)])
    lows, highs = both[:, ::2], both[:, 1::2]
    return (highs - lows).prod(axis=1) - np.maximum(highs.min(axis=0) - lows.max(axis=0), 0).prod()


def edge_strips(target, epsilon):
    width, height = target[1] - target[0], target[3] - target[2]
    return target + epsilon / 4 / np.array([height, -height, width, -width])


def rectangle_failure_bound(m, epsilon):
    return 4 * np.exp(-m * epsilon / 4)


def rectangle_sample_size(epsilon, delta):
    return np.ceil(4 * np.log(4 / delta) / epsilon)


def rectangle_error_bound(m, delta):
    return 4 * np.log(4 / delta) / m


samples_needed = np.ceil(40 * np.log(80))


def hoeffding_tail(m, epsilon, two_sided):
    return (1 + two_sided) * np.exp(-2 * m * epsilon * epsilon)


def single_hypothesis_radius(m, delta):
    return np.sqrt(np.log(2 / delta) / 2 / m)


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = np.sqrt(np.log(2 / delta) / 2 / m)
    return np.array([empirical_risk - radius, empirical_risk + radius]).clip(0, 1)


def single_hypothesis_sample_size(epsilon, delta):
    return np.int64(np.ceil(np.log(2 / delta) / 2 / epsilon**2))


def finite_class_failure_bound(m, epsilon, h_size):
    return np.exp(np.log(2 * h_size) - 2 * m * epsilon**2)


def finite_class_bound(empirical_risk, m, h_size, delta):
    return empirical_risk + np.sqrt((np.log(2 * h_size) - np.log(delta)) / 2 / m)


def finite_class_sample_size(epsilon, h_size, delta):
    return np.ceil((np.log(2 * h_size) - np.log(delta)) / 2 / epsilon**2)


def erm(predictions, labels):
    return (predictions != labels).sum(axis=1).argmin()


def coin_interval(flips, delta):
    radius = np.sqrt(np.log(2 / delta) / 2 / flips.size)
    return (flips.mean() + np.array([-radius, radius])).clip(0, 1)


printed_radius = np.sqrt(np.log(10) / 1000)
corrected_radius = np.sqrt(np.log(100) / 1000)
printed_delta = np.float64(2) / 10


def exact_miss_probability(m, p, radius):
    k = np.arange(m + 1)
    ways = np.cumprod(np.append(1, k[:0:-1] / k[1:]))
    return (ways * p**k * (1 - p) ** (m - k))[np.abs(k / m - p) > radius].sum()


def any_coin_miss_probability(m, radius, coins):
    k = np.arange(m + 1)
    ways = np.cumprod(np.append(1, k[:0:-1] / k[1:]))
    return 1 - (ways[np.abs(k / m - 0.5) <= radius].sum() / 2.0**m) ** coins
