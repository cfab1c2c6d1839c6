"""Watching processes, and running the command on what looks like another kind of machine."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from harness.command import GRADER
from harness.files import write

# A line of student code that lets `announced_process` find it.
ANNOUNCE = "import os; open(f'waiting-{os.getpid()}', 'w').close()"

_FAKE_A_CALL = """
import os, sys, pyseccomp
from pyseccomp import EQ, Arg
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO({error}), {call})
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
_LAUNCHER = """#!/bin/sh
flags=
while [ "$1" != -c ] && [ "$1" != -m ]; do flags="$flags $1"; shift; done
exec "{python}" $flags "{start}" "$@"
"""
_START = """
import os, runpy, sys
sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
sys.executable = os.path.join(os.path.dirname(__file__), "python")
{changes}
option, target = sys.argv.pop(1), sys.argv.pop(1)
if option == "-m":
    runpy.run_module(target, run_name="__main__", alter_sys=True)
else:
    exec(target, {{"__name__": "__main__"}})
"""


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def is_root():
    return os.geteuid() == 0


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def announced_process(folder):
    """Waits for student code to run `ANNOUNCE` somewhere beneath this folder."""

    def markers():
        return [name for _, _, names in os.walk(folder) for name in names if name.startswith("waiting-")]

    (marker,) = wait_for(markers)
    return psutil.Process(int(marker.removeprefix("waiting-")))


def with_a_faked_call(call, error, command=GRADER):
    """The command, on a kernel where one system call does nothing and gives this error number; 0 is success."""
    return (command[0], "-c", _FAKE_A_CALL.format(call=call, error=error), *command)


def on_changed_python(folder, changes):
    """The command, on a Python that runs `changes` at start-up, as does every Python that it starts."""
    launcher = _LAUNCHER.format(python=sys.executable, start=folder / "start.py")
    write(folder, {"python": launcher, "start.py": _START.format(changes=changes)})
    (folder / "python").chmod(0o755)
    return (folder / "python", "-m", "grader")


def on_small_disk(folder, then=":", megabytes=1):
    """The command, with a small file system at `folder` that only it sees. `then` is shell code to run after it."""
    folder.mkdir()
    script = f'mount -t tmpfs -o size={megabytes}m none {folder} && "$@"; status=$?; {then}; exit $status'
    if not is_root() or subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("needs a mount namespace")
    return ("unshare", "--mount", "sh", "-c", script, "sh", *GRADER)
