"""The CPU time, wall time and memory of a command and of every process that it starts."""

import ctypes
import os
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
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
    output: str | list[str]


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(work):
    """`work` runs commands, and gives their peak memory and output."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # so that orphans are counted too
    cpu, began = _children_cpu(), time.perf_counter()
    peak, output = work()
    wall = time.perf_counter() - began
    with suppress(ChildProcessError):
        while True:
            os.wait()
    return Cost(_children_cpu() - cpu, wall, peak / 2**20, output)


def _run(command, cwd, env, memory=False):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process, peak = subprocess.Popen([*map(str, command)], cwd=cwd, env=ENVIRONMENT | (env or {}), **pipes), 0
    while True:
        try:
            output = process.communicate(timeout=0.5 if memory else None)[0]
            break
        except subprocess.TimeoutExpired:
            with suppress(psutil.Error):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{output[-3000:]}")
    return peak, output


def measure(command, cwd=None, memory=False, env=None):
    """Memory is the peak of the summed proportional set sizes; sampling it takes CPU, so it is optional."""
    return cost_of(lambda: _run(command, cwd, env, memory))


def measure_on_all_cores(command, folders, env):
    """The command once in each folder, with the cores as busy as `grader batch` keeps them. Gives a list of outputs."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return cost_of(lambda: (0, list(pool.map(lambda folder: _run(command, folder, env)[1], folders))))
