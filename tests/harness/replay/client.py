"""Starts the replay's server when it is first needed, and sends it jobs."""

import atexit
import json
import os
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

# As in the grader's children, since the order of a set and the last digits of a sum depend on these.
_ENVIRONMENT = os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_ONE_AT_A_TIME = threading.Lock()


def ask(job):
    """Returns the server's reply to one job."""
    with _ONE_AT_A_TIME:
        print(json.dumps(job, default=str), file=_server().stdin, flush=True)
        return json.loads(_server().stdout.readline())


@cache
def _server():
    server = subprocess.Popen(
        [sys.executable, "-m", "harness.replay.server"],
        cwd=Path(__file__).parents[2],
        env=_ENVIRONMENT | {"MPLBACKEND": "Agg", "JOBLIB_MULTIPROCESSING": "0"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    atexit.register(server.communicate)
    return server
