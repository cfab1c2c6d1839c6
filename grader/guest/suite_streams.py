"""Stands in for the standard streams of a student's code, while a test suite is calling it."""

import io
from collections.abc import Callable
from typing import Any


class Unsent:
    """What has been written since the last message, up to `room` characters."""

    def __init__(self) -> None:
        self.texts: list[tuple[bool, str]] = []  # see `Message.printed`
        self.room = self.size = 0

    def add(self, is_error: bool, text: str) -> None:
        if (left := self.room - self.size) > 0:
            self.size += len(text) + 4
            self.texts.append((is_error, str.encode(text[:left], errors="replace").decode()))

    def take(self) -> list[tuple[bool, str]]:
        texts, self.texts, self.size = self.texts, [], 0
        return texts


class Output(io.TextIOBase):
    """Stands in for standard output or error. What is written goes with the next message."""

    encoding = "utf-8"

    def __init__(self, printed: Unsent, is_error: bool) -> None:
        self.printed, self.is_error = printed, is_error

    def write(self, text: str) -> int:
        self.printed.add(self.is_error, text)
        return len(text)

    def close(self) -> None:
        pass


class Input(io.TextIOBase):
    """Stands in for standard input, and reads the test's."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self.ask = ask

    def read(self, size: int | None = -1) -> str:
        return str(self.ask("stdin", "read", size))

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return str(self.ask("stdin", "readline", size))
