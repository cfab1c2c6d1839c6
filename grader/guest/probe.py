"""The start-up proof: a confined child tries what student code must not be able to do."""

import ctypes
import os
import resource
import socket
import sys
from collections.abc import Callable

import numpy

from grader.wire.messages import Probe

_CTL_KERN, _KERN_PROCARGS2 = 1, 49  # how macOS is asked for a process's arguments and environment


def breaches(probe: Probe) -> list[str]:
    """Returns a phrase for each thing that this process can do and should not, or cannot do and should."""
    found = [f"can read {path.decode(errors='replace')}" for path in probe.secrets if _exposed(path)]
    attempts: dict[str, Callable[[], object]] = {
        "can write outside its scratch folder": lambda: open(probe.canary, "a").close(),
        "can open a socket": _open_socket,
        "can start a process": lambda: os.fork() or os._exit(0),
        "can signal other processes": lambda: os.kill(os.getppid(), 0),
        "can read its parent's environment": _read_parents_environment,
        "can raise its limits": _raise_a_limit,
    }
    found += [what for what, attempt in attempts.items() if _works(attempt)]
    # Too tight is as bad as too loose: right answers would fail.
    for path in (os.__file__, numpy.__file__):
        if not _works(lambda path=path: open(path).close()):  # type: ignore[misc]
            found.append(f"cannot read Python's libraries ({path}; interpreter {sys.executable})")
    if not _works(lambda: open("probe", "w").close()):
        found.append(f"cannot write in its scratch folder ({os.getcwd()})")
    return found


def _open_socket() -> None:
    with socket.socket() as made:
        if sys.platform == "darwin":  # which lets a socket be made, and guards its use
            made.bind(("127.0.0.1", 0))


def _read_parents_environment() -> None:
    if sys.platform == "darwin":
        name, size = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, os.getppid()), ctypes.c_size_t(2**18)
        text = ctypes.create_string_buffer(size.value)
        if ctypes.CDLL(None).sysctl(name, len(name), text, ctypes.byref(size), None, ctypes.c_size_t(0)):
            raise PermissionError
    else:
        open(f"/proc/{os.getppid()}/environ", "rb").close()


def _raise_a_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft + 1, max(soft + 1, hard)))


def _exposed(path: bytes) -> bool:
    """Says whether a file opens, or a folder that only a user id guards lets this user in."""
    if os.path.isdir(path):
        return os.access(path, os.X_OK)
    return _works(lambda: open(path, "rb").close())


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, ValueError):
        return False
    return True
