"""Reads one set of Matplotlib's axes as a `Plot`, without drawing it.

Every child imports this module at the start, since once confined it may be unable to read the grader's files. So
Matplotlib, which few answers need, is imported inside functions.
"""

import datetime
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.guest.boxes import split_boxes
from grader.wire.plots import Bar, Coordinate, Image, Plot, Trace

_HALF_A_SECOND = datetime.timedelta(milliseconds=500)


def read_axes(axes: Any) -> Plot:
    """Returns what is drawn on these axes."""
    return _Reader(axes).plot()


class _Reader:
    def __init__(self, axes: Any) -> None:
        self.axes = axes
        self.ticks = _named_ticks(axes.xaxis), _named_ticks(axes.yaxis)
        legends = [legend for legend in (axes.get_legend(), *axes.figure.legends) if legend and legend.get_visible()]
        self.legend = [
            (text.get_text(), _colour(handle))
            for legend in legends
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
        ]
        self.drawn: dict[str, list[Any]] = {
            name: []
            for name in ("lines", "points", "areas", "bars", "x_marks", "y_marks", "slices", "images", "others")
        }

    def plot(self) -> Plot:
        axes, figure = self.axes, self.axes.figure
        if axes.name == "3d":
            self.drawn["others"].append(type(axes).__name__)
        else:
            self.read_artists()
        titles = [*map(axes.get_title, ("center", "left", "right")), _text_of(figure._suptitle)]
        drawn: dict[str, Any] = {name: tuple(items) for name, items in self.drawn.items()}
        return Plot(
            title=next(filter(None, titles), ""),
            x_label=axes.get_xlabel() or _text_of(figure._supxlabel),
            y_label=axes.get_ylabel() or _text_of(figure._supylabel),
            x_scale=axes.get_xscale(),
            y_scale=axes.get_yscale(),
            legend=tuple(text for text, _ in self.legend),
            x_ticks=self.ticks[0],
            y_ticks=self.ticks[1],
            **drawn,
        )

    def read_artists(self) -> None:
        from matplotlib import container

        axes = self.axes
        groups = {bar: group for group in axes.containers if isinstance(group, container.BarContainer) for bar in group}
        self.drawn["boxes"], lines = split_boxes(list(axes.lines), self.ticks)
        for artist in (*lines, *axes.collections, *axes.patches, *axes.images):
            if not artist.get_visible():
                continue
            if artist in groups:
                self.read_bar(artist, groups[artist])
            elif hasattr(artist, "get_xydata"):
                self.read_line(artist)
            else:
                self.read_shape(artist)

    def read_line(self, line: Any) -> None:
        xy, transform = line.get_xydata(), line.get_transform()
        if transform is self.axes.get_xaxis_transform("grid"):
            self.drawn["x_marks"] += self.coordinates(0, xy[:1, 0])
        elif transform is self.axes.get_yaxis_transform("grid"):
            self.drawn["y_marks"] += self.coordinates(1, xy[:1, 1])
        elif hasattr(line, "get_slope") and line.get_slope() is not None:
            (x, y), slope = line.get_xy1(), line.get_slope()
            self.add_trace("lines", np.array([[x, y], [x + 1, y + slope]], float), line)
        elif hasattr(line, "get_slope"):
            self.add_trace("lines", np.array([line.get_xy1(), line.get_xy2()], float), line)
        elif transform is self.axes.transAxes:
            self.drawn["others"].append(type(line).__name__)
        elif line.get_linestyle() != "None" and line.get_linewidth() and len(xy) > 1:
            self.add_trace("lines", line.get_path().vertices, line)  # these have the corners of a line of steps
        elif str(line.get_marker()).strip().lower() not in ("", "none"):
            self.add_trace("points", xy, line)

    def read_shape(self, shape: Any) -> None:
        from matplotlib import collections, patches

        if isinstance(shape, collections.PathCollection):
            self.add_trace("points", shape.get_offsets(), shape)
        elif isinstance(shape, collections.LineCollection):
            for segment in shape.get_segments():
                self.add_trace("lines", segment, shape)
        elif isinstance(shape, collections.QuadMesh):
            rows, columns, _ = np.shape(shape.get_coordinates())
            values: Any = np.ma.asarray(shape.get_array())
            self.drawn["images"].append(_image(values if values.ndim > 1 else values.reshape(rows - 1, columns - 1)))
        elif shape in self.axes.images:
            self.drawn["images"].append(_image(shape.get_array()))
        elif isinstance(shape, patches.Wedge):
            self.drawn["slices"].append(
                (self.label(shape) or shape.get_label(), float(shape.theta2 - shape.theta1) / 360)
            )
        elif isinstance(shape, patches.Polygon | patches.StepPatch) and (steps := list(_steps(shape))):
            for left, right, height in steps:
                self.add_bar(left, right - left, 0, height, self.label(shape), is_horizontal=False)
        elif isinstance(shape, collections.PolyCollection) and np.size(shape.get_offsets()) <= 2:
            for path in shape.get_paths():
                self.add_trace("areas", path.vertices, shape)
        else:
            self.drawn["others"].append(type(shape).__name__)

    def read_bar(self, bar: Any, group: Any) -> None:
        x, y = (bar.get_x(), bar.get_width()), (bar.get_y(), bar.get_height())
        is_horizontal = group.orientation == "horizontal"
        across, along = (y, x) if is_horizontal else (x, y)
        self.add_bar(*across, *along, self.label(group[0], group.get_label()), is_horizontal=is_horizontal)

    def add_bar(self, edge: float, width: float, base: float, height: float, label: str, is_horizontal: bool) -> None:
        if width and np.isfinite([edge, width, base, height]).all():
            middle, ticks = edge + width / 2, self.ticks[is_horizontal]
            nearest = middle if middle in ticks else min(ticks, key=lambda tick: abs(tick - middle), default=middle)
            name = ticks.get(nearest, "") if abs(nearest - middle) <= 0.5 else ""
            (position,) = self.coordinates(is_horizontal, np.array([middle], float))
            self.drawn["bars"].append(
                Bar(position, float(height), float(width), float(base), name, label, is_horizontal)
            )

    def add_trace(self, kind: str, points: Any, artist: Any) -> None:
        xy: Any = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2)
        xy = xy[np.isfinite(xy).all(axis=1)]
        if len(xy):
            self.drawn[kind].append(
                Trace(self.coordinates(0, xy[:, 0]), self.coordinates(1, xy[:, 1]), self.label(artist))
            )

    def coordinates(self, side: int, values: Any) -> tuple[Coordinate, ...]:
        """Returns positions along the x (0) or y (1) axis as numbers, or as times where the axis shows dates."""
        axis = self.axes.yaxis if side else self.axes.xaxis
        converter = axis.get_converter() if hasattr(axis, "get_converter") else axis.converter
        if self.ticks[side] and "Date" not in type(converter).__name__:
            return tuple(values.tolist())
        frequency = getattr(axis, "freq", None) or (not side and getattr(self.axes, "freq", None))
        if frequency:  # pandas counts regular dates in periods
            periods = (sys.modules["pandas"].Period(ordinal=round(value), freq=frequency) for value in values)
            return tuple(period.start_time.to_pydatetime() for period in periods)
        if "Date" in type(converter).__name__:
            from matplotlib import dates

            times = dates.num2date(values, datetime.timezone.utc)  # type: ignore[no-untyped-call]
            return tuple((time + _HALF_A_SECOND).replace(microsecond=0, tzinfo=None) for time in times)
        return tuple(values.tolist())

    def label(self, artist: Any, *names: str) -> str:
        """Returns the legend's entry for an artist. A legend may be given texts of its own, so colour counts first."""
        named = [text for text, _ in self.legend if text in (artist.get_label(), *names)]
        coloured = [text for text, colour in self.legend if colour and colour == _colour(artist)]
        matches = [text for text in named if text in coloured] or (coloured if len(coloured) == 1 else named)
        return matches[0] if len(matches) == 1 else ""


