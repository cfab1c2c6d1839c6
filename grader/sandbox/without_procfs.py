"""Reads what a child is using on a system without /proc, where no limit of the kernel's caps its memory."""

import ctypes
import struct

import psutil

from grader.sandbox.interface import Usage

_PROC_PIDTASKINFO = 4
_TASK_INFO = struct.Struct("6Q12i")  # macOS's `proc_taskinfo`
_RUNNING_THREADS = -2


def usage(pid: int) -> Usage | None:
    """Returns a child's usage, or None if it has gone."""
    try:
        process = psutil.Process(pid)
        with process.oneshot():
            times = process.cpu_times()
            # Sleep is charged only while this stands still, so the moments between short naps must not move it.
            cpu_seconds = round(times.user + times.system, 2)
            return Usage(cpu_seconds, _is_asleep(process), process.num_threads(), 0, process.memory_info().rss)
    except psutil.Error:
        return None


def _is_asleep(process: psutil.Process) -> bool:
    if not psutil.MACOS:
        return bool(process.status() == psutil.STATUS_SLEEPING)
    # There psutil's status does not tell a sleeping process from one that waits for a core.
    info = ctypes.create_string_buffer(_TASK_INFO.size)
    ctypes.CDLL(None).proc_pidinfo(process.pid, _PROC_PIDTASKINFO, ctypes.c_uint64(0), info, _TASK_INFO.size)
    return not _TASK_INFO.unpack(info.raw)[_RUNNING_THREADS]
