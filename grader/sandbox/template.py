"""Lets the workers of one run share the start of their warm processes, most of which is importing NumPy."""

import os
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from grader.sandbox.launch import start_detached

_controls: list[socket.socket] = []  # of the templates that this process has started, or inherited by a fork


@contextmanager
def shared_template() -> Iterator[None]:
    """Keeps a template process, from which this process and its forks get their warm processes until the block ends."""
    control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = start_detached("template", [theirs.fileno()], "/", subprocess.DEVNULL)
    with process, control:
        _controls.append(control)
        try:
            yield
        finally:
            _controls.remove(control)


def fork_warm_process(folder: str, errors: int, descriptors: Sequence[int]) -> bool:
    """Has the template fork a warm process. Returns False if there is no template, or it has died."""
    for control in _controls[-1:]:
        with suppress(ConnectionError):
            socket.send_fds(control, [os.fsencode(folder)], [errors, *descriptors])
            return True
    return False
