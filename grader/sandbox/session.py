"""One submission in a sandbox: loading it, asking it things, and starting again when a child is lost."""

import os
import signal
import time
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from grader.inside import scratch
from grader.inside.protocol import (
    HEADER,
    NONCE,
    OUT_OF_MEMORY,
    STATEMENT,
    Answered,
    Ask,
    Job,
    Load,
    Loaded,
    Trace,
    Traced,
    frame,
)
from grader.model.errors import GraderFault
from grader.model.settings import MB
from grader.sandbox.process import Process, Sandbox
from grader.sandbox.watch import SCRATCH_ENTRY_BYTES, TICK, OutOfTime, Stopped, Watch, folder_bytes, position_of
from grader.submission.read import Submission

T = TypeVar("T")
START_SECONDS = 300
MAX_SKIPPED = 100
GARBLED = "interfered with the grader's channel"
_encode = msgspec.msgpack.Encoder().encode


class Session:
    def __init__(self, sandbox: Sandbox, submission: Submission, libraries: list[str], watch: Watch) -> None:
        self.sandbox, self.submission, self.libraries, self.watch = sandbox, submission, libraries, watch
        self.process: Process | None = None
        self.skip: list[tuple[int, int, str]] = []
        self.used = False  # whether any question has run in this child

    def load(self) -> Loaded:
        """Starts a child if there is none. A statement that ends one is skipped in the next."""
        while self.process is None:
            try:
                self.start()
                self.loaded = self.exchange(Load(self.submission.sources, self.skip), Loaded, 1)
            except Stopped as stop:
                stage, source, line = stop.position or (0, 0, 0)
                known = any((source, line) == entry[:2] for entry in self.skip)
                if isinstance(stop, OutOfTime) or stage != STATEMENT or known or len(self.skip) >= MAX_SKIPPED:
                    raise
                self.skip.append((source, line, f"{stop.status} {stop.what}"))
        return self.loaded

    def start(self) -> None:
        self.process = process = self.sandbox.start(self.libraries)
        self.used, folder, size = False, self.sandbox.folder, 0
        owner = os.stat(folder) if "unprivileged-user" in self.sandbox.protections else None
        for name, data in self.submission.files.items():
            size += _place(folder, name, data, owner)
        began = time.monotonic()
        while not (greeting := process.receive(1)):
            if greeting is not None or time.monotonic() > began + START_SECONDS:
                raise GraderFault("The sandbox could not start a process.")
        self.watch.begin(process, folder, size)
        if not self.sandbox.protections:
            self.watch.excuse()

    def ask(self, jobs: list[Job]) -> Answered:
        self.load()
        if not self.used:  # what the top level left behind is not held against the first question
            self.watch.scratch_bytes = int(max(self.watch.scratch_bytes, self.left_behind()))
        self.used = True
        answered = self.exchange(Ask(jobs), Answered, len(jobs))
        room = self.watch.limits.reply_mb * MB * 2
        try:
            if (
                not len(answered.replies) == len(answered.printed) == len(jobs)
                or max(map(len, answered.replies)) > room
            ):
                raise Stopped("error", GARBLED, None)
            self.watch.check_scratch()
        except Stopped as stop:
            self.end()
            raise Stopped(stop.status, stop.what, None) from None
        return answered

    def left_behind(self) -> float:
        return folder_bytes(self.sandbox.folder, self.watch.limits.scratch_mb * MB * 2)

    def trace(self, questions: list[str]) -> Traced:
        self.load()
        return self.exchange(Trace(questions), Traced, 1)

    def exchange(self, request: Any, kind: type[T], replies: int) -> T:
        try:
            return msgspec.msgpack.decode(self.payload(request, replies), type=kind)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            self.end()
            raise Stopped("error", GARBLED, None) from None
        except Stopped:
            self.end()
            raise

    def payload(self, request: Any, replies: int) -> memoryview:
        process, limits = self.process, self.watch.limits
        assert process
        nonce, received, start = os.urandom(NONCE), bytearray(), -1
        room = max(limits.reply_mb * MB * min(replies + 1, 8), MB) + limits.output_kb * 4096 * replies
        process.send(frame(nonce, _encode(request)))
        while True:
            chunk = process.receive(TICK)
            if chunk == b"":
                raise self.death()
            if chunk:
                received += chunk
                if start < 0:
                    start = received.find(nonce, max(0, len(received) - len(chunk) - NONCE))
                if start >= 0 and len(received) >= start + HEADER:
                    end = start + HEADER + int.from_bytes(received[start + NONCE : start + HEADER], "big")
                    if len(received) >= end:
                        return memoryview(received)[start + HEADER : end]
                if len(received) > room:
                    raise Stopped("error", f"sent more than {limits.reply_mb:g} MB", position_of(process))
            self.watch.tick()

    def death(self) -> Stopped:
        assert self.process
        position = position_of(self.process)
        if self.process.killed_from_outside():
            raise GraderFault("The submission's process was killed from outside; the machine may be short of memory.")
        status = self.end()
        if status == OUT_OF_MEMORY:
            return Stopped("memory", f"used more than {self.watch.limits.memory_mb:g} MB of memory", position)
        if status == -getattr(signal, "SIGKILL", 9):
            return Stopped("error", GARBLED, position)
        return Stopped("error", "crashed Python" if status < 0 else f"ended Python (exit status {status})", position)

    def end(self) -> int:
        process, self.process = self.process, None
        if process is None:
            return 0
        status = process.end()
        scratch.empty(self.sandbox.folder)
        return status


def _place(folder: str, name: str, data: bytes, owner: os.stat_result | None) -> int:
    """Returns the scratch space taken. A name that no file can have here is left out."""
    parts = name.split("/")
    paths = [os.path.join(folder, *parts[: depth + 1]) for depth in range(len(parts))]
    with suppress(FileExistsError, IsADirectoryError, NotADirectoryError):
        os.makedirs(os.path.dirname(paths[-1]), exist_ok=True)
        with open(paths[-1], "wb") as file:
            file.write(data)
        for path in paths if owner else ():
            assert owner
            os.chown(path, owner.st_uid, owner.st_gid)
    return len(data) + SCRATCH_ENTRY_BYTES * len(parts)
