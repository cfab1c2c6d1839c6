"""Lays out a picture for its SVG template. Importing Matplotlib would cost more than grading many submissions."""

import math
from dataclasses import dataclass
from itertools import combinations

from msgspec.structs import replace

from grader.model.result import Picture

LEFT, RIGHT, TOP, BOTTOM = 72, 386, 10, 230  # the plot's edges, in the SVG's units
MARGIN = 0.08  # the share of the data's range that is left free on each side
VISIBLE = 1.5  # the least gap between two strokes that can be seen, in the SVG's units
LOG_RATIO = 200  # positive values this far apart get a logarithmic axis


@dataclass(frozen=True)
class Axis:
    """Maps data from `low` to `high` onto SVG coordinates from `start` to `end`.

    On a logarithmic axis, `low` and `high` are base-10 logarithms.
    """

    low: float
    high: float
    logarithmic: bool
    start: int
    end: int
    is_whole: bool  # its data are whole numbers

    def place(self, value: float) -> float:
        """Returns the SVG coordinate of a value."""
        scaled = math.log10(value) if self.logarithmic else value
        return round(self.start + (scaled - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """Returns the coordinate and label of about five ticks at round values."""
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.8)
        step = max(step, 1) if self.logarithmic or self.is_whole else step
        marks = [count * step for count in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        values = [10**mark for mark in marks if abs(mark) < 305] if self.logarithmic else marks
        return [(self.place(value), f"{value:.5g}") for value in values]


def _axis(values: list[float], may_be_logarithmic: bool, start: int, end: int) -> Axis:
    """Fits an axis around the values, with a margin. Values that are all alike still get a range."""
    low, high = min(values, default=0), max(values, default=1)
    logarithmic = may_be_logarithmic and 0 < low * LOG_RATIO < high
    if logarithmic:
        low, high = math.log10(low), math.log10(high)
    span = high - low if high - low > max(abs(high) * 1e-9, 1e-300) else max(abs(high), 1)
    return Axis(low - span * MARGIN, high + span * MARGIN, logarithmic, start, end, all(x % 1 == 0 for x in values))


def worth_showing(picture: Picture) -> Picture | None:
    """Returns a picture without its empty layers, or None if what is left could explain nothing.

    That is so if it is one point, if its curves all stand on one x, if its layers all coincide, or if two outlines
    differ by too little to see.
    """
    layers = [layer for layer in picture.layers if layer.points]
    points = {point for layer in layers for point in layer.points}
    is_flat = any(layer.kind == "line" for layer in layers) and len({x for x, _ in points}) == 1
    coincide = len(layers) > 1 and len({layer.points for layer in layers}) == 1
    if len(points) < 2 or is_flat or coincide or _hides_a_difference(picture):
        return None
    visible = (replace(layer, kind="dots") if len(layer.points) == 1 else layer for layer in layers)
    return replace(picture, layers=tuple(visible))


def _hides_a_difference(picture: Picture) -> bool:
    x, y = axes(picture)
    for one, other in combinations((layer.points for layer in picture.layers if layer.kind != "dots"), 2):
        if len(one) == len(other) and one != other:
            drawn = ([(x.place(a), y.place(b)) for a, b in points] for points in (one, other))
            if max(map(math.dist, *drawn)) < VISIBLE:
                return True
    return False


def axes(picture: Picture) -> tuple[Axis, Axis]:
    """Returns a picture's x and y axes. Only a picture with a curve may have logarithmic ones."""
    points = [point for layer in picture.layers for point in layer.points]
    curves = any(layer.kind == "line" for layer in picture.layers)
    return _axis([x for x, _ in points], curves, LEFT, RIGHT), _axis([y for _, y in points], curves, BOTTOM, TOP)
