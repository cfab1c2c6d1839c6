"""Rounds the floats in values that are written as Python, so that 0.06999999999999997 reads 0.07."""

import tokenize
from contextlib import suppress

from msgspec.structs import replace

from grader.model.result import Counterexample

DIGITS = 10


def tidy(value: str) -> str:
    """Rounds the long fractions in a value of one line."""
    pieces, done = [], 0
    for token, number in _numbers(value):
        if len(token.string) > DIGITS + 2 and "." in token.string and number < 1e6:
            pieces += [value[done : token.start[1]], repr(float(f"{number:.{DIGITS}g}"))]
            done = token.end[1]
    return "".join([*pieces, value[done:]])


def tidy_pair(got: str, expected: str) -> tuple[str, str]:
    """Rounds two values, unless that would hide how they differ."""
    pair = tidy(got), tidy(expected)
    ours, right = ([number for _, number in _numbers(value)] for value in pair)
    return (got, expected) if ours == right else pair


def tidy_example(example: Counterexample) -> Counterexample:
    got, expected = tidy_pair(example.got, example.expected)
    return replace(example, got=got, expected=expected)


def _numbers(value: str) -> list[tuple[tokenize.TokenInfo, float]]:
    found = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # it may be cut short, or an exception's message
        for token in tokenize.generate_tokens(iter([value]).__next__) if "\n" not in value else ():
            if token.type == tokenize.NUMBER:
                found.append((token, float(token.string)))
    return found
