"""The strategies of words, lines and tables."""

import io

import pandas as pd
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from grader.strategies import arrays, csv_texts, lines, reals, sizes, tables, words

QUICK = settings(derandomize=True, max_examples=30, deadline=None, database=None)
COLUMNS = {"name": words(), "note": st.just('a, "b"'), "mark": st.none() | reals(0, 9)}


def simplest(strategy, condition=lambda value: True):
    return find(strategy, condition, settings=settings(QUICK, max_examples=300))


def test_lines_come_from_values_strategies_lists_and_tuples():
    assert simplest(lines(st.lists(sizes(0, 9), min_size=2), "done")) == "0\n0\ndone\n"
    assert simplest(lines((words(), sizes(3, 9)), "", [1.5, lines("a", "b")])) == "cat 3\n\n1.5\na\nb\n"
    assert simplest(lines(arrays(st.just(1), (2, 2)))) == "1 1\n1 1\n" and simplest(lines(st.just([]))) == ""


@QUICK
@given(words(4, 5))
def test_words_keep_to_their_lengths_and_to_small_letters(word):
    assert len(word) in (4, 5) and word.isalpha() and word.islower()


def test_words_reach_the_hard_ones():
    assert simplest(words(3), lambda word: word == word[::-1]) and simplest(words(capitals=True), str.isupper)


@QUICK
@given(tables(COLUMNS, unique="name"), csv_texts(COLUMNS, rows=3))
def test_tables_and_their_text_have_the_columns_asked_for(table, text):
    assert list(table) == list(COLUMNS) and table.name.is_unique and table.mark.dtype == float
    assert list(table.index) == list(range(len(table))) and 1 <= len(table) <= 8
    assert list(pd.read_csv(io.StringIO(text)).note) == ['a, "b"'] * 3


def test_a_table_shrinks_to_one_row_and_an_empty_one_keeps_its_types():
    assert simplest(tables({"n": sizes(0, 9)})).to_dict("list") == {"n": [0]}
    assert simplest(tables({"n": sizes(0, 9)}, rows=0)).n.dtype == int


@pytest.mark.parametrize(
    "make", [lambda: words(30, 40), lambda: tables({"n": [1, 2]}), lambda: csv_texts(COLUMNS, unique="age")]
)
def test_a_slip_is_refused_at_once(make):
    with pytest.raises(ValueError, match="needs|has no"):
        make()
