"""Sends to a confined child and receives from it, over a socket and without ever blocking on it."""

import select
import socket
from contextlib import suppress


class SocketEnd:
    """The judge's end of a child's channel. Its methods are those of `interface.Process`."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.channel.setblocking(False)
        self.unsent = memoryview(b"")
        self.poll = select.poll()
        self.poll.register(self.channel, select.POLLIN)

    def send(self, data: bytes | bytearray) -> None:
        self.unsent = memoryview(data)

    def receive(self, seconds: float) -> bytes | None:
        if self.unsent:
            with suppress(BlockingIOError, ConnectionError):
                self.unsent = self.unsent[self.channel.send(self.unsent) :] or memoryview(b"")
            self.poll.modify(self.channel, select.POLLIN | (select.POLLOUT if self.unsent else 0))
        self.poll.poll(seconds * 1000)
        try:
            return self.channel.recv(2**17)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""
