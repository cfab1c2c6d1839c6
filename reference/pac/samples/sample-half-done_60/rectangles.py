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
