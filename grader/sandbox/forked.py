"""The Linux sandbox: each child is forked from a warm process and confined."""

import mmap
import os
import select
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import msgspec

from grader.inside import scratch
from grader.inside.protocol import NONCE, PAGE, Confinement, Probe, Setup, frame
from grader.model.errors import GraderFault
from grader.model.settings import MB, Limits
from grader.sandbox import grants
from grader.sandbox.process import Usage, environment, python_command

_TICKS = os.sysconf("SC_CLK_TCK")
_NOTHING = bytes(PAGE)


class CannotConfine(Exception):
    pass


class ForkingSandbox:
    """The light warm process has only NumPy, which keeps its forks cheap. The heavy one starts on first need."""

    def __init__(self, secrets: list[Path], limits: Limits) -> None:
        self.secrets = grants.resolved(secrets)
        self.plan = Confinement(*grants.grants(self.secrets), int(limits.memory_mb * MB), int(limits.scratch_mb * MB))
        self.warm = {False: Warm(self.plan)}  # by whether it is the heavy one
        self.folder = self.warm[False].folder
        self.protections: tuple[str, ...] = ()

    def configure(self, setup: Setup) -> None:
        self.setup = setup
        self.protections = self.warm[False].configure(setup, self.secrets)

    def choose(self, libraries: Collection[str]) -> None:
        """Picks the warm process, and so the scratch folder, of the next child."""
        heavy = bool(libraries)
        if heavy in self.warm and self.warm[heavy].process.poll() is not None:
            self.warm.pop(heavy).close()
        if heavy not in self.warm:
            self.warm[heavy] = Warm(self.plan)
            self.warm[heavy].configure(self.setup, self.secrets)
        self.warm[heavy].preload(libraries)
        self.folder = self.warm[heavy].folder

    def start(self, libraries: Collection[str]) -> "ForkedProcess":
        self.choose(libraries)
        return ForkedProcess(self.warm[bool(libraries)])

    def close(self) -> None:
        for warm in self.warm.values():
            warm.close()


class Warm:
    def __init__(self, plan: Confinement) -> None:
        # The warm process makes the folder, so that there is never one with nobody left to remove it.
        self.folder = os.path.join(os.path.realpath(tempfile.gettempdir()), f"grader-{os.urandom(8).hex()}")
        self.libraries: set[str] = set()
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.setup_file = open(os.memfd_create("setup"), "wb")  # noqa: SIM115
        self.errors = open(os.memfd_create("errors"), "w+b")  # noqa: SIM115
        with (
            theirs,
            open(os.memfd_create("position"), "w+b") as page,
            open(os.memfd_create("plan"), "wb", 0) as plan_file,
        ):
            plan_file.write(msgspec.msgpack.encode(plan))
            page.truncate(PAGE)
            self.page = mmap.mmap(page.fileno(), PAGE)
            shared = (theirs.fileno(), page.fileno(), plan_file.fileno(), self.setup_file.fileno())
            self.process = subprocess.Popen(
                [*python_command("warm"), *map(str, shared)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self.errors,
                cwd="/",
                env=environment(self.folder),
                pass_fds=shared,
                start_new_session=True,  # so that it outlives Ctrl-C for long enough to clean up
            )
        self.position = memoryview(self.page).cast("q")

    def order(self, message: bytes, *channels: int) -> bytes:
        with suppress(ConnectionError):
            socket.send_fds(self.control, [message], channels)
            if answer := self.control.recv(2**16):
                return answer
        self.process.wait()
        self.errors.seek(0)
        reason = self.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise GraderFault(f"The sandbox's warm process ended. {reason}".strip())

    def configure(self, setup: Setup, secrets: list[Path]) -> tuple[str, ...]:
        with self.setup_file:
            self.setup_file.write(msgspec.msgpack.encode(setup))
        protections = msgspec.msgpack.decode(self.order(b"."))
        if isinstance(protections, str):
            raise CannotConfine(protections)
        # Landlock may let a secret folder be listed; a mere user id must not even let it be entered.
        self.prove(list(grants.samples(secrets) if "landlock" in protections else map(str, secrets)), protections[0])
        return tuple(protections)

    def prove(self, secrets: list[str], guard: str) -> None:
        with tempfile.NamedTemporaryFile(prefix="grader-") as canary:
            child = ForkedProcess(self)
            child.send(
                frame(
                    bytes(NONCE),
                    msgspec.msgpack.encode(Probe(list(map(os.fsencode, secrets)), os.fsencode(canary.name))),
                )
            )
            child.channel.setblocking(True)
            with suppress(OSError):
                child.channel.sendall(child.unsent)
                child.channel.shutdown(socket.SHUT_WR)
            child.unsent = memoryview(b"")
            reply = b"".join(iter(lambda: child.receive(60) or b"", b""))
            child.end()
        scratch.empty(self.folder)
        breaches = msgspec.msgpack.decode(reply[1 + NONCE + 4 :]) if len(reply) > 1 else ["cannot be started"]
        if breaches and guard == "landlock":
            raise CannotConfine(f"a confined process {'; '.join(breaches[:5])}")
        if breaches:
            raise CannotConfine(
                f"Landlock is missing, and the unprivileged user that stands in for it {'; '.join(breaches[:5])}. "
                "Secret folders must be closed to other users (chmod 700), and Python's must be open to them"
            )

    def preload(self, libraries: Collection[str]) -> None:
        if new := sorted(set(libraries) - self.libraries):
            self.order(" ".join(new).encode())
            self.libraries.update(new)

    def close(self) -> None:
        self.control.close()
        self.process.wait()
        self.errors.close()
        self.setup_file.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class ForkedProcess:
    def __init__(self, warm: Warm) -> None:
        self.warm, self.position = warm, warm.position
        warm.page[:] = _NOTHING
        self.channel, theirs = socket.socketpair()
        with theirs:
            self.pid = int(warm.order(b"+", theirs.fileno()))
        self.channel.setblocking(False)
        self.unsent = memoryview(b"")
        self.poll = select.poll()
        self.poll.register(self.channel, select.POLLIN)

    def send(self, data: bytes) -> None:
        self.unsent = memoryview(data)

    def receive(self, seconds: float) -> bytes | None:
        if self.unsent:
            with suppress(BlockingIOError, ConnectionError):
                self.unsent = self.unsent[self.channel.send(self.unsent) :]
            self.poll.modify(self.channel, select.POLLIN | (select.POLLOUT if self.unsent else 0))
        self.poll.poll(seconds * 1000)
        try:
            return self.channel.recv(2**17)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def fields(self) -> list[bytes]:
        try:
            with open(f"/proc/{self.pid}/stat", "rb") as file:
                return file.read().rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError):
            raise GraderFault("The sandbox's process was taken away.") from None

    def usage(self) -> Usage:
        fields = self.fields()
        return Usage((int(fields[11]) + int(fields[12])) / _TICKS, fields[0] not in b"RD", int(fields[17]))

    def unlinked_bytes(self) -> int:
        sizes = {}
        with suppress(OSError):
            for entry in os.scandir(f"/proc/{self.pid}/fd"):
                with suppress(OSError):
                    if not (status := os.stat(entry.path)).st_nlink:
                        sizes[status.st_ino] = status.st_size
        return sum(sizes.values())

    def killed_from_outside(self) -> bool:
        """A child cannot send signals, so SIGKILL came from an operator or from a machine short of memory."""
        return int(self.fields()[49]) == signal.SIGKILL

    def end(self) -> int:
        self.channel.close()
        return int(self.warm.order(b"."))
