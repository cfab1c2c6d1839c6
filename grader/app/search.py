"""Finds students by any spelling of their name or id."""

import difflib
import re
from collections.abc import Mapping
from functools import lru_cache

from anyascii import anyascii

from grader.tables.table import id_key


def matching(query: str, known_as: Mapping[str, str]) -> list[str]:
    """Returns the students whose text holds each word of the query, in any order, or failing that a word like it.

    Case, accents, script and punctuation do not matter. Those who match by whole words come first.
    """
    wanted = [id_key(word) for word in _words(query)]
    words = {student: _words(text) for student, text in sorted(known_as.items())}
    found = [student for student, own in words.items() if all(word in "".join(own) for word in wanted)]
    if found:
        return sorted(found, key=lambda student: sum(word not in words[student] for word in wanted))
    every = {word for own in words.values() for word in own}
    near = [set(difflib.get_close_matches(word, every, 10, 0.7)) for word in wanted[:5]]
    return [student for student, own in words.items() if all(not each.isdisjoint(own) for each in near)]


@lru_cache(maxsize=20_000)
def _words(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", anyascii(text).lower())
