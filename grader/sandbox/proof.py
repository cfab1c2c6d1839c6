"""Runs the start-up proof, which a back end must pass before it is given student code."""

import os
import tempfile
from collections.abc import Iterable

import msgspec

from grader.model.errors import GraderFault
from grader.model.settings import MB
from grader.sandbox import channel
from grader.sandbox.interface import Process
from grader.wire.framing import START_SECONDS
from grader.wire.messages import Probe

CANNOT_START = "cannot be started"
_SHOWN = 5


def breaches(child: Process, secrets: Iterable[str]) -> str:
    """Has a new child try what student code must not do, and ends it. Returns what worked, in words, or "".

    The child leaves a file in its scratch folder, which the caller must empty.
    """
    with tempfile.NamedTemporaryFile(prefix="grader-") as canary:
        probe = Probe(list(map(os.fsencode, secrets)), os.fsencode(canary.name))
        response = channel.exchange(child, probe, MB, lambda: None) if child.receive(START_SECONDS) else None
        if response is None and child.was_killed_from_outside():
            raise GraderFault("The sandbox's first process was killed from outside.")
        child.end()
    return CANNOT_START if response is None else "; ".join(msgspec.msgpack.decode(response, type=list[str])[:_SHOWN])
