import math


def consistent_failure_bound(m, epsilon, h_size):
    return h_size * math.exp(-m * epsilon)


def consistent_sample_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) - math.log(delta)) / epsilon)


def consistent_error_bound(m, h_size, delta):
    return math.log(h_size * (1 - delta)) / m


doubles_the_sample = "c"

why_choosing_misleads = "The coins are not flipped often enough. With more flips the best one would be near 1/2 too."
