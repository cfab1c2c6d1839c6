"""Looks at an answer's replies as a whole: whether they match a known mistake's, or never change."""

import math
import zlib
from collections.abc import Mapping, Sequence
from itertools import islice

from grader.checks.compare import comparable, leaves, normal
from grader.checks.failures import disagreement
from grader.checks.suite import Check, CheckSuite
from grader.checks.trial import Trial, object_in
from grader.wire.calls import Raised, Reply, Returned
from grader.wire.tree import tag_of

_LEAVES_COMPARED = 2000  # of each reply, when students are grouped by behaviour


def are_alike(suite: CheckSuite, ours: Sequence[Reply], theirs: Sequence[Reply]) -> bool:
    """Says whether two answers replied in the same way on one case."""
    return len(ours) == len(theirs) and all(
        one == other or _is_same_slip(one, other) or not disagreement(suite, one, other)
        for one, other in zip(ours, theirs, strict=True)
    )


def is_constant(trials: Sequence[Trial]) -> bool:
    """Says whether an answer always gave one value, or only containers filled with one and the same value."""
    replies = (reply for trial in trials for reply in trial.own_replies)
    trees = [reply.value for reply in replies if isinstance(reply, Returned) and not object_in(reply)]
    if all(trial.case == trials[0].case for trial in trials):  # with one case, there is only one thing to give
        return False
    if any(tag_of(tree) == "run" for tree in trees):  # its tree holds the input too
        return len({repr(list(leaves(comparable(tree)))) for tree in trees}) == 1
    if all(tree == trees[0] for tree in trees):
        return bool(trees)
    first: list[object] = []
    for tree in trees:
        remaining = leaves(comparable(tree))
        while parts := list(islice(remaining, _LEAVES_COMPARED)):
            first = first or parts[:1]
            if parts != first * len(parts):
                return False
    return True


def is_constant_but_for_corners(trials: Mapping[Check, Sequence[Trial]]) -> bool:
    """Says whether an answer gave one value in every check that is no corner. A crash or a missing `return` is none."""
    ordinary = [trial for check, some in trials.items() if not check.corner for trial in some]
    replies = (reply for trial in ordinary for reply in trial.own_replies)
    return all(isinstance(reply, Returned) and reply.value is not None for reply in replies) and is_constant(ordinary)


def behaviour_digest(trials: Sequence[Trial]) -> str:
    """Returns a digest that is equal for replies that agree to five digits, whatever their containers."""
    words = []
    for reply in (reply for trial in trials for reply in trial.own_replies):
        if isinstance(reply, Returned):
            values = islice(leaves(comparable(reply.value)), _LEAVES_COMPARED)
            words += [_word(normal(value, whole=True)) for value in values]
        else:
            words.append(reply.ancestry[0] if isinstance(reply, Raised) else type(reply).__name__)
    return f"{zlib.crc32(' '.join(words).encode(errors='replace')):08x}"


def _word(value: object) -> str:
    return f"{value:.5g}" if type(value) is float else f"{value:x}" if type(value) is int else str(value)


def _is_same_slip(one: Reply, other: Reply) -> bool:
    """Says whether two replies differ in nothing that matters for a hint.

    Objects cannot be told apart; and where `math` raises, NumPy gives NaN or infinity.
    """
    undefined = [_is_undefined(reply) for reply in (one, other)]
    if any(undefined):
        return all(undefined) or isinstance(one, Raised) or isinstance(other, Raised)
    if isinstance(one, Returned) and isinstance(other, Returned) and tag_of(other.value) == "set":
        ours, theirs = (sorted(map(repr, leaves(comparable(each.value)))) for each in (one, other))
        return ours == theirs  # a check may take a set's members in any container and order
    return bool(object_in(one) and object_in(other))


def _is_undefined(reply: Reply) -> bool:
    return isinstance(reply, Returned) and isinstance(reply.value, float) and not math.isfinite(reply.value)
