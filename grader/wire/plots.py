"""Defines a plot as plain data: what was drawn on one set of axes, and nothing of its style."""

import datetime
from dataclasses import dataclass, field, is_dataclass
from typing import Annotated, Any

import msgspec

Coordinate = float | Annotated[datetime.datetime, msgspec.Meta(tz=False)]  # times are in UTC
Image = tuple[tuple[float | tuple[float, ...] | None, ...], ...]  # rows of values, of colours, or None where masked


@dataclass(frozen=True)
class Trace:
    """The points of one line, one scatter or one area's outline, and its name in the legend or ""."""

    x: tuple[Coordinate, ...]
    y: tuple[Coordinate, ...]
    label: str = ""

    def __post_init__(self) -> None:
        if not self.x or len(self.x) != len(self.y):
            raise ValueError("a trace needs as many x as y, and one at least")


@dataclass(frozen=True)
class Bar:
    """One bar. `position` is its middle, `name` its category or "", and `base` is where it starts when stacked."""

    position: Coordinate
    height: float
    width: float
    base: float = 0.0
    name: str = ""
    label: str = ""
    is_horizontal: bool = False


@dataclass(frozen=True)
class Box:
    """One box of a box plot. `summary` has its low whisker's end, its three quartiles and its high whisker's end."""

    position: float
    summary: tuple[float, float, float, float, float]
    name: str = ""
    is_horizontal: bool = False


@dataclass(frozen=True)
class Plot:
    """What was drawn on one set of axes.

    Args:
        title: Its title, or "".
        x_label: The label of the x axis, or "". `y_label` is the like.
        x_scale: "linear" or "log", for instance. `y_scale` is the like.
        legend: The entries of its legend.
        x_ticks: The names along an axis of categories, by position. `y_ticks` is the like.
        lines: Each line, with its `x`, `y` and `label`.
        points: Each set of markers that no line joins, in the same form.
        areas: The outline of each filled area, in the same form.
        bars: Each bar of a bar chart or histogram, with its `name`, `position`, `height`, `width` and `label`.
        boxes: Each box of a box plot, with its `name` and its `summary` of five numbers.
        x_marks: The x of each line from `axvline`. `y_marks` has the y of each from `axhline`.
        slices: The name and the share of each slice of a pie.
        images: The rows of each image or heat map.
        others: The class names of things drawn that are not read, such as contours.

    Example:
        assert plot.y_scale == "log" and plot.bars[0].name == "North"
    """

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    x_scale: str = "linear"
    y_scale: str = "linear"
    legend: tuple[str, ...] = ()
    x_ticks: dict[float, str] = field(default_factory=dict)
    y_ticks: dict[float, str] = field(default_factory=dict)
    lines: tuple[Trace, ...] = ()
    points: tuple[Trace, ...] = ()
    areas: tuple[Trace, ...] = ()
    bars: tuple[Bar, ...] = ()
    boxes: tuple[Box, ...] = ()
    x_marks: tuple[Coordinate, ...] = ()
    y_marks: tuple[Coordinate, ...] = ()
    slices: tuple[tuple[str, float], ...] = ()
    images: tuple[Image, ...] = ()
    others: tuple[str, ...] = ()

    @property
    def contents(self) -> str:
        """Counts what is drawn, as in "2 lines, 30 points". It is "" for empty axes."""
        counts = {
            "line": len(self.lines) + len(self.x_marks) + len(self.y_marks),
            "point": sum(len(trace.x) for trace in self.points),
            "area": len(self.areas),
            "bar": len(self.bars),
            "box plot": len(self.boxes),
            "slice": len(self.slices),
            "image": len(self.images),
            "other shape": len(self.others),
        }
        return ", ".join(f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count)


def plot_fields(value: Any) -> Any:
    """Returns a plot, or a part of one, as nested dicts and tuples."""
    if is_dataclass(value):
        return {name: plot_fields(item) for name, item in vars(value).items()}
    return tuple(map(plot_fields, value)) if type(value) is tuple and value and is_dataclass(value[0]) else value


def plot_from(items: list[Any]) -> Plot:
    """Builds a plot from the decoded items of its tree, which student code may have forged, checking every type."""
    (fields,) = items
    return msgspec.convert(fields, Plot)
