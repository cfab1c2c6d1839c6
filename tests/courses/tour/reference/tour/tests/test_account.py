import pytest
from account import deposit


def test_adds():
    assert deposit(10, 5) == 15
    assert deposit(10, 0) == 10


def test_refuses():
    with pytest.raises(ValueError):
        deposit(10, -1)
