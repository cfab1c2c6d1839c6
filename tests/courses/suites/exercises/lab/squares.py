"""Squares."""


def squares(n):
    raise NotImplementedError


def sum_of_squares(n):
    """Use `squares`."""
    raise NotImplementedError


data = None
