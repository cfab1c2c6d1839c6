import math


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
