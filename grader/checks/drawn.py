"""Compares the data that two plots draw: their lines, points, bars and so on, each kind in any order."""

import datetime
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.checks.compare import difference, normal
from grader.checks.pairing import pair_up, same_items
from grader.model.findings import Audience, Code, Finding
from grader.wire.plots import Plot, Trace

Points = list[list[Any]]  # each is [x, y]
_DAY = datetime.timedelta(days=1)


class DrawnCode(Code):
    WRONG_COUNT = Audience.STUDENT, "Wrong number of {things} in the plot: expected {expected}, got {got}."
    WRONG_KIND_OF_PLOT = Audience.STUDENT, "The plot should show {things}, and has none. It has {contents}."
    WRONG_DATA = Audience.STUDENT, "The plot's {things} have the wrong {part}."
    WRONG_PATH = Audience.STUDENT, "The line joins the right points in the wrong order. Are they sorted?"
    NO_MARK = Audience.STUDENT, "A {direction} line is missing from the plot, or is in the wrong place."
    SHOULD_STACK = Audience.STUDENT, "The bars should be stacked."
    SHOULD_NOT_STACK = Audience.STUDENT, "The bars should all start from 0, not be stacked."


def data_difference(got: Plot, expected: Plot, rel: float, abs_: float) -> Finding | None:
    """Says how the data of two plots differs, or returns None. Further guide lines and shading are only style."""
    return next(_Comparison(rel, abs_).problems(got, expected), None)


class _Comparison:
    def __init__(self, rel: float, abs_: float) -> None:
        self.tolerance = rel, abs_
        self.has_points = False

    def agree(self, got: Any, expected: Any) -> bool:
        return not difference(got, expected, *self.tolerance)

    def same(self, got: list[Any], expected: list[Any]) -> bool:
        return got == expected or same_items(got, expected, *self.tolerance)

    def problems(self, got: Plot, expected: Plot) -> Iterator[Finding]:
        yours, right = _contents(got), _contents(expected)
        for side, direction in enumerate(("vertical", "horizontal")):
            if not self.take_marks(
                side,
                (got.x_marks, got.y_marks)[side],
                (expected.x_marks, expected.y_marks)[side],
                yours["lines"],
                right["lines"],
            ):
                yield DrawnCode.NO_MARK.found(direction=direction)
        if not right["areas"]:
            yours["areas"] = []
        if not right["lines"]:  # seaborn adds error bars unasked
            yours["lines"] = _without_error_bars(yours["lines"], got)
        if sum(bool(box.name) for box in expected.boxes) < 2:
            yours["boxes"], right["boxes"] = ([["", *row[1:]] for row in each["boxes"]] for each in (yours, right))
        for things in right:
            if right[things] and not yours[things]:
                yield DrawnCode.WRONG_KIND_OF_PLOT.found(things=things, contents=got.contents or "nothing")
        for things in right:
            if len(yours[things]) != len(right[things]):
                yield DrawnCode.WRONG_COUNT.found(things=things, expected=len(right[things]), got=len(yours[things]))
        self.has_points = bool(right["points"])
        yield from self.line_problems(yours["lines"], right["lines"])
        yield from self.row_problems("points", yours["points"], right["points"], ("x values", "y values"))
        yield from self.row_problems("bars", yours["bars"], right["bars"], ("names or bins", "heights", "direction"))
        yield from self.row_problems("boxes", yours["boxes"], right["boxes"], ("names", "values", "direction"))
        yield from self.row_problems("slices", yours["slices"], right["slices"], ("names", "sizes"))
        if not all(any(self.same(area, wanted) for area in yours["areas"]) for wanted in right["areas"]):
            yield DrawnCode.WRONG_DATA.found(things="areas", part="outline")
        if not self.agree(yours["images"], right["images"]):
            yield DrawnCode.WRONG_DATA.found(things="images", part="values")
        if _is_stacked(got) != _is_stacked(expected):
            yield (DrawnCode.SHOULD_NOT_STACK if _is_stacked(got) else DrawnCode.SHOULD_STACK).found()

    def take_marks(self, side: int, got: Any, expected: Any, yours: list[Points], right: list[Points]) -> bool:
        """Says whether every expected guide is there. A level line may stand for one, and is then removed."""
        for mark in expected:
            if not any(self.agree(each, mark) for each in got) and not self.take_level(side, mark, yours):
                return False
        for mark in got if len(yours) < len(right) else ():
            self.take_level(side, mark, right)
        return True

    def take_level(self, side: int, level: Any, lines: list[Points]) -> bool:
        line = next((line for line in lines if all(self.agree(point[side], level) for point in line)), None)
        if line:
            lines.remove(line)
        return bool(line)

    def line_problems(self, got: list[Points], expected: list[Points]) -> Iterator[Finding]:
        paired = pair_up(got, expected, *self.tolerance)
        spare = [line for index, line in enumerate(got) if index not in paired]
        for index in sorted(set(range(len(expected))).difference(paired.values())):
            wanted = expected[index]
            if match := next((line for line in spare if self.same_line(line, wanted)), None):
                spare.remove(match)
            elif any(self.same(line, wanted) for line in spare):
                yield DrawnCode.WRONG_PATH.found()
            elif all(len(line) != len(wanted) for line in spare):
                yield DrawnCode.WRONG_DATA.found(things="lines", part="number of points")
            else:
                has_x = any(self.same([x for x, _ in line], [x for x, _ in wanted]) for line in spare)
                yield DrawnCode.WRONG_DATA.found(things="lines", part="y values" if has_x else "x values")

    def same_line(self, got: Points, expected: Points) -> bool:
        got, expected = _ends_if_straight(_redated(got, expected)), _ends_if_straight(expected)
        return self.agree(got, expected) or self.agree(got[::-1], expected) or self.is_same_fit(got, expected)

    def is_same_fit(self, got: Points, expected: Points) -> bool:
        """Says whether two straight lines through a cloud of points are one, however far each is drawn."""
        if not self.has_points or len(got) != 2 or len(expected) != 2:
            return False
        (x, y), (far_x, far_y) = got
        if x == far_x or not all(isinstance(each, int | float) for point in (*got, *expected) for each in point):
            return False
        return self.agree(
            [y + (at - x) * (far_y - y) / (far_x - x) for at, _ in expected], [float(at) for _, at in expected]
        )

    def row_problems(self, things: str, got: Points, expected: Points, parts: tuple[str, ...]) -> Iterator[Finding]:
        if not self.same(_redated(got, expected), expected):
            columns = (([row[index] for row in got], [row[index] for row in expected]) for index in range(len(parts)))
            wrong = (part for part, pair in zip(parts, columns, strict=True) if not self.same(*pair))
            yield DrawnCode.WRONG_DATA.found(things=things, part=next(wrong, f"{parts[1]} for their {parts[0]}"))


