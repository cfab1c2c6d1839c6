"""Answers to `learning`, all but the written one. `RIGHT` and `WRONG` map a question's name to source texts."""

from . import apply_faults, by_question, read_styles

STYLES = read_styles("learning_styles")
RIGHT = by_question(STYLES.values())

NUMPY, LOOPS = "vectorised", "loops"

# Small slips in right answers. None is one of the assignment's known mistakes.
FAULTS = {
    "consistent_failure_bound": [
        (NUMPY, "h_size *", "(h_size - 1) *"),
        (NUMPY, "h_size *", "4 * h_size *"),
        (NUMPY, "-m * epsilon", "max(-m * epsilon, -25)"),
    ],
    "consistent_sample_size": [
        (NUMPY, "np.ceil(", "1 + np.round("),
        (NUMPY, "math.log(h_size)", "math.log(min(h_size, 2**1024))"),
        (LOOPS, "m = 1", "m = 2"),
    ],
    "consistent_error_bound": [(NUMPY, "/ m", "/ (m + 1)"), (NUMPY, "np.log(h_size / delta) / m", "1 / m")],
    "doubles_the_sample": [(NUMPY, '"c"', '"abcd"'), (NUMPY, '"c"', '{"c", "d"}')],
    "conjunction_count": [(NUMPY, "3**n", "3**n - 1"), (NUMPY, "3**n", "np.power(3, n)"), (NUMPY, "3**n", "n**3")],
    "conjunction_samples_needed": [(LOOPS, "149", "148.5"), (LOOPS, "149", "150")],
    "ConjunctionLearner": [
        (LOOPS, "range(-n, n + 1)", "range(-n, n - 1)"),
        (LOOPS, "range(len(examples))", "range(len(examples) - 1)"),
        (LOOPS, "range(len(examples))", "range(min(len(examples), 64))"),
        (LOOPS, "row[abs(literal) - 1]", "row[abs(literal) % len(row)]"),
        (LOOPS, "int(all(", "int(bool(self.kept) and all("),
        (LOOPS, "self.kept if self.meets", "self.kept if len(self.kept) == 1 or self.meets"),
        (LOOPS, "return self.kept", "return [i for i in self.kept if -i not in self.kept]"),
        (NUMPY, "self.needs_one, self.needs_zero", "type(self).needs_one, type(self).needs_zero"),
        (NUMPY, "self.needs_one &=", "self.needs_one ="),
    ],
    "conjunction_risk": [
        (LOOPS, "range(2**n)", "range(1, 2**n)"),
        (LOOPS, "(target <= true)", "(target < true)"),
        (LOOPS, "differ / 2**n", "round(differ / 2**n, 6)"),
    ],
    "tightest_box": [
        (LOOPS, "if not positives", "if len(positives) < 2"),
        (LOOPS, "range(len(points))", "range(min(len(points), 50))"),
        (LOOPS, "range(len(positives[0]))", "range(min(len(positives[0]), 5))"),
        (NUMPY, "[[0, -1]]", "[[0, -1]].squeeze()"),
        (NUMPY, "[[0, -1]]", "[[0, -1]].round(4)"),
    ],
    "box_predict": [
        (LOOPS, "x <= box", "x < box"),
        (LOOPS, "<= x", "< x"),
        (LOOPS, "enumerate(point)", "enumerate(point[:5])"),
        (NUMPY, "len(points)", "points.shape"),
    ],
    "box_sample_size": [(NUMPY, "np.ceil(", "1 + np.round("), (NUMPY, "2 * n", "2**n")],
    "rectangle_failure_rate": [
        (NUMPY, "(2, trials, m)", "(2, trials, m + 1)"),
        (NUMPY, "(2, trials, m)", "(2, 1, m)"),
        (NUMPY, "(2, trials, m)", "(2, 5000, m)"),
        (NUMPY, ".filled(0)", ".filled(1)"),
        (NUMPY, "> epsilon", "> epsilon * (right - left) * (top - bottom)"),
        (NUMPY, "(right - left) * (top - bottom) -", "1 -"),
        (NUMPY, " | (y > top)", ""),
        (NUMPY, "rng.uniform", "np.random.uniform"),
        (NUMPY, "rng.uniform", "np.random.default_rng(0).uniform"),
    ],
    "rate_against_bound": [(NUMPY, '"d"', '"e"')],
    "best_coin_gap": [
        (NUMPY, "coins, m))", "coins + 1, m))"),
        (NUMPY, "coins, m))", "coins, m + 1))"),
        (NUMPY, "(trials, coins, m)", "(trials, m, coins)"),
        (NUMPY, ".max(axis=1)", ".max(axis=1).clip(min=0.5)"),
        (NUMPY, ".max(axis=1)", ".max()"),
        (NUMPY, "rng.integers", "np.random.randint"),
    ],
}
WRONG = apply_faults(STYLES, FAULTS)
