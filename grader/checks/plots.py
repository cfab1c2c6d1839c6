"""Compares plots by the data drawn, the scales and the labels, whatever their style."""

import datetime
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from grader.checks.compare import difference
from grader.checks.drawn import data_difference
from grader.model.findings import Audience, Code, Finding
from grader.wire.plots import Bar, Plot, Trace

_LABELS = {"title": "title", "x_label": "x axis label", "y_label": "y axis label"}


class PlotCode(Code):
    NO_PLOT = Audience.STUDENT, "There is no plot in your answer."
    WRONG_PLOT_COUNT = Audience.STUDENT, "Wrong number of plots (sets of axes): expected {expected}, got {got}."
    IN_PLOT = Audience.STUDENT, "Plot {number}: {problem}"
    UNREAD_PLOT = Audience.STUDENT, "Cannot compare a plot that holds a {name}."
    WRONG_SCALE = Audience.STUDENT, "The {axis} axis should have a {scale} scale."
    SWAPPED_AXES = Audience.STUDENT, "The data is right, but what is on the x axis belongs on the y axis."
    WRONG_TICKS = Audience.STUDENT, "The data is right, but the names along an axis are missing or wrong."
    NO_LABEL = Audience.STUDENT, "The plot has no {label}."
    WRONG_LABEL = Audience.STUDENT, "The {label} is not the one asked for."
    WRONG_LEGEND = Audience.STUDENT, "The legend lacks {count} of the entries asked for."
    MIXED_LEGEND = Audience.STUDENT, "The legend's entry {name!r} is on the wrong data."


def plots_difference(got: list[Plot], expected: list[Plot], rel: float, abs_: float) -> Finding | None:
    """Says how the plots differ from the expected ones, in the order of drawing, or returns None if they agree."""
    if len(got) != len(expected):
        return (
            PlotCode.WRONG_PLOT_COUNT.found(expected=len(expected), got=len(got)) if got else PlotCode.NO_PLOT.found()
        )
    for number, pair in enumerate(zip(got, expected, strict=True), 1):
        if problem := next(_problems(*pair, rel, abs_), None):
            return PlotCode.IN_PLOT.found(number=number, problem=problem) if len(got) > 1 else problem
    return None


def reworded(got: Plot, expected: Plot) -> Plot:
    """Returns the expected plot, with the student's words wherever both have a label or a legend."""
    labels = {name: getattr(got, name) for name in _LABELS if getattr(expected, name) and getattr(got, name).strip()}
    has_own_words = set(map(_plain, got.legend)) != set(map(_plain, expected.legend))
    is_free = has_own_words and len(got.legend) >= len(expected.legend)
    return replace(expected, **labels, legend=() if is_free else expected.legend)


def _problems(got: Plot, expected: Plot, rel: float, abs_: float) -> Iterator[Finding]:
    if expected.others and not replace(expected, others=()).contents:
        yield PlotCode.UNREAD_PLOT.found(name=expected.others[0])
    if problem := _data_problem(got, expected, rel, abs_):
        if not _data_problem(_transposed(got), expected, rel, abs_):
            yield PlotCode.SWAPPED_AXES.found()
        is_right_unnamed = not data_difference(got, expected, rel, abs_)
        yield PlotCode.WRONG_TICKS.found() if is_right_unnamed and not got.x_ticks | got.y_ticks else problem
    for axis in "xy":
        if getattr(got, f"{axis}_scale") != (scale := getattr(expected, f"{axis}_scale")):
            yield PlotCode.WRONG_SCALE.found(axis=axis, scale=scale)
    for name, label in _LABELS.items():
        yours, right = _plain(getattr(got, name)), _plain(getattr(expected, name))
        if right and yours != right:
            yield (PlotCode.WRONG_LABEL if yours else PlotCode.NO_LABEL).found(label=label)
    yield from _legend_problems(got, expected, rel, abs_)


def _legend_problems(got: Plot, expected: Plot, rel: float, abs_: float) -> Iterator[Finding]:
    labels = {each.label for each in _labelled(expected)}
    if not expected.legend or (len(expected.legend) == 1 and labels == set(expected.legend)):
        return  # pandas adds a legend unasked, and one that names all the data tells nothing apart
    yours = {_plain(entry): entry for entry in got.legend}
    if missing := set(map(_plain, expected.legend)) - yours.keys():
        yield PlotCode.WRONG_LEGEND.found(count=len(missing)) if yours else PlotCode.NO_LABEL.found(label="legend")
    for name, entry in yours.items():
        pair = _only(got, name), _only(expected, name)
        has_data = _labelled(pair[0]) and _labelled(pair[1])
        if not (pair[0].points or pair[1].points):  # a line among points may be drawn further
            pair = replace(pair[0], points=expected.points), replace(pair[1], points=expected.points)
        if has_data and _data_problem(*pair, rel, abs_):
            yield PlotCode.MIXED_LEGEND.found(name=entry[:60])


