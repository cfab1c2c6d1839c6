"""Holds the version of the grader, which the build reads too."""

__version__ = "0.2.0"
