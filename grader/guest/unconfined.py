"""The entry point of a child that is started afresh and not confined. It works on every system."""

import mmap
import os
import queue
import sys
import threading
from collections.abc import Callable

import msgspec

from grader.guest.server import Server
from grader.wire.framing import PAGE_BYTES
from grader.wire.messages import Setup


class Requests:
    """Reads the judge's pipe in a thread of its own, and ends the process when the judge has gone.

    The pipe closes on every system when the judge dies, even while student code is in an endless loop.
    """

    def __init__(self, descriptor: int) -> None:
        self.chunks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.unread = b""
        threading.Thread(target=self.follow, args=(descriptor, os.read, os._exit), daemon=True).start()

    def follow(self, descriptor: int, read: Callable[[int, int], bytes], end: Callable[[int], object]) -> None:
        try:
            while chunk := read(descriptor, 2**16):
                self.chunks.put(chunk)
        finally:
            end(1)

    def read(self, size: int) -> bytes:
        data = self.unread or self.chunks.get()
        self.unread = data[size:]
        return data[:size]


def main() -> None:
    """Serves one submission. The argument names a file that holds the position page, and then the setup."""
    requests, responses, nowhere = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    with open(sys.argv[1], "r+b") as file:
        page = mmap.mmap(file.fileno(), PAGE_BYTES)
        file.seek(PAGE_BYTES)
        server = Server(msgspec.msgpack.decode(file.read(), type=Setup))
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    server.serve(Requests(requests).read, responses, memoryview(page).cast("q"))  # type: ignore[arg-type]
