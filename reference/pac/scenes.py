"""Rectangles and labelled points. They lie on grids, because uniform floats never repeat or land on an edge."""

import numpy as np
from hypothesis import strategies as st

from grader.strategies import arrays, reals

# (first coordinate, step, number of steps)
GRIDS = st.sampled_from(
    [
        (0, 1, 6),
        (-9.5, 0.5, 12),  # all negative
        (-2, 0.1, 40),
        (0, 0.001, 1000),
        (-1000, 12.5, 160),  # the whole range
        (990, 0.005, 8),  # far out and close together
    ]
)
COUNTS = st.sampled_from([2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 60])


def holds(rectangle, points, margin=0.0):
    """Which points are in the rectangle, once each edge has moved outwards by `margin` times its own size."""
    if rectangle is None:
        return np.zeros(len(points), dtype=bool)
    edges = np.array(rectangle, dtype=float)
    left, right, bottom, top = edges + margin * (np.abs(edges) + 1e-3) * [-1, 1, -1, 1]
    x, y = points.T
    return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)


def scene(rectangle, points, labels=None):
    """A case written out by hand. The rectangle labels the points unless `labels` is given."""
    points = np.array(points, dtype=float).reshape(-1, 2)
    labels = holds(rectangle, points) if labels is None else labels
    return {"rectangle": rectangle, "points": points, "labels": np.array(labels, dtype=np.int64)}


def without(name, case):
    return {key: value for key, value in case.items() if key != name}


def _on_grid(grid, shares):
    """The coordinates that lie these shares of the way along the grid."""
    first, step, last = grid
    return np.round(first + step * np.round(np.asarray(shares) * last), 3) + 0.0  # adding 0.0 turns -0.0 into 0.0


@st.composite
def _sides(draw, grid):
    """Two coordinates that span the middle of the grid, so that a fair share of the points lies between them."""
    return tuple(_on_grid(grid, [draw(reals(0, 0.3)), draw(reals(0.6, 1))]).tolist())


@st.composite
def scenes(draw):
    """A target and a sample that it has labelled."""
    grids, count = (draw(GRIDS), draw(GRIDS)), draw(COUNTS)
    columns = [_on_grid(grid, draw(arrays(st.integers(0, 96), count)) / 96) for grid in grids]
    return scene(draw(_sides(grids[0])) + draw(_sides(grids[1])), np.column_stack(columns))


@st.composite
def guesses(draw):
    """A labelled sample, and its target with perhaps one edge moved onto a point: nearly consistent, or quite."""
    case = draw(scenes())
    edges = list(case["rectangle"])
    side = draw(st.integers(0, 3))
    edges[side] = draw(st.sampled_from([edges[side], *case["points"][:, side // 2].tolist()]))
    return case | {"rectangle": (*sorted(edges[:2]), *sorted(edges[2:]))}


_spans = st.lists(reals(0, 1), min_size=2, max_size=2, unique=True).map(sorted)
unit_rectangles = st.builds(lambda across, up: (*across, *up), _spans, _spans)
rectangle_pairs = st.fixed_dictionaries({"target": unit_rectangles, "hypothesis": unit_rectangles}).filter(
    lambda pair: pair["target"] != pair["hypothesis"]  # Hypothesis likes to repeat itself
)


@st.composite
def roomy_targets(draw):
    """A target in the unit square, and an epsilon below its area."""
    left, bottom = draw(reals(0, 0.4)), draw(reals(0, 0.4))
    right, top = draw(reals(0.55, 1)), draw(reals(0.55, 1))
    room = (right - left) * (top - bottom)
    return {"target": (left, right, bottom, top), "epsilon": draw(reals(0.01, round(room - 0.011, 3)))}
