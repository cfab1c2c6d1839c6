"""Stands in for the terminal during one case: it supplies the input, and records all that happens in order."""

import builtins
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from grader.wire.run import END_OF_INPUT, ERROR, PRINTED, PROMPT, TYPED, Event

MAX_READS_PAST_THE_END = 1000


class EndlessOutput(BaseException):
    """Code has printed far more than the reference does."""


class EndlessReading(BaseException):
    """Code goes on asking for input after the input has ended."""


class Terminal:
    """One case's standard streams.

    Each kind of output is kept up to `byte_limit`. Past that, printing ends the case if `is_compared`, and is otherwise
    passed over.
    """

    current: "Terminal | None" = None

    def __init__(self, stdin: str, byte_limit: int, is_compared: bool) -> None:
        self.unread = io.BytesIO(stdin.encode(errors="surrogatepass"))
        self.is_compared = is_compared
        self.room = dict.fromkeys((PRINTED, ERROR, PROMPT), byte_limit)
        self.log: list[tuple[str, bytearray]] = []
        self.reads_past_the_end = 0
        self.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard(self)), "utf-8", "surrogatepass")
        self.earlier_stdout = sys.stdout

    def events(self) -> list[Event]:
        return [(kind, data.decode(errors="replace").replace("\r\n", "\n")) for kind, data in self.log]

    def write(self, kind: str, data: bytes) -> None:
        self.catch_up()
        self.record(kind, data)

    def catch_up(self) -> None:
        """Takes in what was written to the stream that this one replaced, which code may have kept."""
        with suppress(ValueError, AttributeError):  # it is closed, or is no stream
            self.earlier_stdout.flush()

    def record(self, kind: str, data: bytes) -> None:
        self.room[kind] -= len(data)
        if self.room[kind] < 0:
            if kind == PRINTED and self.is_compared:
                raise EndlessOutput
        elif kind != PROMPT and self.log and self.log[-1][0] == kind:
            self.log[-1][1].extend(data)
        else:
            self.log.append((kind, bytearray(data)))

    def read_line(self, size: int) -> bytes:
        """Gives one line at a time, as a terminal does, so that the record shows when each was asked for."""
        self.catch_up()
        if line := self.unread.readline(size):
            self.log.append((TYPED, bytearray(line)))
            return line
        self.reads_past_the_end += 1
        if self.reads_past_the_end > MAX_READS_PAST_THE_END:
            raise EndlessReading
        if not self.log or self.log[-1][0] != END_OF_INPUT:
            self.log.append((END_OF_INPUT, bytearray()))
        return b""

    @contextmanager
    def attached(self, argv: list[str]) -> Iterator[None]:
        """Takes the place of the standard streams, `input` and the command line."""
        saved, ask = (sys.stdin, sys.stdout, sys.stderr, sys.argv), builtins.input
        stdout, stderr = (
            io.TextIOWrapper(_Screen(self, kind), "utf-8", "backslashreplace", "\n", write_through=True)  # type: ignore[type-var]
            for kind in (PRINTED, ERROR)
        )

        def input(prompt: object = "", /) -> str:
            self.write(PROMPT, str(prompt).encode(errors="backslashreplace"))
            if line := sys.stdin.readline():
                return line.removesuffix("\n")
            raise EOFError("EOF when reading a line")

        self.catch_up()
        Terminal.current, sys.stdin = self, self.stdin
        sys.stdout, sys.stderr, sys.argv, builtins.input = stdout, stderr, argv, input
        originals = {name: vars(sys)[name] for name in ("__stdin__", "__stdout__", "__stderr__")}
        vars(sys).update(__stdin__=self.stdin, __stdout__=stdout, __stderr__=stderr)
        try:
            yield
            self.catch_up()
        finally:
            Terminal.current = None
            vars(sys).update(originals)
            replacement = sys.stdout  # code may have wrapped the stream in a buffer of its own
            (sys.stdin, sys.stdout, sys.stderr, sys.argv), builtins.input = saved, ask
            if replacement is not stdout and isinstance(replacement, io.TextIOWrapper) and not replacement.closed:
                replacement.flush()


class _Screen(io.BufferedIOBase):
    def __init__(self, terminal: Terminal, kind: str) -> None:
        self.terminal, self.kind = terminal, kind

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.terminal.write(self.kind, data)
        return len(data)

    def close(self) -> None:
        pass


class _Keyboard(io.RawIOBase):
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        line = self.terminal.read_line(len(buffer))
        buffer[: len(line)] = line
        return len(line)
