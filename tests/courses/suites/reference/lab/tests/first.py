# ruff: noqa: F821
from nose.tools import assert_equal

assert_equal(data, [1, 4])
assert math.isclose(data[1], 4)
