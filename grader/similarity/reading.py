"""Parses the class's work in a process of its own, since text can be made to stall or crash Python's parser."""

import gc
import multiprocessing
import signal
from collections.abc import Sequence
from functools import partial

from grader.model.findings import Finding
from grader.similarity.traits import Traits
from grader.similarity.work import Handout, PassedOver, Work, traits_of

_SECONDS = 8  # for one student; the longest code that is compared takes about one


def read_all(works: Sequence[Work], handout: Handout) -> list[tuple[Traits, list[Finding]]]:
    """Returns the traits and the findings of each piece of work, in order."""
    found: list[tuple[Traits, list[Finding]]] = []
    context = multiprocessing.get_context("spawn")  # the marking app has threads, so it must not fork
    while len(found) < len(works):
        with context.Pool(1, _prepare) as pool:
            replies = pool.imap(partial(traits_of, handout=handout), works[len(found) :])
            try:
                while len(found) < len(works):
                    found.append(replies.next(_SECONDS))
            except multiprocessing.TimeoutError:
                traits, _ = traits_of(works[len(found)]._replace(text={}), handout)
                found.append((traits, [PassedOver.TOO_SLOW.found(seconds=_SECONDS)]))
    return found


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent ends this process
    gc.set_threshold(100_000)  # syntax trees are many objects, with no cycles
