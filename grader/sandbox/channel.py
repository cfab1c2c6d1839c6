"""Sends one request to a child and reads its response."""

import os
from collections.abc import Callable

from grader.sandbox.interface import Process
from grader.wire.framing import HEADER_BYTES, NONCE_BYTES, frame, payload_length
from grader.wire.messages import Request

TICK = 0.02  # seconds between looks at a child that is working


class Flooded(Exception):
    """The child has sent more than a response can need."""


def exchange(
    process: Process, request: Request, byte_budget: float, tick: Callable[[], None], wait: float = TICK
) -> memoryview | None:
    """Returns the encoded response, or None if the child has gone. It calls `tick` from `wait` seconds on."""
    nonce, received, start = os.urandom(NONCE_BYTES), bytearray(), -1
    process.send(frame(nonce, request))
    while (chunk := process.receive(wait)) != b"":
        wait = TICK
        if chunk:
            received += chunk
            if start < 0:
                start = received.find(nonce, max(0, len(received) - len(chunk) - NONCE_BYTES))
            if start >= 0 and len(received) >= start + HEADER_BYTES:
                end = start + HEADER_BYTES + payload_length(received[start : start + HEADER_BYTES])
                if len(received) >= end:
                    return memoryview(received)[start + HEADER_BYTES : end]
            if len(received) > byte_budget:
                raise Flooded
        tick()
    return None
