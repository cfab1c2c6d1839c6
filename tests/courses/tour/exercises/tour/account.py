"""# An account"""


def deposit(balance, amount):
    """Return the new balance. Raise ValueError if the amount is negative."""
    raise NotImplementedError
