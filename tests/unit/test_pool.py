"""How a worker process ends."""

import subprocess
import sys

STOPPED_IN_A_FINALIZER = """
import contextlib, multiprocessing, os, signal, time
from grader.runs.pool import _work

class Finalized:
    def __del__(self):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(1)

class Task:
    @contextlib.contextmanager
    def grading(self):
        try:
            Finalized()
            yield
        finally:
            print("closed", flush=True)

context = multiprocessing.get_context("fork")
ours, theirs = context.Pipe()
worker = context.Process(target=_work, args=(Task(), [], theirs), daemon=True)
worker.start()
worker.join(30)
print(worker.exitcode)
"""


def test_a_worker_that_is_stopped_during_a_finalizer_still_tidies_up_and_ends_quietly():
    done = subprocess.run([sys.executable, "-c", STOPPED_IN_A_FINALIZER], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("closed\n0\n", "")