def _text_of(text: Any) -> str:
    return str(text.get_text()) if text else ""


def _colour(artist: Any) -> str:
    """Returns an artist's one colour, or "" if it has none or several."""
    from matplotlib import colors

    getter = getattr(artist, "get_facecolor", None) or getattr(artist, "get_color", None)
    found: Any = colors.to_rgba_array(getter()) if getter else ()
    return colors.to_hex(tuple(found[0])) if len(found) == 1 else ""


def _named_ticks(axis: Any) -> dict[float, str]:
    """Returns the ticks of an axis of categories, or those that were given names by hand."""
    from matplotlib import category, ticker

    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    is_by_hand = isinstance(locator, ticker.FixedLocator) and type(formatter) in (
        ticker.FixedFormatter,
        ticker.FuncFormatter,
    )
    if not is_by_hand and not isinstance(formatter, category.StrCategoryFormatter):
        return {}
    positions = list(locator())
    return {float(at): str(text) for at, text in zip(positions, formatter.format_ticks(positions), strict=True) if text}


def _image(values: Any) -> Image:
    rows: Any = np.ma.masked_invalid(np.ma.asarray(values, float))
    if rows.ndim == 2:
        return tuple(map(tuple, rows.tolist()))
    return tuple(tuple(map(tuple, row)) for row in rows.filled(0).tolist())


def _steps(shape: Any) -> Iterator[tuple[float, float, float]]:
    """Yields the left, right and height of each bin, if a shape is the outline of a histogram."""
    xy = shape.get_path().vertices
    moves = np.diff(xy, axis=0)
    if shape.get_data_transform() is shape.axes.transData and (moves[:-1] == 0).any(axis=1).all():
        for (left, height), (right, level) in zip(xy[:-1], xy[1:], strict=True):
            if right > left and height == level:
                yield left, right, height
