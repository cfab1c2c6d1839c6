"""Landlock, seccomp and resource limits: prepared once in the warm process, entered by each child."""

import ctypes
import os
import resource
import signal
import socket
from collections.abc import Callable

from .protocol import Confinement

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_LANDLOCK_RESTRICT_SELF = 446  # the same on every processor
_OPEN_FILES = 128

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_libc.syscall.argtypes = [ctypes.c_long] * 3


class Unavailable(Exception):
    """This machine cannot confine. The message names the missing piece."""


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Cage:
    def __init__(self, plan: Confinement, scratch: str) -> None:
        self.plan = plan
        code = os.pread(_made_aside(_seccomp), 2**16, 0)
        self.program = _Program(len(code) // 8, code)
        self.user: int | None = None
        try:
            self.ruleset = _made_aside(lambda: _landlock(plan, scratch))
        except Unavailable as error:
            if os.geteuid() != 0:
                raise Unavailable(f"Landlock is not available ({error})") from error
            self.user = 50000 + os.getpid() % 15000  # inside the 65,536 ids that containers map
            os.chown(scratch, self.user, self.user)
        self.protections = ["landlock" if self.user is None else "unprivileged-user", "seccomp", "rlimits"]
        _control(_PR_SET_NO_NEW_PRIVS, 1)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def measure(self) -> None:
        """The memory limit comes on top of the libraries that are loaded."""
        with open("/proc/self/statm") as sizes:
            memory = int(sizes.read().split()[0]) * resource.getpagesize() + self.plan.memory_bytes
        self.limits = [
            _within(resource.RLIMIT_AS, memory),
            _within(resource.RLIMIT_FSIZE, self.plan.file_bytes),
            _within(resource.RLIMIT_NOFILE, _OPEN_FILES),
        ]

    def enter(self, channel: int) -> None:
        """Leaves `channel` as the only descriptor, number 3, beside the three that lead nowhere."""
        if self.user is None:
            if _libc.syscall(_LANDLOCK_RESTRICT_SELF, self.ruleset, 0):
                raise OSError(ctypes.get_errno(), "landlock_restrict_self failed")
        else:
            os.setgroups([])
            os.setgid(self.user)
            os.setuid(self.user)
        os.dup2(channel, 3)
        os.closerange(4, 2**16)
        _control(_PR_SET_PDEATHSIG, signal.SIGKILL)
        for kind, limit in self.limits:
            resource.setrlimit(kind, limit)
        _control(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self.program))


def _within(kind: int, wanted: int) -> tuple[int, tuple[int, int]]:
    """No process can raise the limits that the grader itself was given."""
    ceiling = resource.getrlimit(kind)[1]
    limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    return kind, (limit, limit)


def _control(option: int, first: int, second: int = 0) -> None:
    if _libc.prctl(option, first, second, 0, 0):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def _made_aside(make: Callable[[], int]) -> int:
    """A descriptor made in a throwaway process, since the bindings' imports would slow every fork of this one."""
    ours, theirs = socket.socketpair()
    if (pid := os.fork()) == 0:
        try:
            socket.send_fds(theirs, [b"."], [make()])
        except Exception as error:
            theirs.send(str(error).encode())
        finally:
            os._exit(0)
    theirs.close()
    with ours:
        message, descriptors, _, _ = socket.recv_fds(ours, 2**12, 1)
    os.waitpid(pid, 0)
    if not descriptors:
        raise Unavailable(message.decode(errors="replace"))
    return descriptors[0]


def _landlock(plan: Confinement, scratch: str) -> int:
    from .ruleset import make_ruleset

    return make_ruleset(plan, scratch)


def _seccomp() -> int:
    try:
        from .syscalls import make_filter
    except (ImportError, RuntimeError, OSError) as error:
        raise Unavailable(f"seccomp needs the system library libseccomp2 ({error})") from error
    return make_filter()
