"""The back end that starts a fresh interpreter for each child, inside a wrapper that the system provides."""

import mmap
import os
import signal
import socket
import subprocess
import tempfile
from collections.abc import Collection, MutableSequence, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Protocol, cast

import msgspec

from grader.guest import scratch
from grader.model.errors import GraderFault, Unavailable
from grader.model.settings import MB, Limits
from grader.sandbox import proof
from grader.sandbox.interface import Usage
from grader.sandbox.launch import environment, last_error, new_folder_name, python_command
from grader.sandbox.readable_paths import Layer, layers, sample_files, with_link_targets
from grader.sandbox.socket_end import SocketEnd
from grader.wire.framing import PAGE_BYTES, PID, START_SECONDS, STATUS
from grader.wire.messages import Setup

_DYING_SECONDS = 2  # between the end of a child's channel and its exit status


class Wrapper(Protocol):
    """A program that confines the command that follows it."""

    protections: tuple[str, ...]  # of which the first is the program's name
    seccomp_filter: bytes  # for the child to load, or empty

    def command(self, layers: Sequence[Layer], folder: str) -> list[str]:
        """Returns the start of a command that can read only what `layers` allow, and write only in `folder`."""

    def cap_memory(self, pid: int, memory_bytes: int) -> None:
        """Lets a child grow by only this much, if the system can. Otherwise `usage` tells its resident size."""

    def usage(self, pid: int, folder: str, file_bytes: int) -> Usage | None:
        """Returns what a child has used since its interpreter started, or None if it has gone."""


class WrappedSandbox:
    """Starts children in a wrapper. A keeper process (`guest.keeper`) tidies up even if the judge is killed."""

    preloads = True  # so that, as in a forked child, the libraries do not count as the student's memory

    def __init__(self, wrapper: Wrapper, secrets: Sequence[Path], limits: Limits) -> None:
        self.wrapper, self.secrets = wrapper, with_link_targets(secrets)
        self.memory_bytes, self.file_bytes = int(limits.memory_mb * MB), int(limits.scratch_mb * MB)
        self.folder = new_folder_name()
        self.command = wrapper.command(layers(self.secrets), self.folder)
        self.protections: tuple[str, ...] = ()
        self.primed: set[frozenset[str]] = set()
        self.opened = ExitStack()

    def configure(self, setup: Setup) -> None:
        """Finishes starting. Raises Unavailable if the wrapper does not pass the proof."""
        self.start_keeper()
        page = self.new_file(bytes(PAGE_BYTES))
        self.page = mmap.mmap(page.fileno(), PAGE_BYTES)
        self.shared = (page, self.new_file(msgspec.msgpack.encode(setup)), self.new_file(self.wrapper.seccomp_filter))
        self.errors = self.new_file(b"")
        breaches = proof.breaches(self.start(()), sample_files(self.secrets))
        scratch.empty(self.folder)
        if breaches:
            complaint = last_error(self.errors)
            reason = f" ({complaint})" if complaint and breaches == proof.CANNOT_START else ""
            raise Unavailable(f"a process under {self.wrapper.protections[0]} {breaches}{reason}")
        self.protections = self.wrapper.protections

    def new_file(self, contents: bytes) -> IO[bytes]:
        file = self.opened.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(contents)
        file.flush()
        return file

    def start_keeper(self) -> None:
        self.keeper = subprocess.Popen(
            python_command("keeper"),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=environment(self.folder),
            start_new_session=True,  # so that it outlives Ctrl-C
        )
        self.opened.enter_context(self.keeper)
        if not self.keeper.stdout or not self.keeper.stdout.read(1):
            raise GraderFault(f"The sandbox could not make the folder {self.folder}.")

    def tell_keeper(self, pid: int) -> None:
        assert self.keeper.stdin
        with suppress(BrokenPipeError):  # grading can go on without it
            self.keeper.stdin.write(b"%d\n" % pid)

    def start(self, libraries: Collection[str]) -> "WrappedProcess":
        if frozenset(libraries) not in self.primed:
            command = [*python_command("priming"), *libraries]
            subprocess.run(command, input=b"", capture_output=True, cwd="/", env=environment(self.folder))
            self.primed.add(frozenset(libraries))
        return WrappedProcess(self, libraries)

    def launch(self, channel: socket.socket, libraries: Collection[str]) -> "subprocess.Popen[bytes]":
        shared = [each.fileno() for each in (channel, *self.shared)]
        return subprocess.Popen(
            [*self.command, *python_command("wrapped"), *map(str, (*shared, self.file_bytes)), *libraries],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=self.errors,
            cwd=self.folder,
            env=environment(self.folder),
            pass_fds=shared,
            start_new_session=True,  # so that it has no terminal to type into
        )

    def close(self) -> None:
        self.opened.close()


class WrappedProcess(SocketEnd):
    """One child that is ready, or that died on the way. `pid` is the interpreter's, and `process` the wrapper."""

    def __init__(self, sandbox: WrappedSandbox, libraries: Collection[str]) -> None:
        self.sandbox = sandbox
        sandbox.page[:] = bytes(PAGE_BYTES)
        self.position = cast(MutableSequence[int], memoryview(sandbox.page).cast("q"))
        channel, theirs = socket.socketpair()
        super().__init__(channel)
        with theirs:
            self.process = sandbox.launch(theirs, libraries)
        self.pid = self.process.pid
        self.at_start = self.latest = Usage(0, is_asleep=False)
        try:
            self.wait_until_ready()
        except BaseException:
            self.end()
            raise

    def wait_until_ready(self) -> None:
        """Learns the child's id and size, before any student code could change them."""
        if not self.poll.poll(START_SECONDS * 1000):
            raise GraderFault("The sandbox could not start a process.")
        if self.position[PID]:
            self.pid = self.position[PID]
            self.sandbox.tell_keeper(self.pid)
            self.sandbox.wrapper.cap_memory(self.pid, self.sandbox.memory_bytes)
            self.at_start = self.look()

    def look(self) -> Usage:
        self.latest = self.sandbox.wrapper.usage(self.pid, self.sandbox.folder, self.sandbox.file_bytes) or self.latest
        return self.latest

    def usage(self) -> Usage:
        """Returns what the child has used, less what starting its interpreter took."""
        now = self.look()
        return now._replace(
            cpu_seconds=now.cpu_seconds - self.at_start.cpu_seconds,
            resident_bytes=now.resident_bytes - self.at_start.resident_bytes,
        )

    def status(self, seconds: float | None = None) -> int:
        status = self.process.wait(seconds)
        if self.pid == self.process.pid:
            return status
        return -signal.SIGKILL if status else self.position[STATUS]  # its parents fail only if they are killed

    def was_killed_from_outside(self) -> bool:
        with suppress(subprocess.TimeoutExpired):
            return self.status(_DYING_SECONDS) == -signal.SIGKILL
        return False

    def end(self) -> int:
        """Kills only the interpreter, so that each process above it is reaped by its own parent."""
        if self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        self.sandbox.tell_keeper(0)
        self.channel.close()
        return self.status()
