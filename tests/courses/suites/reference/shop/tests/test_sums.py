import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from till import mean, total


@pytest.mark.parametrize(("prices", "expected"), [([], 0), ([40, 31337], 31377)])
def test_total(prices, expected):
    assert total(prices) == expected


@settings(max_examples=10)
@given(st.lists(st.integers(0, 9), min_size=3))
def test_any(prices):
    assert total(prices) == sum(prices)


def test_mean():
    assert abs(mean([1, 2]) - 1.5) < 1e-9
