"""Stands in for a child's standard streams while no case has a terminal of its own.

Code may keep one of these from when it loaded, as `def show(text, file=sys.stdout)` does. So during such a case they
lead to its terminal.
"""

import io
import sys
from typing import Any

from grader.guest.terminal import Terminal
from grader.wire.run import ERROR, PRINTED


class Printed:
    """Keeps the start of what is printed."""

    def __init__(self, byte_budget: int) -> None:
        self.byte_budget, self.kept = byte_budget, bytearray()
        self.open_streams()

    def open_streams(self) -> None:
        self.stdout, self.stderr = (
            io.TextIOWrapper(io.BufferedWriter(_Sink(self, kind)), "utf-8", "backslashreplace")
            for kind in (PRINTED, ERROR)
        )

    def attach(self) -> None:
        sys.stdout, sys.stderr = self.stdout, self.stderr

    def take(self) -> str:
        """Returns what was printed since the last time."""
        try:
            self.stdout.flush()
            self.stderr.flush()
        except ValueError:  # student code closed or detached one
            self.open_streams()
        text = self.kept.decode(errors="replace")
        self.kept.clear()
        return text


class _Sink(io.RawIOBase):
    def __init__(self, printed: Printed, kind: str) -> None:
        self.printed, self.kind = printed, kind

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if Terminal.current:
            Terminal.current.record(self.kind, data)
        else:
            self.printed.kept += data[: self.printed.byte_budget - len(self.printed.kept)]
        return len(data)

    def close(self) -> None:
        pass


class NoInput(io.StringIO):
    """Is empty, but for the input of a case that has some."""

    def read(self, size: int | None = -1, /) -> str:
        return Terminal.current.stdin.read(size) if Terminal.current else ""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return Terminal.current.stdin.readline(size) if Terminal.current else ""
