import math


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
