"""The template process does the imports of a warm process once, and forks a warm process for each worker.

Each order on its control socket is a scratch folder's path, with the descriptors that `warm.run` takes and one for
error output. It never sees a course or a student's bytes.
"""

import os
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from grader.guest import warm
from grader.guest.confine import filter_code
from grader.guest.imports import preload
from grader.model.errors import GraderFault, Unavailable
from grader.wire.framing import FOLDER_VARIABLES


def main() -> None:
    """Runs until every worker has hung up, and every warm process has ended. The argument is the control socket."""
    control = socket.socket(fileno=int(sys.argv[1]))
    preload(warm.COMMON)
    with suppress(Unavailable, GraderFault):  # each warm process then meets the same fault, and reports it
        filter_code()
    while True:
        folder, descriptors, _, _ = socket.recv_fds(control, 4096, 5)
        if not folder:
            break
        if os.fork() == 0:
            control.close()
            _become_warm(os.fsdecode(folder), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def _become_warm(folder: str, errors: int, *descriptors: int) -> NoReturn:
    os.dup2(errors, 2)
    os.close(errors)
    os.environ.update(dict.fromkeys(FOLDER_VARIABLES, folder))
    warm.run(*descriptors)
