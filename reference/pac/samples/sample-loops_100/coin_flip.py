import math


def coin_interval(flips, delta):
    heads = 0
    for flip in flips:
        if flip == 1:
            heads += 1
    radius = math.sqrt(math.log(2 / delta) / (2 * len(flips)))
    return [max(heads / len(flips) - radius, 0), min(heads / len(flips) + radius, 1)]


printed_radius = 0.04799
corrected_radius = 0.0679
printed_delta = 0.20


def exact_miss_probability(m, p, radius):
    chances = [1.0]
    for _ in range(m):
        chances = [a * (1 - p) + b * p for a, b in zip([*chances, 0], [0, *chances], strict=True)]
    total = 0
    for heads in range(m + 1):
        if heads < m * (p - radius) or heads > m * (p + radius):
            total += chances[heads]
    return total


def any_coin_miss_probability(m, radius, coins):
    miss = 0
    for heads in range(m + 1):
        if abs(heads - m / 2) > m * radius:
            miss += math.factorial(m) / math.factorial(heads) / math.factorial(m - heads) * 0.5**m
    so_far = 0
    for _ in range(coins):
        so_far += (1 - so_far) * miss
    return so_far
