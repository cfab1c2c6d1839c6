"""Small pieces of wording that every output shares."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Control characters but tab and newline, direction overrides, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out whatever a terminal would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


@lru_cache(maxsize=1024)  # a class has few different scores
def points(value: float | None) -> str:
    """Writes a score with at most two decimals, or "" for None."""
    return "" if value is None else f"{value:.2f}".rstrip("0").rstrip(".")


def signed(value: float) -> str:
    """Writes points with their sign, as in "+1.5"."""
    return f"{'+' if value > 0 else ''}{points(value)}"


def counted(amount: float, noun: str) -> str:
    """Writes an amount with its noun, as in "1 point" or "2.5 points"."""
    return f"{points(amount)} {noun}{'' if points(amount) == '1' else 's'}"


def listed(items: Sequence[str]) -> str:
    """Joins words as a sentence would, as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
