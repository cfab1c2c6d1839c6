"""The back end without confinement: separate processes and time limits only, on any system."""

import mmap
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Collection, MutableSequence
from contextlib import suppress
from typing import cast

import msgspec

from grader.sandbox.interface import Usage
from grader.sandbox.launch import environment, python_command
from grader.wire.framing import PAGE_BYTES
from grader.wire.messages import Setup


class UnconfinedSandbox:
    """Starts a new interpreter for each child. The first starts at once, while the judge does its own imports."""

    protections: tuple[str, ...] = ()
    preloads = False

    def __init__(self, setup: Setup) -> None:
        self.home = tempfile.mkdtemp(prefix="grader-")
        self.folder, self.shared = os.path.join(self.home, "scratch"), os.path.join(self.home, "shared")
        os.mkdir(self.folder)
        with open(self.shared, "w+b") as file:
            file.write(bytes(PAGE_BYTES) + msgspec.msgpack.encode(setup))
            file.flush()
            self.page = mmap.mmap(file.fileno(), PAGE_BYTES)
        self.early: UnconfinedProcess | None = self.new_process()

    def new_process(self) -> "UnconfinedProcess":
        return UnconfinedProcess([*python_command("unconfined"), self.shared], self.folder, self.page)

    def start(self, libraries: Collection[str]) -> "UnconfinedProcess":
        early, self.early = self.early, None
        return early or self.new_process()

    def close(self) -> None:
        if self.early:
            self.early.end()
        with suppress(BufferError):
            self.page.close()
        shutil.rmtree(self.home, ignore_errors=True)


class UnconfinedProcess:
    """One child. Windows cannot wait on a pipe with a time-out, so threads do the waiting."""

    def __init__(self, command: list[str], folder: str, page: mmap.mmap) -> None:
        self.view = memoryview(page).cast("q")
        self.position = cast(MutableSequence[int], self.view)
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=folder, env=environment(folder)
        )
        self.chunks: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self.ended = False
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as replies:
            chunk = b"."
            while chunk and not self.ended:
                self.chunks.put(chunk := replies.read(2**16))

    def write(self, data: bytes | bytearray) -> None:
        assert self.process.stdin
        rest = memoryview(data)
        with suppress(OSError, ValueError):
            while rest:
                rest = rest[self.process.stdin.write(rest) :]

    def send(self, data: bytes | bytearray) -> None:
        threading.Thread(target=self.write, args=(data,), daemon=True).start()

    def receive(self, seconds: float) -> bytes | None:
        try:
            return self.chunks.get(timeout=seconds)
        except queue.Empty:
            return None

    def usage(self) -> Usage:
        """Reports the child as always asleep, so that it is charged wall time."""
        return Usage(0, is_asleep=True)

    def was_killed_from_outside(self) -> bool:
        return False

    def end(self) -> int:
        self.ended = True
        self.process.kill()
        status = self.process.wait()
        while not self.chunks.empty():
            self.chunks.get()
        assert self.process.stdin
        self.process.stdin.close()
        self.view.release()
        return status
