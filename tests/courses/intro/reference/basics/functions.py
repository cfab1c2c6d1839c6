"""Functions and objects as arguments, an expected exception, a returned function, and numbers."""

import math

from curves import Line, cubic
from hypothesis import strategies as st

from grader import Picture, box, dots, expect, line, number, question
from grader.strategies import reals

ORDER = 2

lines = st.builds(Line, st.sampled_from([-3, -0.5, 0.25, 2]), reals(-20, 20))
brackets = st.fixed_dictionaries({"f": lines | st.just(cubic), "low": reals(-30, 0), "high": reals(1, 30)})


@question(
    points=4,
    inputs=brackets.filter(lambda case: abs(case["f"](case["low"]) * case["f"](case["high"])) > 1e-6),
    pinned=[
        {"f": Line(1, 0.0), "low": -100.0, "high": 100.0},  # the first midpoint is the root
        {"f": Line(0.25, 0.3), "low": 0.0, "high": 1.0},
        {"f": Line(0.25, 1.5), "low": 0.0, "high": 1.0},
    ],
    raises=(ValueError,),
    rel=0,
    abs=1e-9,
)
def find_root(f, low, high):
    if f(low) * f(high) > 0:
        raise ValueError("f has the same sign at both ends")
    for _ in range(60):
        middle = (low + high) / 2
        if f(low) * f(middle) <= 0:
            high = middle
        else:
            low = middle
    return low


find_root.corner("Finds a root that is exactly a midpoint.", {"f": Line(1, 0.0), "low": -100.0, "high": 100.0})


@find_root.mistake("Look at the signs at the two ends before you start.")
def never_refuses(f, low, high):
    return find_root(f, low, high) if f(low) * f(high) < 0 else high


@find_root.picture
def draw_root(student, f, low, high):
    xs = [low + (high - low) * step / 20 for step in range(21)]
    ys = [f(x) for x in xs]
    graph, bracket = line("f", list(zip(xs, ys, strict=True))), box("bracket", (low, high, min(ys), max(ys)))
    return Picture((graph, bracket, dots("yours", [(student(f, low, high), 0)])), x_label="x", y_label="f(x)")


@question(points=3, compare=False, inputs={"coefficients": st.lists(st.integers(-9, 9), max_size=5), "x": reals(-3, 3)})
def make_polynomial(coefficients):
    return lambda x: sum(coefficient * x**power for power, coefficient in enumerate(coefficients))


@make_polynomial.check(cases=50, pinned=[{"coefficients": [], "x": 2.0}])
def evaluates(student, coefficients, x):
    """The function that you return gives the polynomial's value, each time that it is called."""
    yours, right = student(coefficients), make_polynomial(coefficients)
    expect([yours(x), yours(-x)], [float(right(x)), float(right(-x))])


@make_polynomial.mistake("The first coefficient is the constant term.")
def highest_first(coefficients):
    return make_polynomial(coefficients[::-1])


halvings = number(10, points=1, mistakes={9: "Is the length below 0.001 by then?"})
root_of_two = number(math.sqrt(2), points=1, decimals=3, mistakes={4.0: ("squared", "That is the square of 2.")})
fixed_point = number(0.739085, points=1, tolerance=0.01)
