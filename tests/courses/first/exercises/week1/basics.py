"""# Functions that talk"""


def countdown(n):
    """Print the numbers from `n` down to 1, a line each, and then `Go!`.

    >>> countdown(2)
    2
    1
    Go!
    """
    raise NotImplementedError


def ask_age():
    """Ask until the answer is a whole number, and return it. Say `Not a number` after each other answer.

    >>> ask_age()
    Age: old
    Not a number
    Age: 7
    7
    """
    raise NotImplementedError


def is_known(word):
    """Say whether `word` is a line of known.txt.

    >>> is_known("level")
    True
    """
    raise NotImplementedError


def log_total(numbers):
    """Add a line with the sum of `numbers` to the end of totals.txt, which may not exist yet."""
    raise NotImplementedError


def without_repeats(items):
    """Return a list of the items in the order in which they first come.

    >>> without_repeats([2, 1, 2])
    [2, 1]
    """
    raise NotImplementedError
