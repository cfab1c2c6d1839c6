import math

import numpy as np


def tightest_rectangle(points, labels):
    raise NotImplementedError


def rectangle_predict(rectangle, points):
    raise NotImplementedError


def is_consistent(rectangle, points, labels):
    raise NotImplementedError


def rectangle_risk(target, hypothesis):
    raise NotImplementedError


def edge_strips(target, epsilon):
    raise NotImplementedError


def rectangle_failure_bound(m, epsilon):
    raise NotImplementedError


def rectangle_sample_size(epsilon, delta):
    raise NotImplementedError


def rectangle_error_bound(m, delta):
    raise NotImplementedError


samples_needed = None


def hoeffding_tail(m, epsilon, two_sided):
    raise NotImplementedError


def single_hypothesis_radius(m, delta):
    raise NotImplementedError


def single_hypothesis_interval(empirical_risk, m, delta):
    raise NotImplementedError


def single_hypothesis_sample_size(epsilon, delta):
    raise NotImplementedError


def finite_class_failure_bound(m, epsilon, h_size):
    raise NotImplementedError


def finite_class_bound(empirical_risk, m, h_size, delta):
    raise NotImplementedError


def finite_class_sample_size(epsilon, h_size, delta):
    raise NotImplementedError


def erm(predictions, labels):
    raise NotImplementedError


def coin_interval(flips, delta):
    raise NotImplementedError


printed_radius = None
corrected_radius = None
printed_delta = None


def exact_miss_probability(m, p, radius):
    raise NotImplementedError


def any_coin_miss_probability(m, radius, coins):
    raise NotImplementedError
