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
