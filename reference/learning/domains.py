"""The ranges that the statements promise, and what the bounds share."""

from hypothesis import strategies as st

from grader import Picture, close, line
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


def rounds_up(question, case, when, weight=1):
    """Sets apart the cases whose threshold is only just above a whole number, which a slip in rounding alone fails."""
    hint = "Any excess over a whole number, however small, needs one more example. Round up, and only once."
    question.corner("Rounds up when the bound is only just missed.", case, when=when, weight=weight, hint=hint)


def is_just_above_whole(value):
    return value % 1 < 0.05


def curves(student, reference, varied, values, y_label, **case):
    """The student's results against the true curve, as the argument `varied` takes these values.

    There is no picture if the two differ by too little to see at `case` itself, as after a slip in rounding.
    """
    if close(student(*case.values()), reference(*case.values()), rel=0.02):
        return None
    layers = [
        line(label, [(x, function(*(case | {varied: x}).values())) for x in values])
        for label, function in (("your result", student), ("correct result", reference))
    ]
    return Picture(tuple(layers), x_label=varied, y_label=y_label)


def sizes_around(m):
    return sorted({min(max(round(m * 2 ** (step / 2)), 1), 10**6) for step in range(-4, 5)})
