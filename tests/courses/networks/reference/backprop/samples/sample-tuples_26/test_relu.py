import numpy as np
import pytest
from layers import relu


@pytest.fixture
def ones():
    return np.ones(3)


@pytest.mark.parametrize(("entry", "expected"), [(-1, 0), (0.25, 0.25), (100, 100)])
def test_each_entry(ones, entry, expected):
    assert relu(entry * ones) == pytest.approx(expected * ones)
