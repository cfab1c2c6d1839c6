"""The CPU time, wall time and memory of a command and of every process that it starts."""

import ctypes
import os
import resource
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_PR_SET_CHILD_SUBREAPER = 36


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    output: str


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command, cwd=None, memory=False, env=None):
    """Memory is the peak of the summed proportional set sizes; sampling it takes CPU, so it is optional."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that orphans are counted too
    cpu, began, peak = _children_cpu(), time.perf_counter(), 0
    process = subprocess.Popen(
        [*map(str, command)], cwd=cwd, env=ENVIRONMENT | (env or {}), stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    while True:
        try:
            output = process.communicate(timeout=0.5 if memory else None)[0].decode()
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True)))
    wall = time.perf_counter() - began
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return Cost(_children_cpu() - cpu, wall, peak / 2**20, output)
