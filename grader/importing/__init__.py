"""Brings an assignment over from nbgrader, otter-grader, unittest or pytest. Solutions run only in the sandbox."""
