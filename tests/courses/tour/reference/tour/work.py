import matplotlib.pyplot as plt
from hypothesis import strategies as st

from grader import question


@question(points=1, inputs={"n": st.integers(0, 10**6)}, cases=30, pinned=[{"n": 1}])
def digit_sum(n):
    total = 0
    while n > 0:  # one mutant of this never ends, so `verify` must be able to stop it
        total += n % 10
        n //= 10
    return total


@question(points=2, inputs={"heights": st.lists(st.integers(0, 99), min_size=2, max_size=9)}, cases=5, plots=True)
def draw(heights):
    plt.plot(heights)
