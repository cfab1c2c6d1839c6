"""Makes the layers of a question's picture. Whatever is not a finite point, as a student's may be, is left out."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.model.result import Layer

MAX_POINTS = 500


def dots(label: str, points: Iterable[Any]) -> Layer:
    """Makes a layer of separate points.

    Args:
        label: Its name in the picture's legend.
        points: Pairs of x and y.

    Example:
        dots("yours", [(x, student(x))])
    """
    return Layer("dots", label, _finite(points))


def line(label: str, points: Iterable[Any]) -> Layer:
    """Makes a layer with a line through some points.

    Args:
        label: Its name in the picture's legend.
        points: Pairs of x and y, in the order that the line takes.

    Example:
        line("right", [(x, x * x) for x in range(10)])
    """
    return Layer("line", label, _finite(points))


def box(label: str, rectangle: Any) -> Layer:
    """Makes a layer with one rectangle.

    Args:
        label: Its name in the picture's legend.
        rectangle: Its (left, right, bottom, top), or None for the empty one.

    Example:
        box("target", (0, 2, 0, 1))
    """
    with suppress(TypeError, ValueError):
        left, right, bottom, top = rectangle
        corners = _finite([(left, bottom), (right, top)])
        if len(corners) == 2:
            return Layer("box", label, corners)
    return Layer("box", label, ())


def _finite(points: Iterable[Any]) -> tuple[tuple[float, float], ...]:
    kept = []
    for point in points:
        with suppress(TypeError, ValueError, OverflowError):
            x, y = map(float, point)
            if math.hypot(x, y) < 1e300:
                kept.append((x, y))
    return tuple(kept[:MAX_POINTS])
