"""Strings, dicts, sets and a public data file."""

from collections import Counter

from hypothesis import strategies as st

from grader import public_file, question

ORDER = 3

WORDS = public_file("words.txt").read_text("utf-8").split()

texts = st.lists(st.sampled_from(["the ", "The ", "cat ", "CAT\n", "naïve\t", "a", " "]), max_size=12).map("".join)
jumbles = st.sampled_from(WORDS).flatmap(st.permutations).map("".join)


@question(points=3, inputs={"text": texts}, pinned=[{"text": ""}])
def word_counts(text):
    return dict(Counter(text.lower().split()))


@word_counts.mistake('"The" and "the" are the same word.')
def keeps_case(text):
    return dict(Counter(text.split()))


@question(points=3, inputs={"word": jumbles}, pinned=[{"word": "xyz"}, {"word": "teas"}])
def anagrams(word):
    return {other for other in WORDS if sorted(other) == sorted(word)}


@anagrams.mistake("It matters how often each letter occurs.")
def compares_sets(word):
    return {other for other in WORDS if set(other) == set(word)}
