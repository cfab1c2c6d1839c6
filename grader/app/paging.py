"""Cuts a long list into pages."""

import math
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from flask import request

PAGE_SIZE = 100


class Page(NamedTuple):
    """One page of a long list."""

    rows: Sequence[object]
    number: int
    last: int
    total: int

    def url(self, number: int) -> str:
        """Returns the address of another page of the same list."""
        return "?" + urlencode({**request.args, "page": number})


def page_of(rows: Sequence[object], size: int = PAGE_SIZE) -> Page:
    """Returns the page of a list that the request asks for."""
    last = max(1, math.ceil(len(rows) / size))
    number = min(max(1, request.args.get("page", 1, type=int)), last)
    return Page(rows[(number - 1) * size : number * size], number, last, len(rows))
