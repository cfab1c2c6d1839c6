import math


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
