def rectangle_failure_rate(target, m, epsilon, trials, rng):
    left, right, bottom, top = target
    failures = 0
    for _ in range(trials):
        xs, ys = [], []
        for _ in range(m):
            x, y = rng.random(), rng.random()
            if left <= x <= right and bottom <= y <= top:
                xs.append(x)
                ys.append(y)
        risk = (right - left) * (top - bottom)
        if xs:
            risk -= (max(xs) - min(xs)) * (max(ys) - min(ys))
        if risk > epsilon:
            failures += 1
    return failures / trials


rate_against_bound = "D"


def best_coin_gap(m, coins, trials, rng):
    total = 0
    for _ in range(trials):
        best = 0
        for _ in range(coins):
            best = max(best, sum(rng.random() < 0.5 for _ in range(m)))
        total += best / m - 0.5
    return total / trials
