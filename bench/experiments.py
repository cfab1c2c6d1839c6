"""What students leave below their answers: experiments, plots and checks of their own. These are samples."""

# Each is the exercise that it follows, and its code. Blank lines part a notebook's cells.
EXPERIMENTS = (
    (
        "single_hypothesis",
        """
import matplotlib.pyplot as plt

sizes = range(10, 2000, 10)
for delta in (0.1, 0.05, 0.01):
    plt.plot(sizes, [single_hypothesis_radius(m, delta) for m in sizes], label=f"delta = {delta}")
plt.xlabel("m")
plt.legend()
plt.show()
""",
    ),
    (
        "coin_flip",
        """
import random

random.seed(0)
covered = 0
for trial in range(2000):
    flips = np.array([int(random.random() < 0.5) for _ in range(100)])
    low, high = coin_interval(flips, 0.05)
    covered += low <= 0.5 <= high
print("coverage", covered / 2000)
""",
    ),
    (
        "rectangles",
        """
import matplotlib.pyplot as plt

rng = np.random.default_rng(1)
target = (0.2, 0.7, 0.3, 0.8)
risks = []
for trial in range(300):
    points = rng.random((100, 2))
    labels = np.array(rectangle_predict(target, points))
    risks.append(sum(rectangle_risk(target, tuple(tightest_rectangle(points, labels)))))

plt.hist(risks, bins=30)
plt.axvline(rectangle_error_bound(100, 0.05), color="red")
plt.savefig("risks.png")
""",
    ),
    (
        "single_hypothesis",
        """
import pandas as pd

rows = [(e, d, single_hypothesis_sample_size(e, d)) for e in (0.1, 0.05, 0.01) for d in (0.1, 0.05, 0.01)]
table = pd.DataFrame(rows, columns=["epsilon", "delta", "m"])
print(table.pivot(index="epsilon", columns="delta", values="m"))
""",
    ),
    (
        "coin_flip",
        """
from scipy import stats

for m in (10, 100, 1000):
    tails = stats.binom.cdf(0.4 * m - 1, m, 0.5) + stats.binom.sf(0.6 * m, m, 0.5)
    print(m, tails, exact_miss_probability(m, 0.5, 0.1))
""",
    ),
    (
        "rectangles",
        """
import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle

points = np.random.rand(200, 2)
labels = np.array(rectangle_predict((0.25, 0.75, 0.25, 0.75), points))
left, right, bottom, top = tightest_rectangle(points, labels)

figure, axes = plt.subplots(figsize=(5, 5))
axes.scatter(points[:, 0], points[:, 1], c=labels)
axes.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False))
figure.tight_layout()
plt.show()
""",
    ),
    (
        "finite_class",
        """
def overfit(h_size, m=50, trials=200):
    rng = np.random.default_rng(h_size)
    gaps = []
    for _ in range(trials):
        predictions, labels = rng.integers(0, 2, (h_size, m)), rng.integers(0, 2, m)
        gaps.append(0.5 - np.mean(predictions[erm(predictions, labels)] != labels))
    return np.mean(gaps)

results = {h_size: overfit(h_size) for h_size in (1, 10, 100, 1000)}
for h_size, gap in results.items():
    print(h_size, round(gap, 3), finite_class_bound(0, 50, h_size, 0.05))
""",
    ),
    (
        "finite_class",
        """
import matplotlib.pyplot as plt

sizes, classes = np.arange(50, 1050, 25), 2 ** np.arange(1, 21)
grid = np.zeros((len(classes), len(sizes)))
for i, h_size in enumerate(classes):
    for j, m in enumerate(sizes):
        grid[i, j] = finite_class_bound(0.1, int(m), int(h_size), 0.05)

plt.imshow(grid, aspect="auto", origin="lower")
plt.colorbar()
plt.show()
""",
    ),
    (
        "single_hypothesis",
        """
print(hoeffding_tail(100, 0.1, True))
print(single_hypothesis_interval(0.2, 500, 0.05))

assert single_hypothesis_radius(single_hypothesis_sample_size(0.1, 0.05), 0.05) < 1
""",
    ),
    (
        "rectangles",
        """
import time

for m in (100, 1000, 10000):
    points = np.random.rand(m, 2)
    labels = (points[:, 0] < 0.5).astype(int)
    start = time.time()
    for _ in range(10):
        learned = tightest_rectangle(points, labels)
    print(m, time.time() - start, is_consistent(learned, points, labels))
""",
    ),
    (
        "coin_flip",
        """
import matplotlib.pyplot as plt

np.random.seed(42)
flips = np.random.binomial(1, 0.5, size=(20, 1000))
running = flips.cumsum(axis=1) / np.arange(1, 1001)

figure, (above, below) = plt.subplots(2, 1)
above.plot(running.T, alpha=0.3)
below.semilogx([1, 10, 100, 1000], [any_coin_miss_probability(100, 0.15, n) for n in (1, 10, 100, 1000)])
figure.savefig("coins.png")
""",
    ),
    (
        "rectangles",
        """
def main():
    import matplotlib.pyplot as plt
    sizes = list(range(10, 500))
    plt.semilogy(sizes, [rectangle_failure_bound(m, 0.1) for m in sizes])
    plt.show()

if __name__ == "__main__":
    main()
""",
    ),
)
_PLOTS = [each for each in EXPERIMENTS if "matplotlib" in each[1]]
_OTHERS = [each for each in EXPERIMENTS if each not in _PLOTS]
# What the students of a class leave, in turn: one experiment and one plot, in every pairing; or only one of the two.
BOTH = [(other, plot) for other in _OTHERS for plot in _PLOTS]
EITHER = [(each,) for each in EXPERIMENTS]