def _labelled(plot: Plot) -> list[Trace | Bar]:
    return [*plot.lines, *plot.points, *plot.bars]


def _only(plot: Plot, name: str) -> Plot:
    """Returns the part of a plot that one entry of its legend names."""
    parts: dict[str, Any] = {
        kind: tuple(each for each in getattr(plot, kind) if _plain(each.label) == name)
        for kind in ("lines", "points", "bars")
    }
    parts["bars"] = tuple(replace(bar, base=0.0) for bar in parts["bars"])
    return Plot(x_ticks=plot.x_ticks, y_ticks=plot.y_ticks, **parts)


def _data_problem(got: Plot, expected: Plot, rel: float, abs_: float) -> Finding | None:
    """Compares the data, with categories taken by name; or by position, where the names do not contradict that."""
    first = None
    for by_name in product(*((True, False) if _may_go_by_position(got, expected, axis) else (True,) for axis in "xy")):
        problem = data_difference(_named(got, *by_name), _named(expected, *by_name), rel, abs_)
        first = first or problem
        if not problem or not (got.x_ticks or got.y_ticks or expected.x_ticks or expected.y_ticks):
            return problem
    return first


def _may_go_by_position(got: Plot, expected: Plot, axis: str) -> bool:
    """Says whether an axis may be compared by position, and not only by the names of its categories.

    That is needed since pandas names only some of a line's categories, and since ticks may be mere style.
    """
    yours, right = getattr(got, f"{axis}_ticks"), getattr(expected, f"{axis}_ticks")
    if yours and right:
        shared = [(_category(yours[at]), _category(right[at])) for at in yours.keys() & right.keys()]
        return bool(shared) and not any(difference(a, b, 0, 0) for a, b in shared)
    used = [at for trace in (*expected.lines, *expected.points) for at in getattr(trace, axis)]
    has_named_bars = any(bar.name and bar.is_horizontal == (axis == "y") for bar in expected.bars)
    has_categories = has_named_bars or (used and all(type(at) is float and at.is_integer() for at in used))
    return bool(yours or (right and not has_categories))


def _named(plot: Plot, x_by_name: bool, y_by_name: bool) -> Plot:
    """Returns a plot whose coordinates are the names of their categories."""
    x, y = _namer(plot.x_ticks if x_by_name else {}), _namer(plot.y_ticks if y_by_name else {})
    traces: dict[str, Any] = {
        kind: tuple(Trace(x(each.x), y(each.y)) for each in getattr(plot, kind))
        for kind in ("lines", "points", "areas")
    }
    bars = tuple(
        replace(bar, position=_category(bar.name))
        if bar.name and (y_by_name if bar.is_horizontal else x_by_name)
        else bar
        for bar in plot.bars
    )
    slices = tuple((_plain(name), share) for name, share in plot.slices)
    boxes = tuple(replace(box, name=_plain(box.name)) for box in plot.boxes)
    marked = replace(plot, x_marks=x(plot.x_marks), y_marks=y(plot.y_marks))
    return replace(marked, **traces, bars=bars, boxes=boxes, slices=slices)


def _namer(ticks: dict[float, str]) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    names = {at: _category(text) for at, text in ticks.items()}
    return lambda positions: tuple(names.get(at, at) for at in positions) if names else positions


def _category(text: str) -> Any:
    """Reads a tick's text, so that the category "2020" is the number 2020, and a written date is that date."""
    with suppress(ValueError):
        if (number := float(text)) == number:
            return number
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text).replace(tzinfo=None)
    return _plain(text)


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def _transposed(plot: Plot) -> Plot:
    traces: dict[str, Any] = {
        kind: tuple(Trace(each.y, each.x) for each in getattr(plot, kind)) for kind in ("lines", "points", "areas")
    }
    bars = tuple(replace(bar, is_horizontal=not bar.is_horizontal) for bar in plot.bars)
    swapped = replace(plot, x_ticks=plot.y_ticks, y_ticks=plot.x_ticks, x_marks=plot.y_marks, y_marks=plot.x_marks)
    return replace(swapped, **traces, bars=bars)