def _contents(plot: Plot) -> dict[str, list[Any]]:
    """Lists what a plot draws, by kind. Markers on all of a line's points are its style, and empty bars are nothing."""
    on_lines = {(line.x, line.y) for line in plot.lines}
    return {
        "lines": [_points(line) for line in plot.lines],
        "points": [point for each in plot.points if (each.x, each.y) not in on_lines for point in _points(each)],
        "bars": [[bar.position, bar.height, bar.is_horizontal] for bar in plot.bars if bar.height],
        "boxes": [[box.name, list(box.summary), box.is_horizontal] for box in plot.boxes],
        "slices": [[name, round(share, 5)] for name, share in plot.slices],
        "areas": [normal(list(dict.fromkeys(zip(area.x, area.y, strict=True)))) for area in plot.areas],
        "images": normal(plot.images),
    }


def _points(trace: Trace) -> Points:
    return [[x, y] for x, y in zip(trace.x, trace.y, strict=True)]


def _without_error_bars(lines: list[Points], plot: Plot) -> list[Points]:
    """Leaves out the lines that run along the middle of a bar."""
    middles = {(bar.is_horizontal, _rounded(bar.position)) for bar in plot.bars}

    def is_error_bar(line: Points, side: int) -> bool:
        return (
            len(line) == 2
            and all((side, _rounded(point[side])) in middles for point in line)
            and line[0][side] == line[1][side]
        )

    return [line for line in lines if not is_error_bar(line, 0) and not is_error_bar(line, 1)]


def _rounded(position: Any) -> Any:
    return round(position, 9) if type(position) is float else position


def _is_stacked(plot: Plot) -> bool:
    return any(bar.base and bar.height for bar in plot.bars)


def _redated(got: Points, expected: Points) -> Points:
    """Gives rows the expected dates, where one dates each week or month by its first day and the other by its last."""
    yours, right = [row[0] for row in got], [row[0] for row in expected]
    if not 1 < len(yours) == len(right) or set(map(type, yours + right)) != {datetime.datetime}:
        return got
    starts, ends = sorted((yours, right))
    if any(start - end != _DAY for start, end in zip(starts[1:], ends, strict=False)):
        return got
    return [[date, *row[1:]] for date, row in zip(right, got, strict=True)]


def _ends_if_straight(line: Points) -> Points:
    """Reduces a straight line to its ends, since it looks the same through any points between them."""
    if any(type(part) is not float for point in line for part in point):
        return line
    with np.errstate(all="ignore"):
        xy: Any = np.array(line)
        scaled = (xy - xy[0]) / np.where(np.ptp(xy, axis=0), np.ptp(xy, axis=0), 1)
        along = scaled[:, int(not np.ptp(xy[:, 0]))]
        first, last = int(along.argmin()), int(along.argmax())
        offsets, (dx, dy) = scaled - scaled[first], scaled[last] - scaled[first]
        is_straight = (abs(offsets[:, 0] * dy - offsets[:, 1] * dx) < 1e-9).all()
    return [line[first], line[last]] if is_straight else line
