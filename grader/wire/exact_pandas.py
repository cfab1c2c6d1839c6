"""Adds pandas' types to those that cross exactly, with their dtypes, labels and names."""

from typing import Any

import numpy as np

from grader.wire.exact import FIXED, SHARED, Fixed, Shared, type_name


class _Pandas:
    """Imports pandas on first use. This module cannot wait so long: a confined child may be unable to read it."""

    def __getattr__(self, name: str) -> Any:
        import pandas

        return getattr(pandas, name)


pd = _Pandas()
_ARRAY = SHARED["numpy.ndarray"]


def pandas_form(value: Any) -> str:
    """Returns the name under which one of pandas' values is listed."""
    if isinstance(value, pd.Index) and not isinstance(value, pd.RangeIndex | pd.MultiIndex):
        return "pandas.Index"
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return "pandas.array"
    if isinstance(value, pd.api.extensions.ExtensionDtype) and not isinstance(value, pd.CategoricalDtype):
        return "pandas.dtype"
    return type_name(type(value))


def _column(values: Any) -> tuple[Any, ...]:
    """Takes apart a series, an index or one of pandas' arrays."""
    if isinstance(values.dtype, np.dtype):
        return None, *_ARRAY.parts(values.to_numpy())
    return values.dtype, *values.tolist()


def _values(column: tuple[Any, ...]) -> Any:
    dtype, *items = column
    return _ARRAY.fill(None, items) if dtype is None else pd.array(items, dtype=dtype)


def _index(name: Any, frequency: str | None, column: tuple[Any, ...]) -> Any:
    values = _values(column)
    index = pd.Index(values, dtype=values.dtype, name=name, tupleize_cols=False)
    return type(index)(index, freq=frequency) if frequency and not isinstance(index, pd.PeriodIndex) else index


def _series(column: tuple[Any, ...], index: Any = None, name: Any = None) -> Any:
    values = _values(column)
    return pd.Series(values, index, values.dtype, name)


def _fill_series(series: Any, parts: list[Any]) -> Any:
    return _in_place(series, _series(*parts))


def _fill_frame(frame: Any, parts: list[Any]) -> Any:
    index, labels, *columns = parts
    new = pd.DataFrame(dict(enumerate(map(_series, columns))), index=pd.RangeIndex(len(index)))
    new.index, new.columns = index, labels
    return _in_place(frame, new)


def _in_place(old: Any, new: Any) -> Any:
    if old is None:
        return new
    old.__init__(new)
    return old


def _moment(instant: Any, zone: Any) -> Any:
    return pd.Timestamp(instant).tz_localize("UTC").tz_convert(zone) if zone else pd.Timestamp(instant)


FIXED.update(
    {
        "pandas.NAType": Fixed(lambda _: (), lambda: pd.NA),
        "pandas.NaTType": Fixed(lambda _: (), lambda: pd.NaT),
        "pandas.Timestamp": Fixed(lambda time: [time.to_datetime64(), time.tz and str(time.tz)], _moment),
        "pandas.Timedelta": Fixed(lambda span: [span.to_timedelta64()], lambda span: pd.Timedelta(span)),
        "pandas.Period": Fixed(lambda period: [str(period), period.freqstr], lambda *parts: pd.Period(*parts)),
        "pandas.Interval": Fixed(lambda span: [span.left, span.right, span.closed], lambda *parts: pd.Interval(*parts)),
        "pandas.dtype": Fixed(lambda dtype: [str(dtype)], lambda name: pd.api.types.pandas_dtype(str(name))),
        "pandas.CategoricalDtype": Fixed(
            lambda dtype: [dtype.categories, dtype.ordered], lambda *parts: pd.CategoricalDtype(*parts)
        ),
        "pandas.array": Fixed(lambda array: [_column(pd.Series(array))], lambda column: _series(column).array),
        "pandas.Index": Fixed(lambda index: [index.name, getattr(index, "freqstr", None), _column(index)], _index),
        "pandas.RangeIndex": Fixed(
            lambda index: [range(index.start, index.stop, index.step), index.name],
            lambda *parts: pd.RangeIndex.from_range(*parts),
        ),
        "pandas.MultiIndex": Fixed(
            lambda index: map(index.get_level_values, range(index.nlevels)),
            lambda *levels: pd.MultiIndex.from_arrays(levels),
        ),
    }
)
SHARED.update(
    {
        "pandas.Series": Shared(lambda series: [_column(series), series.index, series.name], _fill_series),
        "pandas.DataFrame": Shared(
            lambda frame: [frame.index, frame.columns, *(_column(column) for _, column in frame.items())], _fill_frame
        ),
    }
)
