"""The ranges that the statements promise, and the ways of drawing from them that the exercises share."""

import math

from hypothesis import strategies as st

from grader import Picture, close, line
from grader.strategies import probabilities, reals, sizes

MAX_M = 10**6

# Feedback shows the right result of a failing case, so no case may use the numbers of a numeric question.
SECRET_SIZES = (175, 176, 500)
SECRET_DELTAS = (0.02, 0.05, 0.2)


def sample_sizes(high=MAX_M):
    return sizes(1, high).filter(lambda m: m not in SECRET_SIZES)


epsilons = probabilities(0.01, 0.99)
deltas = probabilities(1e-6, 0.99).filter(lambda delta: delta not in SECRET_DELTAS)
risks = reals(0, 1)
class_sizes = sizes(1, 10**9)
huge_class_sizes = st.builds(lambda base, bits: base << bits, st.integers(1, 8), st.integers(64, 1997))


@st.composite
def before_decay(draw, rate, **others):
    """Inputs for a bound that falls like exp(-m * rate(epsilon)).

    Over most of the range of m such a bound is 0 to within the tolerance, and so is any wrong formula.
    """
    epsilon = draw(epsilons)
    m = draw(sample_sizes(math.ceil(15 / rate(epsilon))))
    return {"m": m, "epsilon": epsilon} | {name: draw(strategy) for name, strategy in others.items()}


def safe_to_round(threshold, **inputs):
    """Inputs whose threshold is far enough from a whole number that every right program rounds it up alike."""

    def is_safe(case):
        value = threshold(**case)
        return abs(value - round(value)) > 1e-6

    return st.fixed_dictionaries(inputs).filter(is_safe)


def reaches_the_ends(question, *cases):
    """Sets apart the least and greatest inputs of a bound, where a right formula can still overflow or be cut off."""
    hint = "For a large m, let e^(−x) round to 0. Writing 1 / e^x overflows, and np.seterr can forbid the rounding."
    question.corner("Handles the least and the greatest inputs.", *cases, hint=hint)


def rounds_up(question, case, when, weight=1):
    """Sets apart the cases whose threshold is only just above a whole number, which a slip in rounding alone fails."""
    hint = "Any excess over a whole number, however small, needs one more example. Round up, and only once."
    question.corner("Rounds up when the bound is only just missed.", case, when=when, weight=weight, hint=hint)


def is_just_above_whole(value):
    return value % 1 < 0.05


def _around(name, value):
    """A few values from a quarter of `value` to four times it, within the range of the argument `name`."""
    scaled = [value * 2 ** (step / 2) for step in range(-4, 5)]
    if name == "epsilon":
        return sorted({min(max(x, 0.01), 0.99) for x in scaled})
    return sorted({min(max(round(x), 1), MAX_M if name == "m" else 1000) for x in scaled} - set(SECRET_SIZES))


def curves(student, reference, varied, y_label, **case):
    """The student's values against the true curve, as the argument `varied` moves around its value in `case`.

    There is no picture if the two differ by too little to see at `case` itself, as after a slip in rounding.
    """
    correct = reference(*case.values())
    if close(student(*case.values()), correct, rel=0.02):
        return None
    xs = _around(varied, case[varied])
    layers = []
    for label, function in ("your result", student), ("correct result", reference):
        ys = [function(*(case | {varied: x}).values()) for x in xs]
        if isinstance(correct, tuple):  # an interval: back along the low end, then out along the high
            outline = [(x, low) for x, (low, _) in zip(xs, ys, strict=True)][::-1]
            layers.append(line(label, outline + [(x, high) for x, (_, high) in zip(xs, ys, strict=True)]))
        else:
            layers.append(line(label, list(zip(xs, ys, strict=True))))
    return Picture(tuple(layers), x_label=varied, y_label=y_label)
