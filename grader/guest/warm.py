"""The warm process imports the libraries once, and then only forks. It never sees a secret or a student's bytes.

Each order on its control socket is one packet, and gets one back. An order is a channel to fork a child for, `END` to
end that child, or the names of libraries to import.
"""

import gc
import mmap
import os
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeVar

import msgspec

from grader.guest import emulation, huge_pages, probe, scratch  # noqa: F401  A child may be unable to import `probe`.
from grader.guest.calls import AnswerCaller
from grader.guest.confine import Confiner
from grader.guest.imports import preload, preload_as_in_handout
from grader.guest.rehearsal import rehearse
from grader.guest.server import Server
from grader.model.errors import Unavailable
from grader.wire.framing import CHANNEL, END, PAGE_BYTES
from grader.wire.messages import Confinement, Setup, Started

T = TypeVar("T")
# The standard modules that answers often import.
COMMON = ("__future__", "bisect", "cmath", "functools", "heapq", "typing")


def main() -> None:
    run(*map(int, sys.argv[1:]))


def run(control: int, page: int, confinement: int, setup: int) -> NoReturn:
    """Serves until the judge hangs up. The arguments are descriptors; `page` holds a child's position."""
    folder = os.environ["TMPDIR"]
    os.mkdir(folder, 0o700)
    os.chdir(folder)
    judge = socket.socket(fileno=control)  # it stays open to the end, which is how the judge knows that all is tidy
    try:
        _start(judge, mmap.mmap(page, PAGE_BYTES), confinement, setup, folder)
    finally:
        with suppress(OSError):
            scratch.remove(folder)
    os._exit(0)  # the judge is waiting, and there is nothing left to tidy


def _start(control: socket.socket, page: mmap.mmap, confinement: int, setup: int, folder: str) -> None:
    preload(COMMON)
    try:
        confiner = Confiner(_read(confinement, Confinement), folder)
    except (Unavailable, OSError) as error:
        control.recv(1)
        control.send(msgspec.msgpack.encode(Started(unavailable=str(error))))
        return
    if not control.recv(1):  # the judge has now loaded the course, and written the setup
        return
    server = Server(_read(setup, Setup))
    emulation.install()
    rehearse(server)
    _settle(confiner, server)
    control.send(msgspec.msgpack.encode(Started(confiner.protections)))
    os.dup2(0, 2)
    _obey(control, confiner, server, memoryview(page).cast("q"))


def _settle(confiner: Confiner, server: Server) -> None:
    """Makes the process ready to be forked, once it has grown."""
    gc.freeze()  # a child that collected old objects would copy every page
    some_calls = [call for calls in server.ready_calls.values() for call in calls[-1:]]
    huge_pages.collapse(busy_objects=[Server.serve, AnswerCaller.perform, *some_calls])
    confiner.measure()


def _obey(control: socket.socket, confiner: Confiner, server: Server, position: memoryview) -> None:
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
                    _become_child(confiner, server, channels[0], position)
                os.close(channels[0])
            elif order == END:
                answer, pid = _end(pid), 0
            else:
                preload(libraries := order.decode().split())
                preload_as_in_handout(libraries, server.setup.stubs)
                _settle(confiner, server)
            control.send(b"%d" % answer)
    finally:
        if pid:
            _end(pid)


def _become_child(confiner: Confiner, server: Server, channel: int, position: memoryview) -> NoReturn:
    try:
        huge_pages.copy_busy_pages()
        confiner.enter(channel)
        server.serve(partial(os.read, CHANNEL), CHANNEL, position)  # type: ignore[arg-type]
    finally:
        os._exit(1)


def _read(descriptor: int, kind: type[T]) -> T:
    with open(descriptor, "rb") as file:
        file.seek(0)
        return msgspec.msgpack.decode(file.read(), type=kind)


def _end(pid: int) -> int:
    """Kills a child if it still runs, and returns its exit status."""
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
