"""Real pandas results, through the encoder, the decoder and the comparator."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from grader import choice
from grader.checks.alignment import aligned
from grader.checks.compare import difference, normal
from grader.checks.expectations import tree_of
from grader.checks.observation import DEFAULT_VALUE_IGNORES
from grader.wire.decode import inert_value
from grader.wire.literals import literal

T = pd.DataFrame(
    {
        "town": ["Ayr", "Bude", "Ayr", "Cork", None],
        "year": [2020, 2020, 2021, 2021, 2021],
        "rain": [71.25, 83.5, np.nan, 97.75, 64.5],
        "day": pd.to_datetime(["2020-01-05", "2020-07-01", None, "2021-03-28", "2021-12-31"]),
    }
)
WET = T[T.rain > 80]
BY_TWO = T.groupby(["town", "year"]).rain.mean()
PIVOT = T.pivot_table(index="town", columns="year", values=["rain"], aggfunc=["sum", "max"])
ZONED = T.day.dt.tz_localize("Europe/Paris")
ROWS, NUMBERS = ["row order"], DEFAULT_VALUE_IGNORES


def said(got, expected, ignore=()):
    got, expected = (normal(inert_value(tree_of(value))) for value in (got, expected))
    return str(difference(*aligned(got, expected, ignore), 1e-6, 1e-9) or "")


SAME = {
    "categories": (T.astype({"town": "category"}), T, ()),
    "nullable": (T.convert_dtypes(), T, ()),
    "objects": (T.astype(object), T, ()),
    "time units": (T.astype({"day": "M8[ns]"}), T.astype({"day": "M8[s]"}), ()),
    "dates": (T.day.dt.date, T.day, ()),
    "zones": (ZONED.dt.tz_convert("UTC"), ZONED, ()),
    "durations": ((T.day - T.day[0]).astype("m8[ns]"), T.day - T.day[0], ()),
    "dates as labels": (T.set_index("day").rain + 1e-9, T.set_index("day").rain, ()),
    "periods": (T.groupby(T.day.dt.to_period("Y")).size(), T.day.dt.to_period("Y").value_counts(sort=False), ()),
    "bins": (pd.cut(T.rain, [0, 80, 99]).value_counts(), T.groupby(pd.cut(T.rain, [0, 80, 99])).size(), ROWS),
    "two levels": (BY_TWO[::-1] * (1 + 1e-9), BY_TWO, ROWS),
    "a missing level": (T.set_index(["town", "day"])[::-1], T.set_index(["town", "day"]), ROWS),
    "pivot": (PIVOT.iloc[::-1, ::-1], PIVOT, ["row order", "column order"]),
    "counts": (T.groupby("year").size(), T.year.value_counts(), ROWS),
    "an index": (T.columns, list(T), ()),
    "left-over numbers": (WET.reset_index(drop=True), WET, NUMBERS),
    "an array for a column": (WET.town.to_numpy(), WET.town, NUMBERS),
    "no rows": (T[T.rain > 999], T[:0].reset_index(drop=True), NUMBERS),
    "any labels": (T.set_axis(list("abcde")), T.set_axis(list("vwxyz")), ["row labels"]),
    "repeated rows": (T.iloc[[0, 1, 0]], T.iloc[[0, 0, 1]], ROWS),
    "repeated columns": (T[["year", "rain", "year"]], T[["year", "year", "rain"]], ["column order"]),
    "inside others": ({"a": (1, T[::-1])}, {"a": (1, T)}, ROWS),
    "mixed items": ([None, "a", 2, datetime.date.min], [2.0, datetime.date.min, None, "a"], ["order"]),
    "near ties": ([(0.3, 1), (0.1 + 0.2, 2)], [(0.3, 2), (0.1 + 0.2, 1)], ["order"]),
    "a set for a list": ({"b", "a"}, np.array(["a", "b"]), ["order"]),
    "sparse": (sparse.eye(5000, 10**9, format="coo") * (1 + 1e-9), sparse.eye(5000, 10**9, format="csr"), ()),
    "dense for sparse": (np.eye(2), sparse.csc_array(np.eye(2)), ()),
    "a list in a tuple": ((2, ["b", "a"]), (2, ["a", "b"]), ["order"]),
}
DIFFERENT = {
    "missing": (T.drop(columns="rain"), T, (), "missing 'rain'."),
    "extra": (WET.reset_index(), WET, NUMBERS, "unexpected 'index'."),
    "renamed": (T.rename(columns={"rain": "Rain"}), T, (), "missing 'rain'; unexpected 'Rain'"),
    "in the labels": (T.set_index("town"), T, NUMBERS, "'town' should be a column"),
    "not in the labels": (T, T.set_index("town"), NUMBERS, "'town' should be the row labels"),
    "column order": (T.iloc[:, ::-1], T, ROWS, "right names, in another order"),
    "rows": (WET, T, ROWS, "expected 5 rows, got 2"),
    "row order": (T[::-1], T, NUMBERS, "right rows, but row 0"),
    "order of counts": (T.groupby("year").size(), T.year.value_counts(), NUMBERS, "right rows"),
    "numbers of a function": (WET.reset_index(drop=True), WET, (), "Wrong row labels, first in row 0"),
    "real labels": (BY_TWO.reset_index(drop=True), BY_TWO, NUMBERS, "Wrong row labels"),
    "labels move with rows": (pd.Series({"a": 1, "b": 2}), pd.Series({"b": 1, "a": 2}), ROWS, "Wrong"),
    "counted numbers": (pd.Series([5, 5]).value_counts(), pd.Series([6, 6]).value_counts(), NUMBERS, "row labels"),
    "cell": (T.replace(97.75, 1.0), T, (), "Wrong value, first in column 'rain', row 3"),
    "own row": (T.replace(97.75, 1.0)[::-1], T, [*ROWS, *NUMBERS], "column 'rain', row 1"),
    "gap": (T.replace(97.75, np.nan), T, (), "Missing value, first in column 'rain', row 3"),
    "text for numbers": (T.astype({"year": str}), T, (), "expected a number, got a string"),
    "no zone": (T.day, ZONED, (), "Wrong value, first in row 0"),
    "frame for series": (T[["rain"]], T.rain, NUMBERS, "expected a series, got a data frame"),
    "how often": (T.iloc[[0, 1, 1]], T.iloc[[0, 0, 1]], ROWS, "row 2"),
    "sparse": (sparse.eye(3, k=1), sparse.eye(3), (), "The result is not right at position `[0, 0]`"),
    "sparse for dense": (sparse.eye(2, 10**9), np.eye(2), (), "expected 2 rows of 2, got 2 rows of 1000000000"),
    "inside a pair": ([(2, 1), (3, 4)], [(3, 4), (1, 2)], ["order"], "The result is not right at position `[0][0]`"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_data_agrees(name):
    assert said(*SAME[name]) == ""


@pytest.mark.parametrize("name", DIFFERENT)
def test_a_difference_is_named_without_an_expected_cell(name):
    *values, words = DIFFERENT[name]
    assert words in said(*values)
    assert not any(cell in said(*values) for cell in ("Ayr", "Cork", "97.75", "2021"))


@pytest.mark.parametrize(
    "odd", [10**5000, Decimal("sNaN"), (1, np.arange(2)), T, object()], ids=lambda odd: type(odd).__name__
)
def test_any_cell_or_label_gets_a_finding_and_can_be_shown(odd):
    parts = tree_of([odd, 1])
    column = ["objects", *parts[1:], [2]]
    for names in (parts, tree_of(["a", "b"])):
        tree = ["frame", names, parts, ["list", None], ["list", column, column]]
        pair = aligned(inert_value(tree), pd.DataFrame({"a": [1, 2], "b": [3, 4]}), ROWS)
        assert str(difference(*pair, 0, 0)).startswith(("Wrong", "Missing")) and literal(tree).startswith("pd.")


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.tuples(*[st.sampled_from([0.5, 1.0, 1.0000005, "a", None])] * 2), min_size=1), st.randoms())
def test_shuffled_rows_agree_despite_rounding_until_one_changes(rows, random):
    jittered = [[cell * (1 + random.uniform(-1e-7, 1e-7)) if type(cell) is float else cell for cell in r] for r in rows]
    random.shuffle(jittered)
    assert said(jittered, rows, ["order"]) == ""
    jittered[0][1] = 7.0
    assert said(jittered, rows, ["order"])


@pytest.mark.parametrize("table", [T, T.rain, sparse.eye(2, format="csr")], ids=["frame", "series", "sparse"])
def test_a_list_that_holds_a_table_names_no_option_of_a_choice(table):
    got = normal(inert_value(tree_of([table])))
    assert str(choice("a", options="abc", points=1).type_problem(got)).startswith("Answer with a string")
