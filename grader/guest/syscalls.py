"""Lists the system calls that student code may make, as a seccomp filter. Any other fails with ENOSYS."""

import errno
import fcntl
import os
import socket
import termios
from contextlib import suppress
from typing import Any

import pyseccomp as seccomp

from grader.guest.libc import memory_file

_ALLOWED = """
read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close dup dup2 dup3 sendfile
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
_THREAD_SHARING_FILES = 0x10400  # CLONE_THREAD and CLONE_FILES: the judge counts open files in one table
_LAST_HARMLESS_ADVICE = 25  # beyond lie root's ways to poison pages
_OPTIMIZE, _AS_A_TREE = 8, 2


def make_filter() -> int:
    """Returns the descriptor of a file that holds the compiled filter."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    with suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(_OPTIMIZE, _AS_A_TREE)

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
    add("clone", (0, seccomp.MASKED_EQ, _THREAD_SHARING_FILES, _THREAD_SHARING_FILES))
    add("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))
    add("madvise", (2, seccomp.LE, _LAST_HARMLESS_ADVICE))
    # A datagram pair could send to any socket on the machine.
    add("socketpair", (0, seccomp.EQ, socket.AF_UNIX), (1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    with open(memory_file("filter"), "wb", closefd=False) as file:
        rules.export_bpf(file)
        return file.fileno()
