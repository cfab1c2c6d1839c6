"""Strategies that authors keep needing. They reach ends and extremes, and draw numbers that are easy to read."""

import math
from typing import Any

import numpy as np
from hypothesis import strategies as st

_SCATTER = 7919  # a prime: spreads out Hypothesis's liking for small integers, and keeps 0 the simplest


def _steps(count: int) -> st.SearchStrategy[int]:
    """Draws 0 to count - 1, about evenly."""
    return st.integers(0, count - 1).map(lambda step: step * (_SCATTER if count % _SCATTER else 1) % count)


def _with_ends(low: Any, high: Any, inside: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    return st.tuples(_steps(16), inside).map(lambda pair: {14: low, 15: high}.get(pair[0], pair[1]))


def _ordered(name: str, low: float, high: float, least: float = -math.inf) -> None:
    if not least <= low <= high < math.inf or low == -math.inf:
        raise ValueError(f"{name}({low}, {high}) needs finite ends with {least} <= low <= high")


def reals(low: float, high: float) -> st.SearchStrategy[float]:
    """Draws floats of a few digits, spread evenly, with both ends. They are never tiny, infinite or NaN.

    Args:
        low: The least value.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"x": reals(-5, 5)})
    """
    _ordered("reals", low, high)
    coarsest = -math.floor(math.log10(high - low)) if high > low else 0

    def pick(drawn: tuple[int, int]) -> float:
        digits, step = drawn
        value = round(low + (high - low) * ((step + 5000) % 10001) / 10000, coarsest + digits)
        return float(min(max(value, low), high)) + 0.0  # never -0.0

    return _with_ends(float(low), float(high), st.tuples(st.integers(1, 3), _steps(10001)).map(pick))


def probabilities(low: float = 1e-6, high: float = 0.99) -> st.SearchStrategy[float]:
    """Draws probabilities: half of them evenly, and half over the orders of magnitude, with both ends.

    Args:
        low: The least value, which is 0 or more.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"delta": probabilities(high=0.5)})
    """
    _ordered("probabilities", low, high, least=0)
    floor = max(low, min(1e-6, high))

    def pick(step: int) -> float:
        return min(max(float(f"{high * (floor / high) ** (step / 1000):.2g}"), low), high)

    return reals(low, high) | _with_ends(float(low), float(high), _steps(1001).map(pick))


def sizes(low: int, high: int) -> st.SearchStrategy[int]:
    """Draws whole numbers, spread over the orders of magnitude, with both ends.

    Args:
        low: The least value.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"m": sizes(1, 10**6)})
    """
    _ordered("sizes", low, high)
    span = high - low

    def pick(drawn: tuple[int, int]) -> int:
        bits, step = drawn
        first = (1 << bits) >> 1
        last = min((1 << bits) - 1, span)
        return low + first + (last - first + 1) * step // 10007

    return _with_ends(low, high, st.tuples(_steps(span.bit_length() + 1), _steps(10007)).map(pick))


@st.composite
def arrays(draw: st.DrawFn, elements: st.SearchStrategy[Any], shape: Any, dtype: Any = None) -> Any:
    """Draws NumPy arrays, with every element drawn afresh.

    Args:
        elements: The strategy of one element.
        shape: A length, or a tuple of lengths. It, or any of its lengths, may be a strategy.
        dtype: The arrays' type. By default it follows from the elements.

    Example:
        @question(points=1, inputs={"points": arrays(reals(0, 1), (sizes(0, 20), 2))})
    """

    def settle(value: Any) -> Any:
        return draw(value) if isinstance(value, st.SearchStrategy) else value

    shape = settle(shape)
    sides = [settle(side) for side in (shape if isinstance(shape, tuple | list) else (shape,))]
    size = math.prod(sides)
    values = [draw(elements) for _ in range(max(size, 1))]  # one at least, to give an empty array its type
    return np.array(values, dtype)[:size].reshape(sides)


def rngs() -> st.SearchStrategy[np.random.Generator]:
    """Draws seeded NumPy generators. Each call of an answer gets a copy of its own.

    Example:
        @question(points=1, compare=False, inputs={"rng": rngs()})
    """
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)
