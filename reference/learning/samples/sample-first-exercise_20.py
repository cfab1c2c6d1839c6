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
