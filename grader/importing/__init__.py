"""Brings an assignment over from nbgrader, otter-grader, unittest or pytest. Nothing here runs the source."""
