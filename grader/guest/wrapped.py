"""The entry point of a child that is started afresh inside a system wrapper, which has already hidden the files."""

import gc
import mmap
import os
import resource
import shutil
import sys
from collections.abc import MutableSequence
from contextlib import suppress
from functools import partial
from typing import cast

import msgspec

from grader.guest import emulation, rlimits, scratch
from grader.wire.framing import CHANNEL, PAGE_BYTES, PID, STATUS


def main() -> None:
    """Serves one submission.

    The arguments are four descriptors (channel, position page, setup, seccomp filter), the limit on a file's size, and
    the libraries to import. The filter is empty where the system has no seccomp.
    """
    channel, page, setup, rules, file_bytes = map(int, sys.argv[1:6])
    position = cast(MutableSequence[int], memoryview(mmap.mmap(page, PAGE_BYTES)).cast("q"))
    if seccomp_filter := _read(rules):
        _fork_and_report(channel, position)
    # These come after the fork, which is then cheap.
    from grader.guest.server import Server
    from grader.wire.messages import Setup

    server = Server(msgspec.msgpack.decode(_read(setup), type=Setup))
    if libraries := sys.argv[6:]:
        _preload(libraries)
    emulation.install()
    gc.freeze()

    os.dup2(0, 2)
    os.dup2(channel, CHANNEL)
    os.closerange(CHANNEL + 1, max(channel, page, setup, rules, rlimits.OPEN_FILES) + 1)
    for kind, limit in [(resource.RLIMIT_CORE, (0, 0)), *rlimits.file_limits(file_bytes)]:
        resource.setrlimit(kind, limit)
    if seccomp_filter:
        from grader.guest.confine import FilterProgram, restrict_calls

        restrict_calls(FilterProgram(seccomp_filter))
    position[PID] = os.getpid()
    server.serve(partial(os.read, CHANNEL), CHANNEL, position)


def _read(descriptor: int) -> bytes:
    with open(descriptor, "rb") as file:
        file.seek(0)
        return file.read()


def _fork_and_report(channel: int, position: MutableSequence[int]) -> None:
    """Returns in a new process, whose exit status this one writes down once nothing else can write to the page.

    Bubblewrap's own status is the same for a process that was killed and for one that called `exit(137)`.
    """
    if pid := os.fork():
        os.close(channel)
        position[STATUS] = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        os._exit(0)


def _preload(libraries: list[str]) -> None:
    """Imports libraries, with a copy of Matplotlib's list of fonts: it reads that only where it could write."""
    from grader.guest.imports import preload

    cache, os.environ["MPLCONFIGDIR"] = os.environ["MPLCONFIGDIR"], os.path.abspath("matplotlib")
    with suppress(OSError):  # it then makes the list again
        shutil.copytree(cache, "matplotlib")
    preload(libraries)
    scratch.empty(os.getcwd())
