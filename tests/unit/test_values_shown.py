"""A large wrong result is shown by the part that differs."""

import numpy as np
import pytest

from grader.checks.expectations import tree_of
from grader.checks.values_shown import values_shown
from grader.wire.calls import Returned


@pytest.mark.parametrize("dtype", [float, np.float32, int])
def test_the_cell_shown_of_a_wide_array_is_the_wrong_one(dtype):
    right = np.arange(2000, dtype=dtype).reshape(4, 500)
    wrong = right.copy()
    wrong[3, 5] += 100
    shown = values_shown(Returned(tree_of(wrong)), Returned(tree_of(right)), 1e-6, 1e-9)
    assert (shown.part, float(shown.got), float(shown.expected)) == ("[3][5]", 1605, 1505)
