"""The layers of a question's picture. They take students' replies, so whatever is not a finite point is left out."""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from grader.model.result import Layer

MAX_POINTS = 500


def dots(label: str, points: Iterable[Any]) -> Layer:
    return Layer("dots", label, _finite(points))


def line(label: str, points: Iterable[Any]) -> Layer:
    return Layer("line", label, _finite(points))


def box(label: str, rectangle: Any) -> Layer:
    """`rectangle` is (left, right, bottom, top), or None for the empty one."""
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
