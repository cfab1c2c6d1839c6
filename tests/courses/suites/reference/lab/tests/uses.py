# ruff: noqa: F821
original = squares
del squares
try:
    sum_of_squares(1)
except NameError:
    pass
else:
    raise AssertionError("sum_of_squares does not use squares")
finally:
    squares = original
assert [sum_of_squares(n) for n in (1, 2)] == [1, 5]
