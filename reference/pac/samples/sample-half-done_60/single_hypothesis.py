import numpy as np


def hoeffding_tail(m, epsilon, two_sided):
    return (1 + two_sided) * np.exp(-2 * m * epsilon * epsilon)


def single_hypothesis_radius(m, delta):
    return np.sqrt(np.log(2 / delta) / 2 / m)


def single_hypothesis_interval(empirical_risk, m, delta):
    radius = np.sqrt(np.log(2 / delta) / 2 / m)
    return np.array([empirical_risk - radius, empirical_risk + radius]).clip(0, 1)


def single_hypothesis_sample_size(epsilon, delta):
    return np.int64(np.ceil(np.log(2 / delta) / 2 / epsilon**2))
