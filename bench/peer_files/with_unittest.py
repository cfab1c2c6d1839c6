"""unittest with gradescope-utils, on stored cases. Run in a submission's folder."""

import importlib
import sys
import unittest

import stored
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner


class Checks(unittest.TestCase):
    pass


def main():
    sys.dont_write_bytecode = True  # a submission is new to every grader
    sys.path.insert(0, "")
    for name, (exercise, _, points, _) in stored.CHECKS.items():

        def test(self, name=name, exercise=exercise):
            stored.run(name, vars(importlib.import_module(exercise)))

        setattr(Checks, f"test_{name}", weight(points)(test))
    JSONTestRunner(stream=sys.stdout).run(unittest.defaultTestLoader.loadTestsFromTestCase(Checks))


if __name__ == "__main__":
    main()
