def first(n):
    """
    >>> first(1)
    2
    """
    raise NotImplementedError


def second(n):
    """
    >>> second(2)
    6
    """
    raise NotImplementedError


# A number.
third = None
