import numpy as np
from layers import relu


def test_negative_entries():
    assert list(relu(np.array([-1.0, 2.0]))) == [0, 2]
