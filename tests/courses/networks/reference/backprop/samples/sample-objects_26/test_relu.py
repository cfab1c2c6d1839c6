import unittest

import layers
import numpy as np


class Relu(unittest.TestCase):
    def setUp(self):
        self.entries = np.linspace(-10, 10, 41)

    def test_positive_part(self):
        for entry, got in zip(self.entries, layers.relu(self.entries)):
            with self.subTest(entry=entry):
                self.assertAlmostEqual(got, max(entry, 0))


if __name__ == "__main__":
    unittest.main()
