"""The warm process: it imports the libraries once, and then only forks. It never sees a secret or a student's bytes.

Each order on the control socket is one packet, and gets one back: a channel to fork a child for, libraries to
import, or nothing to end the child.
"""

import gc
import mmap
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import TypeVar

import msgspec

from . import scratch
from .child import Child
from .confine import Cage, Unavailable
from .imports import preload
from .protocol import PAGE, Confinement, Setup

T = TypeVar("T")
_COMMON = ("__future__", "bisect", "cmath", "functools", "heapq", "typing")


def main() -> None:
    control, folder = socket.socket(fileno=int(sys.argv[1])), os.environ["TMPDIR"]
    os.mkdir(folder, 0o700)
    os.chdir(folder)
    try:
        serve(control, mmap.mmap(int(sys.argv[2]), PAGE), folder)
    finally:  # the judge has closed the socket, or has died
        with suppress(OSError):
            scratch.empty(folder)
            os.rmdir(folder)
    os._exit(0)  # the judge is waiting, and there is nothing left to tidy


def serve(control: socket.socket, page: mmap.mmap, folder: str) -> None:
    from . import probe  # noqa: F401  A child could not read it from a checkout.

    preload(_COMMON)
    try:
        cage = Cage(_read(int(sys.argv[3]), Confinement), folder)
    except (Unavailable, OSError) as error:
        control.recv(1)
        control.send(msgspec.msgpack.encode(str(error)))
        return
    if not control.recv(1):  # the judge has now loaded the course, and written the setup
        return
    child, position = Child(_read(int(sys.argv[4]), Setup)), memoryview(page).cast("q")
    cage.measure()
    control.send(msgspec.msgpack.encode(cage.protections))
    os.dup2(0, 2)
    gc.freeze()  # a child that collected old objects would copy every page
    pid = 0
    try:
        while True:
            order, channels, _, _ = socket.recv_fds(control, 4096, 1)
            if not order:
                return
            answer = 0
            if channels:
                answer = pid = os.fork()
                if pid == 0:
                    try:
                        cage.enter(channels[0])
                        child.serve(3, 3, position)  # type: ignore[arg-type]
                    finally:
                        os._exit(1)
                os.close(channels[0])
            elif order == b".":
                answer, pid = _end(pid), 0
            else:
                preload(order.decode().split())
                cage.measure()
                gc.freeze()
            control.send(b"%d" % answer)
    finally:
        if pid:
            _end(pid)


def _read(descriptor: int, kind: type[T]) -> T:
    with open(descriptor, "rb") as file:
        file.seek(0)
        return msgspec.msgpack.decode(file.read(), type=kind)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
