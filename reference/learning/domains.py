"""The ranges that the statements promise, and what the bounds share."""

from hypothesis import strategies as st

from grader import Picture, line
from grader.strategies import probabilities, sizes

epsilons = probabilities(0.01, 0.99)
# Feedback shows the right result of a failing case, so no case may use the δ of the numeric question.
deltas = probabilities(1e-6, 0.99).filter(lambda delta: delta != 0.02)
class_sizes = sizes(1, 10**9)


def safe_to_round(threshold, **inputs):
    """Inputs whose threshold is far enough from a whole number that every right program rounds it up alike."""

    def is_safe(case):
        value = threshold(**case)
        return abs(value - round(value)) > 1e-6

    return st.fixed_dictionaries(inputs).filter(is_safe)


def curves(student, reference, varied, values, y_label, **case):
    """The student's results against the true curve, as the argument `varied` takes these values."""
    layers = [
        line(label, [(x, function(*(case | {varied: x}).values())) for x in values])
        for label, function in (("yours", student), ("right", reference))
    ]
    return Picture(tuple(layers), x_label=varied, y_label=y_label)


def sizes_around(m):
    return sorted({min(max(round(m * 2 ** (step / 2)), 1), 10**6) for step in range(-4, 5)})
