"""Reads from Linux's /proc what a child is using."""

import os
import signal
from contextlib import suppress

from grader.model.errors import GraderFault
from grader.sandbox.channel import TICK
from grader.sandbox.interface import Usage

_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
# Fields of /proc/PID/stat, counted from the one after the command's name.
_STATE, _USER_TIME, _SYSTEM_TIME, _THREADS, _EXIT_STATUS = 0, 11, 12, 17, 49
_AWAKE = (b"R", b"D")


def usage(pid: int, folder: str, file_bytes: int) -> Usage:
    """Returns a child's usage. `folder` is its scratch folder, in which one file may have up to `file_bytes`."""
    fields = _own_stat(pid)
    cpu_seconds = (int(fields[_USER_TIME]) + int(fields[_SYSTEM_TIME])) / _TICKS_A_SECOND
    states = {pid: fields[_STATE]} if fields[_THREADS] == b"1" else _thread_states(pid)
    living = next((thread for thread, state in states.items() if state != b"Z"), pid)  # the first may have ended
    is_asleep = not any(state in _AWAKE for state in states.values())
    # On a busy machine most looks are at a child that has hardly run, and listing its mappings is most of their cost.
    has_hardly_run = cpu_seconds < TICK and not is_asleep
    unlinked = 0 if has_hardly_run else _unlinked_bytes(f"/proc/{pid}/task/{living}", folder, file_bytes)
    return Usage(cpu_seconds, is_asleep, int(fields[_THREADS]), unlinked)


def was_killed(pid: int) -> bool:
    return int(_own_stat(pid)[_EXIT_STATUS]) == signal.SIGKILL


def _stat(path: str) -> list[bytes]:
    with open(f"{path}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()


def _own_stat(pid: int) -> list[bytes]:
    try:
        return _stat(f"/proc/{pid}")
    except (FileNotFoundError, ProcessLookupError):
        raise GraderFault("The sandbox's process was taken away.") from None


def _thread_states(pid: int) -> dict[int, bytes]:
    states = {}
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError, IndexError):  # it has just ended
                states[int(thread)] = _stat(f"/proc/{pid}/task/{thread}")[_STATE]
    return states


def _unlinked_bytes(thread: str, folder: str, file_bytes: int) -> int:
    """Adds up the deleted files that are still open or mapped.

    Only root may ask the size of one that is mapped but not open, so it counts as the largest that a file may be.
    """
    before, sizes = _deleted_mappings(thread, folder), {}
    with suppress(OSError):
        for entry in os.scandir(f"{thread}/fd"):
            with suppress(OSError):
                if not (status := os.stat(entry.path)).st_nlink:
                    sizes[status.st_ino] = status.st_size
    unseen = before - sizes.keys()
    if unseen:  # one that was closed between the two looks is gone from the mappings too
        unseen &= _deleted_mappings(thread, folder)
    return sum(sizes.values()) + file_bytes * len(unseen)


def _deleted_mappings(thread: str, folder: str) -> set[int]:
    """Returns the inodes of the deleted scratch files that are mapped."""
    with suppress(OSError), open(f"{thread}/maps", "rb") as file:
        maps, inside = file.read(), os.fsencode(folder)
        lines = maps.splitlines() if inside in maps else ()  # heavy libraries make a thousand lines
        return {int(line.split()[4]) for line in lines if inside in line and line.endswith(b" (deleted)")}
    return set()
