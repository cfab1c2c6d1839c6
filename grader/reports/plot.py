"""Laying a picture out for its SVG template. Importing Matplotlib alone costs more than grading many submissions."""

import math
from dataclasses import dataclass

from grader.model.result import Picture

LEFT, RIGHT, TOP, BOTTOM = 62, 390, 10, 230
MARGIN = 0.08
LOG_RATIO = 200  # positive values this far apart get a logarithmic axis


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    logarithmic: bool
    start: int
    end: int

    def place(self, value: float) -> float:
        scaled = math.log10(value) if self.logarithmic else value
        return round(self.start + (scaled - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / 5
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough * 0.8)
        step = max(step, 1) if self.logarithmic else step
        marks = [count * step for count in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]
        values = [10**mark for mark in marks if abs(mark) < 305] if self.logarithmic else marks
        return [(self.place(value), f"{value:.5g}") for value in values]


def _axis(values: list[float], may_be_logarithmic: bool, start: int, end: int) -> Axis:
    low, high = min(values, default=0), max(values, default=1)
    logarithmic = may_be_logarithmic and 0 < low * LOG_RATIO < high
    if logarithmic:
        low, high = math.log10(low), math.log10(high)
    span = high - low if high - low > max(abs(high) * 1e-9, 1e-300) else max(abs(high), 1)
    return Axis(low - span * MARGIN, high + span * MARGIN, logarithmic, start, end)


def axes(picture: Picture) -> tuple[Axis, Axis]:
    points = [point for layer in picture.layers for point in layer.points]
    curves = any(layer.kind == "line" for layer in picture.layers)
    return _axis([x for x, _ in points], curves, LEFT, RIGHT), _axis([y for _, y in points], curves, BOTTOM, TOP)
