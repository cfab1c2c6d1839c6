"""Strategies that several questions share."""

from hypothesis import strategies as st


def int_lists(min_size=0):
    """Lists from a narrow range, so that items repeat."""
    return st.lists(st.integers(-4, 11), min_size=min_size, max_size=12)
