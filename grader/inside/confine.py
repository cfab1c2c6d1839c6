"""Landlock, seccomp and resource limits: prepared once in the warm process, entered by each child."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import stat
import termios
from typing import Any

from .protocol import Confinement

_ALLOWED = """
read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3 sendfile
stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask
mmap munmap mremap mprotect msync brk mbind get_mempolicy membarrier
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack restart_syscall
alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
getpid getppid gettid getuid geteuid getgid getegid getgroups getrlimit getrusage uname sysinfo getrandom
pipe pipe2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
sendto recvfrom getsockname getpeername getsockopt shutdown
"""
# Landlock does not cover these, and `shutil.copy` needs them to succeed: they do nothing.
_FAKED = """
chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat flock
setxattr lsetxattr fsetxattr listxattr llistxattr flistxattr
"""
_FCNTL = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK", "F_SETLK", "F_SETLKW")
_IOCTL = ("TCGETS", "TIOCGWINSZ", "FIONBIO", "FIONREAD", "FIOCLEX", "FIONCLEX")
_CLONE_THREAD = 0x10000
_LAST_HARMLESS_ADVICE = 25  # beyond lie root's ways to poison pages
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 1, 22, 38, 2
_OPEN_FILES = 128

# Landlock's file-system rights, and how many of them each ABI version knows.
_WRITE_FILE, _READ_FILE, _READ_DIR, _REFER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 13, 1 << 14
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}

_prctl = ctypes.CDLL(None, use_errno=True).prctl
_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]


class Unavailable(Exception):
    """This machine cannot confine. The message names the missing piece."""


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


class Cage:
    def __init__(self, plan: Confinement, scratch: str) -> None:
        self.plan = plan
        self.program = _seccomp_program()
        self.user: int | None = None
        try:
            self.restrict = _landlock(plan, scratch)
        except Exception as error:
            if os.geteuid() != 0:
                raise Unavailable(f"Landlock is not available ({error})") from error
            self.user = 50000 + os.getpid() % 15000  # inside the 65,536 ids that containers map
            os.chown(scratch, self.user, self.user)
        self.protections = ["landlock" if self.user is None else "unprivileged-user", "seccomp", "rlimits"]
        _control(_PR_SET_NO_NEW_PRIVS, 1)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.measure()

    def measure(self) -> None:
        """The memory limit comes on top of the libraries that are loaded."""
        with open("/proc/self/statm") as sizes:
            self.memory = int(sizes.read().split()[0]) * resource.getpagesize() + self.plan.memory_bytes

    def enter(self, channel: int) -> None:
        """Leaves `channel` as the only descriptor, number 3, beside the three that lead nowhere."""
        if self.user is None:
            self.restrict()
        else:
            os.setgroups([])
            os.setgid(self.user)
            os.setuid(self.user)
        os.dup2(channel, 3)
        os.closerange(4, 2**16)
        _control(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_AS, (self.memory, self.memory))
        resource.setrlimit(resource.RLIMIT_FSIZE, (self.plan.file_bytes, self.plan.file_bytes))
        resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, _OPEN_FILES))
        _control(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self.program))


def _control(option: int, first: int, second: int = 0) -> None:
    if _prctl(option, first, second, 0, 0):
        raise OSError(ctypes.get_errno(), f"prctl({option}) failed")


def _landlock(plan: Confinement, scratch: str) -> Any:
    """Returns the function that restricts its caller. Nothing is added to the ruleset after this."""
    import py_landlock as landlock

    known = (1 << _RIGHTS_KNOWN.get(landlock.get_abi_version(), 16)) - 1
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=known))
    read, write = _READ_FILE | _READ_DIR, _WRITE_FILE | _TRUNCATE
    grants = [
        *((path, _READ_DIR) for path in plan.listable),
        *((path, read) for path in plan.readable),
        (os.devnull, read | write),
        (scratch, read | write | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER),
    ]
    for path, rights in grants:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _READ_FILE | write
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=rights & known, parent_fd=descriptor))
        os.close(descriptor)
    return lambda: landlock.restrict_self(ruleset, None)


def _seccomp_program() -> _Program:
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError) as error:
        raise Unavailable(f"seccomp needs the system library libseccomp2 ({error})") from error

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def add(name: str, *conditions: Any, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # processors differ in which calls they have
            rules.add_rule(action, name, *(seccomp.Arg(*condition) for condition in conditions))

    for name in _ALLOWED.split():
        add(name)
    for name in _FAKED.split():
        add(name, action=seccomp.ERRNO(0))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Landlock's third version, opening for reading with O_TRUNC would empty a library's file.
        add(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in _FCNTL:  # not F_SETOWN, which aims signals at any process
        add("fcntl", (1, seccomp.EQ, getattr(fcntl, command)))
    for command in _IOCTL:
        add("ioctl", (1, seccomp.EQ, getattr(termios, command)))
    add("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    add("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))
    add("madvise", (2, seccomp.LE, _LAST_HARMLESS_ADVICE))
    # A datagram pair could send to any socket on the machine.
    add("socketpair", (0, seccomp.EQ, socket.AF_UNIX), (1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    with open(os.memfd_create("filter"), "w+b") as exported:
        rules.export_bpf(exported)
        exported.seek(0)
        code = exported.read()
    return _Program(len(code) // 8, code)
