"""A shop's till."""


class OutOfStock(Exception):
    """Raised with the item's name."""


class Basket:
    def add(self, item, count=1):
        raise NotImplementedError


def total(prices):
    raise NotImplementedError


def mean(prices):
    raise NotImplementedError
