"""The Linux back end, which forks each child from a warm process and confines it."""

import mmap
import select
import shutil
import socket
from collections.abc import Collection, MutableSequence, Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import msgspec

from grader.guest import scratch
from grader.guest.libc import memory_file
from grader.model.errors import GraderFault, Unavailable
from grader.model.settings import MB, Limits
from grader.sandbox import procfs, proof
from grader.sandbox.interface import Usage
from grader.sandbox.launch import last_error, new_folder_name, start_detached
from grader.sandbox.readable_paths import readable_paths, sample_files, with_link_targets
from grader.sandbox.socket_end import SocketEnd
from grader.sandbox.template import fork_warm_process
from grader.wire.framing import END, PAGE_BYTES
from grader.wire.messages import Confinement, Setup, Started

_EMPTY_PAGE = bytes(PAGE_BYTES)


class LinuxSandbox:
    """Keeps a light warm process, whose forks are cheap. It starts a heavy one when more libraries are needed."""

    preloads = True

    def __init__(self, secrets: Sequence[Path], limits: Limits) -> None:
        self.secrets = with_link_targets(secrets)
        self.plan = Confinement(*readable_paths(self.secrets), int(limits.memory_mb * MB), int(limits.scratch_mb * MB))
        self.warm = {False: WarmProcess(self.plan)}  # by whether it is the heavy one
        self.folder = self.warm[False].folder
        self.protections: tuple[str, ...] = ()

    def configure(self, setup: Setup) -> None:
        """Finishes starting. Raises Unavailable if this machine cannot confine a child."""
        self.setup = setup
        self.protections = self.warm[False].configure(setup, self.secrets)

    def start(self, libraries: Collection[str]) -> "ForkedProcess":
        heavy = bool(libraries)
        if heavy in self.warm and self.warm[heavy].has_ended():
            self.warm.pop(heavy).close()
        if heavy not in self.warm:
            self.warm[heavy] = WarmProcess(self.plan)
            try:
                self.warm[heavy].configure(self.setup, self.secrets)
            except BaseException as error:  # one that has not passed its proof must never be used
                self.warm.pop(heavy).close()
                if isinstance(error, Unavailable):
                    raise GraderFault(f"The sandbox could not be started again: {error}") from None
                raise
        self.warm[heavy].preload(libraries)
        self.folder = self.warm[heavy].folder
        return ForkedProcess(self.warm[heavy])

    def close(self) -> None:
        for warm in self.warm.values():
            warm.close()


class WarmProcess:
    """The judge's end of `guest.warm`."""

    def __init__(self, plan: Confinement) -> None:
        self.folder = new_folder_name()
        self.plan = plan
        self.libraries: set[str] = set()
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.poll = select.poll()
        self.poll.register(self.control, select.POLLIN)
        self.setup_file = open(memory_file("setup"), "wb")  # noqa: SIM115
        self.errors = open(memory_file("errors"), "w+b")  # noqa: SIM115
        with theirs, open(memory_file("position"), "w+b") as page, open(memory_file("plan"), "wb", 0) as plan_file:
            plan_file.write(msgspec.msgpack.encode(plan))
            page.truncate(PAGE_BYTES)
            self.page = mmap.mmap(page.fileno(), PAGE_BYTES)
            shared = (theirs.fileno(), page.fileno(), plan_file.fileno(), self.setup_file.fileno())
            errors = self.errors.fileno()
            is_forked = fork_warm_process(self.folder, errors, shared)
            self.process = None if is_forked else start_detached("warm", shared, self.folder, errors)
        self.position = cast(MutableSequence[int], memoryview(self.page).cast("q"))

    def order(self, message: bytes, *channels: int) -> bytes:
        """Sends one order, and returns its answer."""
        with suppress(ConnectionError):
            socket.send_fds(self.control, [message], channels)
            if answer := self.control.recv(2**16):
                return answer
        reason = last_error(self.errors).rpartition("GraderFault: ")[2]
        raise GraderFault(f"The sandbox's warm process ended. {reason}".strip())

    def configure(self, setup: Setup, secrets: list[Path]) -> tuple[str, ...]:
        """Sends the setup, and returns the protections once they have passed the proof."""
        with self.setup_file:
            self.setup_file.write(msgspec.msgpack.encode(setup))
        started = msgspec.msgpack.decode(self.order(b"."), type=Started)
        if not started.protections:
            raise Unavailable(started.unavailable)
        has_landlock = "landlock" in started.protections
        # Landlock may let a secret folder be listed; a mere user id must not even let it be entered.
        breaches = proof.breaches(ForkedProcess(self), sample_files(secrets) if has_landlock else map(str, secrets))
        scratch.empty(self.folder)
        if breaches and has_landlock:
            raise Unavailable(f"a confined process {breaches}")
        if breaches:
            raise Unavailable(
                f"Landlock is missing, and the unprivileged user that stands in for it {breaches}. "
                "Secret folders must be closed to other users (chmod 700, or mkdir -m 700 for a new output folder), "
                "and Python's must be open to them"
            )
        return started.protections

    def preload(self, libraries: Collection[str]) -> None:
        if new := sorted(set(libraries) - self.libraries):
            self.order(" ".join(new).encode())
            self.libraries.update(new)

    def has_ended(self) -> bool:
        """Says whether the process is gone. Between orders, nothing else makes its socket readable."""
        return bool(self.poll.poll(0))

    def close(self) -> None:
        with self.control, suppress(ConnectionError):
            self.control.shutdown(socket.SHUT_WR)
            while self.control.recv(2**16):
                pass
        if self.process:
            self.process.wait()
        self.errors.close()
        self.setup_file.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class ForkedProcess(SocketEnd):
    """One confined child."""

    def __init__(self, warm: WarmProcess) -> None:
        self.warm, self.position = warm, warm.position
        warm.page[:] = _EMPTY_PAGE
        channel, theirs = socket.socketpair()
        super().__init__(channel)
        with theirs:
            self.pid = int(warm.order(b"+", theirs.fileno()))

    def usage(self) -> Usage:
        return procfs.usage(self.pid, self.warm.folder, self.warm.plan.file_bytes)

    def was_killed_from_outside(self) -> bool:
        """Says whether it died of SIGKILL. A child cannot send signals, so that came from outside."""
        return procfs.was_killed(self.pid)

    def end(self) -> int:
        self.channel.close()
        return int(self.warm.order(END))
