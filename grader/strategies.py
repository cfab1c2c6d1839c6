"""Strategies that authors keep needing. They reach ends and extremes, and draw numbers that are easy to read."""

import csv
import io
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from hypothesis import strategies as st

_SCATTER = 7919  # a prime: spreads out Hypothesis's liking for small integers, and keeps 0 the simplest

_WORDS = [
    "cat",
    "a",
    "ox",
    "dog",
    "sun",
    "tree",
    "blue",
    "apple",
    "Ada",
    "level",
    "banana",
    "I",
    "queue",
    "rhythm",
    "Paris",
    "noon",
    "zebra",
    "OK",
    "umbrella",
    "window",
    "strength",
    "jazz",
    "idea",
    "Mississippi",
    "yellow",
    "fox",
    "kayak",
    "elephant",
    "quick",
    "bookkeeper",
    "NASA",
    "river",
]


def _steps(count: int) -> st.SearchStrategy[int]:
    """Draws 0 to count - 1, about evenly."""
    return st.integers(0, count - 1).map(lambda step: step * (_SCATTER if count % _SCATTER else 1) % count)


def _with_ends(low: Any, high: Any, inside: st.SearchStrategy[Any]) -> st.SearchStrategy[Any]:
    return st.tuples(_steps(16), inside).map(lambda pair: {14: low, 15: high}.get(pair[0], pair[1]))


def _ordered(name: str, low: float, high: float, least: float = -math.inf) -> None:
    if not least <= low <= high < math.inf or low == -math.inf:
        raise ValueError(f"{name}({low}, {high}) needs finite ends with {least} <= low <= high")


def reals(low: float, high: float) -> st.SearchStrategy[float]:
    """Draws floats of a few digits, spread evenly, with both ends. They are never tiny, infinite or NaN.

    Args:
        low: The least value.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"x": reals(-5, 5)})
    """
    _ordered("reals", low, high)
    coarsest = -math.floor(math.log10(high - low)) if high > low else 0

    def pick(drawn: tuple[int, int]) -> float:
        digits, step = drawn
        value = round(low + (high - low) * ((step + 5000) % 10001) / 10000, coarsest + digits)
        return float(min(max(value, low), high)) + 0.0  # never -0.0

    return _with_ends(float(low), float(high), st.tuples(st.integers(1, 3), _steps(10001)).map(pick))


def probabilities(low: float = 1e-6, high: float = 0.99) -> st.SearchStrategy[float]:
    """Draws probabilities: half of them evenly, and half over the orders of magnitude, with both ends.

    Args:
        low: The least value, which is 0 or more.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"delta": probabilities(high=0.5)})
    """
    _ordered("probabilities", low, high, least=0)
    floor = max(low, min(1e-6, high))

    def pick(step: int) -> float:
        return min(max(float(f"{high * (floor / high) ** (step / 1000):.2g}"), low), high)

    return reals(low, high) | _with_ends(float(low), float(high), _steps(1001).map(pick))


def sizes(low: int, high: int) -> st.SearchStrategy[int]:
    """Draws whole numbers, spread over the orders of magnitude, with both ends.

    Args:
        low: The least value.
        high: The greatest value.

    Example:
        @question(points=1, inputs={"m": sizes(1, 10**6)})
    """
    _ordered("sizes", low, high)
    span = high - low

    def pick(drawn: tuple[int, int]) -> int:
        bits, step = drawn
        first = (1 << bits) >> 1
        last = min((1 << bits) - 1, span)
        return low + first + (last - first + 1) * step // 10007

    return _with_ends(low, high, st.tuples(_steps(span.bit_length() + 1), _steps(10007)).map(pick))


@st.composite
def arrays(draw: st.DrawFn, elements: st.SearchStrategy[Any], shape: Any, dtype: Any = None) -> Any:
    """Draws NumPy arrays, with every element drawn afresh.

    Args:
        elements: The strategy of one element.
        shape: A length, or a tuple of lengths. It, or any of its lengths, may be a strategy.
        dtype: The arrays' type. By default it follows from the elements.

    Example:
        @question(points=1, inputs={"points": arrays(reals(0, 1), (sizes(0, 20), 2))})
    """

    def settle(value: Any) -> Any:
        return draw(value) if isinstance(value, st.SearchStrategy) else value

    shape = settle(shape)
    sides = [settle(side) for side in (shape if isinstance(shape, tuple | list) else (shape,))]
    size = math.prod(sides)
    values = [draw(elements) for _ in range(max(size, 1))]  # one at least, to give an empty array its type
    return np.array(values, dtype)[:size].reshape(sides)


def rngs() -> st.SearchStrategy[np.random.Generator]:
    """Draws seeded NumPy generators. Each call of an answer gets a copy of its own.

    Example:
        @question(points=1, compare=False, inputs={"rng": rngs()})
    """
    return st.integers(0, 2**32 - 1).map(np.random.default_rng)


