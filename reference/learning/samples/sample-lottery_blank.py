import math


def consistent_failure_bound(m, epsilon, h_size):
    exponent = -h_size * m * epsilon
    return math.e**exponent


def consistent_sample_size(epsilon, h_size, delta):
    return math.ceil((math.log(h_size) - math.log(delta)) / epsilon)


def consistent_error_bound(m, h_size, delta):
    top = math.log((1 - delta) * h_size)
    return top / m


doubles_the_sample = "c"

why_choosing_misleads = """It is like a lottery:

- each ticket is unlikely to win, as each coin is unlikely to stray;
- with many tickets, some ticket is likely to win.

We look only at the winner, so we should not be surprised."""
