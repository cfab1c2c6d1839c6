"""Finds box plots among the lines on a set of axes, since Matplotlib keeps them only as separate lines."""

from typing import Any

import numpy as np

from grader.wire.plots import Box


def split_boxes(lines: list[Any], ticks: tuple[dict[float, str], ...]) -> tuple[list[Box], list[Any]]:
    """Returns the boxes, and the lines that are no part of one. `ticks` has the names along each axis."""
    boxes, used = [], set[int]()
    points = [line.get_xydata() for line in lines]
    for start in range(len(lines) - 4):
        for side in (0, 1):
            if box := _box(points[start : start + 5], side, ticks[side]):
                boxes.append(box)
                used.update(range(start, start + 5))
                if (
                    start
                    and len(points[start - 1]) == 5
                    and set(points[start - 1][:, 1 - side]) == set(box.summary[1::2])
                ):
                    used.add(start - 1)  # its outline
                for index in range(start + 5, min(start + 7, len(lines))):  # its mean and its outliers
                    if lines[index].get_linestyle() == "None" and (points[index][:, side] == box.position).all():
                        used.add(index)
    return boxes, [line for index, line in enumerate(lines) if index not in used]


def _box(parts: list[Any], side: int, ticks: dict[float, str]) -> Box | None:
    """Reads two whiskers, their two caps and a median, which is the order in which they are drawn."""
    if any(len(part) != 2 for part in parts):
        return None
    across, along = np.array(parts)[:, :, side], np.array(parts)[:, :, 1 - side]
    position = float(across[0, 0])
    is_centred = (across[:2] == position).all() and np.allclose(across[2:].mean(axis=1), position)
    if not is_centred or (along[2:, 0] != along[2:, 1]).any() or (along[:2, 1] != along[2:4, 0]).any():
        return None
    (lower, low), (upper, high), median = along[0].tolist(), along[1].tolist(), float(along[4, 0])
    name = ticks.get(round(position), "")
    is_numbered = name == str(round(position))  # as Matplotlib does when given no names
    return Box(position, (low, lower, median, upper, high), "" if is_numbered else name, bool(side))