def words(shortest: int = 1, longest: int = 12, *, capitals: bool = False) -> st.SearchStrategy[str]:
    """Draws English words, among them palindromes, words with double letters and words with no vowel.

    Args:
        shortest: The least number of letters.
        longest: The greatest number of letters.
        capitals: Whether a word may hold capital letters.

    Example:
        @question(points=1, inputs={"sentence": st.lists(words(), min_size=1).map(" ".join)})
    """
    _ordered("words", shortest, longest, least=0)
    fitting = [word if capitals else word.lower() for word in (*_WORDS, "") if shortest <= len(word) <= longest]
    if not fitting:
        raise ValueError(f"words({shortest}, {longest}) has no word of that length; the longest has 11 letters")
    return _steps(len(fitting)).map(fitting.__getitem__)


def lines(*parts: Any) -> st.SearchStrategy[str]:
    """Draws text for standard input or a file, in which every line ends in a newline.

    Args:
        *parts: The lines, in order. Each is a value or a strategy. A list gives a line for each of its items, and a
            tuple gives one line, with spaces between its items.

    Example:
        @program(points=2, stdin=lines(st.lists(sizes(0, 99), max_size=5), "done"))
    """
    return _drawn(list(parts)).map(lambda drawn: "".join(f"{line}\n" for line in _lines_in(drawn)))


def _drawn(part: Any) -> st.SearchStrategy[Any]:
    """Draws every strategy inside some lists and tuples."""
    if type(part) in (list, tuple):
        return st.tuples(*map(_drawn, part)).map(type(part))
    return part if isinstance(part, st.SearchStrategy) else st.just(part)


def _lines_in(value: Any) -> Iterator[str]:
    if isinstance(value, np.ndarray):
        yield from _lines_in([tuple(row) if value.ndim > 1 else row for row in value])
    elif isinstance(value, list):
        for item in value:
            yield from _lines_in(item)
    elif isinstance(value, tuple):
        yield " ".join(map(str, value))
    else:
        yield str(value).removesuffix("\n")


def tables(columns: Mapping[str, Any], rows: Any = None, *, unique: str | None = None) -> st.SearchStrategy[Any]:
    """Draws small pandas data frames, with rows numbered from 0.

    Args:
        columns: The strategy of one cell, by column. `st.none() | reals(0, 9)` has missing cells.
        rows: The number of rows, or a strategy of it. By default it is 1 to 8.
        unique: A column in which no value is repeated. Rows that would repeat one are left out.

    Example:
        @question(points=1, inputs={"games": tables({"team": words(), "goals": sizes(0, 9)})})
    """
    import pandas

    def build(drawn: tuple[list[list[Any]], list[Any]]) -> Any:
        cells, spare = drawn  # the spare row gives an empty table its types
        frame = pandas.DataFrame(cells or [spare], columns=list(columns))
        return frame.astype({name: float for name in columns if frame[name].isna().all()})[: len(cells)]

    return st.tuples(_rows(columns, rows, unique), _drawn(list(columns.values()))).map(build)


def csv_texts(columns: Mapping[str, Any], rows: Any = None, *, unique: str | None = None) -> st.SearchStrategy[str]:
    """Draws the text of a small CSV file, with a line of column names. It does not need pandas.

    Args:
        columns: The strategy of one cell, by column. None is written as an empty cell.
        rows: The number of rows, or a strategy of it. By default it is 1 to 8.
        unique: A column in which no value is repeated. Rows that would repeat one are left out.

    Example:
        files = st.fixed_dictionaries({"marks.csv": csv_texts({"name": words(), "mark": sizes(0, 20)})})
    """

    def write(drawn: list[list[Any]]) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([list(columns), *drawn])
        return text.getvalue()

    return _rows(columns, rows, unique).map(write)


def _rows(columns: Mapping[str, Any], rows: Any, unique: str | None) -> st.SearchStrategy[list[list[Any]]]:
    for name, cells in columns.items():
        if not isinstance(cells, st.SearchStrategy):
            raise ValueError(f"The column {name!r} needs a strategy, such as st.sampled_from({cells!r})")
    if unique is not None and unique not in columns:
        raise ValueError(f"unique={unique!r} needs to be one of the columns {list(columns)}")

    def without_repeats(drawn: list[list[Any]]) -> list[list[Any]]:
        return drawn if unique is None else list({row[list(columns).index(unique)]: row for row in drawn}.values())

    counts = _steps(8).map(lambda step: step + 1) if rows is None else _drawn(rows)
    return counts.flatmap(lambda count: _drawn([list(columns.values())] * count)).map(without_repeats)
