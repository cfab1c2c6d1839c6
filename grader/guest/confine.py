"""Confines a child with Landlock, seccomp and resource limits, which the warm process prepares once."""

import ctypes
import os
import resource
import signal
import socket
from collections.abc import Callable
from functools import cache

from grader.guest import libc, rlimits
from grader.model.errors import GraderFault, Unavailable
from grader.wire.framing import CHANNEL
from grader.wire.messages import Confinement

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2


class FilterProgram(ctypes.Structure):
    """A compiled seccomp filter, as the kernel takes it."""

    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))

    def __init__(self, code: bytes) -> None:
        super().__init__(len(code) // 8, code)


class Confiner:
    """Holds what each child needs in order to confine itself. Raises Unavailable if this machine cannot."""

    def __init__(self, plan: Confinement, scratch: str) -> None:
        self.plan = plan
        self.filter = FilterProgram(filter_code())
        self.user: int | None = None
        try:
            self.ruleset = _made_aside(lambda: _landlock_ruleset(plan, scratch))
        except Unavailable as error:
            if os.geteuid() != 0:
                raise Unavailable(f"Landlock is not available ({error})") from error
            self.user = 50000 + os.getpid() % 15000  # inside the 65,536 ids that containers map
            os.chown(scratch, self.user, self.user)
        self.protections = ("landlock" if self.user is None else "unprivileged-user", "seccomp", "rlimits")
        libc.prctl(_PR_SET_NO_NEW_PRIVS, 1)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def measure(self) -> None:
        """Notes the warm process's size and descriptors. Call it again after importing libraries."""
        self.limits = [rlimits.memory_limit("self", self.plan.memory_bytes), *rlimits.file_limits(self.plan.file_bytes)]
        # Some builds of Python close a range one descriptor at a time, so the range must be short.
        self.last_descriptor = max(map(int, os.listdir("/proc/self/fd")))

    def enter(self, channel: int) -> None:
        """Confines this process. `channel` becomes its only descriptor, beside the three that lead nowhere."""
        if self.user is None:
            libc.landlock_restrict_self(self.ruleset)
        else:
            os.setgroups([])
            os.setgid(self.user)
            os.setuid(self.user)
        os.dup2(channel, CHANNEL)
        os.closerange(CHANNEL + 1, max(self.last_descriptor, channel) + 1)
        for kind, limit in self.limits:
            resource.setrlimit(kind, limit)
        restrict_calls(self.filter)


def restrict_calls(program: FilterProgram) -> None:
    """Ties this process's life to its parent's, and loads a seccomp filter. It must be unable to gain privileges."""
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program))


@cache
def filter_code() -> bytes:
    """Returns the compiled seccomp filter."""
    with open(_made_aside(seccomp_filter), "rb") as file:
        return os.pread(file.fileno(), 2**16, 0)


def _made_aside(make: Callable[[], int]) -> int:
    """Makes a descriptor in a throwaway process, since the bindings' imports would slow every fork of this one.

    It raises Unavailable only if `make` does. Any other failure, such as that process's death, is a GraderFault.
    """
    ours, theirs = socket.socketpair()
    if (pid := os.fork()) == 0:
        try:
            socket.send_fds(theirs, [b"."], [make()])
        except Exception as error:
            theirs.send((b"U" if isinstance(error, Unavailable) else b"F") + str(error).encode())
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        message, descriptors, _, _ = socket.recv_fds(ours, 2**12, 1)
    os.waitpid(pid, 0)
    if descriptors:
        return descriptors[0]
    reason = message[1:].decode(errors="replace")
    if message.startswith(b"U"):
        raise Unavailable(reason)
    raise GraderFault(f"its start-up helper failed: {reason or 'it was killed'}")


def _landlock_ruleset(plan: Confinement, scratch: str) -> int:
    try:
        from grader.guest.ruleset import make_ruleset
    except ImportError as error:
        raise Unavailable(str(error)) from error
    return make_ruleset(plan, scratch)


def seccomp_filter() -> int:
    """Returns the descriptor of a file that holds the compiled allow-list."""
    try:
        from grader.guest.syscalls import make_filter
    except (ImportError, RuntimeError, OSError) as error:
        raise Unavailable(f"seccomp needs the system library libseccomp2 ({error})") from error
    return make_filter()
