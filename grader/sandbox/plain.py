"""Separate processes and time limits only. For a user's own code, on any system."""

import mmap
import os
import queue
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection
from contextlib import suppress

import msgspec

from grader.inside.protocol import PAGE, Setup
from grader.sandbox.process import Usage, environment, python_command


class PlainSandbox:
    protections: tuple[str, ...] = ()

    def __init__(self) -> None:
        self.home = tempfile.mkdtemp(prefix="grader-")
        self.folder, self.shared = os.path.join(self.home, "scratch"), os.path.join(self.home, "shared")
        os.mkdir(self.folder)
        self.early: PlainProcess | None = None

    def configure(self, setup: Setup) -> None:
        with open(self.shared, "w+b") as file:
            file.write(bytes(PAGE) + msgspec.msgpack.encode(setup))
            file.flush()
            self.page = mmap.mmap(file.fileno(), PAGE)

    def start_early(self, libraries: Collection[str]) -> None:
        """Lets the next child import its libraries while the judge imports its own."""
        self.early = self.start(libraries)

    def start(self, libraries: Collection[str]) -> "PlainProcess":
        early, self.early = self.early, None
        if early:
            return early
        self.page[:] = bytes(PAGE)
        return PlainProcess([*python_command("plain"), self.shared, *libraries], self.folder, self.page)

    def close(self) -> None:
        if self.early:
            self.early.end()
        with suppress(AttributeError, BufferError):
            self.page.close()
        shutil.rmtree(self.home, ignore_errors=True)


class PlainProcess:
    """Windows cannot wait on a pipe with a time-out, so threads do the waiting."""

    def __init__(self, command: list[str], folder: str, page: mmap.mmap) -> None:
        self.position = memoryview(page).cast("q")
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, env=environment(folder)
        )
        self.began = time.monotonic()
        self.chunks: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self.ended = False
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as replies:
            chunk = b"."
            while chunk and not self.ended:
                self.chunks.put(chunk := replies.read(2**16))

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        rest = memoryview(data)
        with suppress(OSError, ValueError):
            while rest:
                rest = rest[self.process.stdin.write(rest) :]

    def send(self, data: bytes) -> None:
        threading.Thread(target=self.write, args=(data,), daemon=True).start()

    def receive(self, seconds: float) -> bytes | None:
        try:
            return self.chunks.get(timeout=seconds)
        except queue.Empty:
            return None

    def usage(self) -> Usage:
        return Usage(time.monotonic() - self.began)

    def unlinked_bytes(self) -> int:
        return 0

    def killed_from_outside(self) -> bool:
        return False

    def end(self) -> int:
        self.ended = True
        self.process.kill()
        status = self.process.wait()
        while not self.chunks.empty():
            self.chunks.get()
        assert self.process.stdin
        self.process.stdin.close()
        self.position.release()
        return status
