"""The start-up proof: a confined child tries what student code must not be able to do."""

import os
import resource
import socket
import sys
from collections.abc import Callable

import numpy

from grader.wire.messages import Probe


def breaches(probe: Probe) -> list[str]:
    """Returns a phrase for each thing that this process can do and should not, or cannot do and should."""
    found = [f"can read {path.decode(errors='replace')}" for path in probe.secrets if _exposed(path)]
    attempts: dict[str, Callable[[], object]] = {
        "can write outside its scratch folder": lambda: open(probe.canary, "a").close(),
        "can open a socket": lambda: socket.socket().close(),
        "can start a process": lambda: os.fork() or os._exit(0),
        "can signal other processes": lambda: os.kill(os.getppid(), 0),
        "can change its limits": lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)),
    }
    found += [what for what, attempt in attempts.items() if _works(attempt)]
    # Too tight is as bad as too loose: right answers would fail.
    for path in (os.__file__, numpy.__file__):
        if not _works(lambda path=path: open(path).close()):  # type: ignore[misc]
            found.append(f"cannot read Python's libraries ({path}; interpreter {sys.executable})")
    if not _works(lambda: open("probe", "w").close()):
        found.append(f"cannot write in its scratch folder ({os.getcwd()})")
    return found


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
