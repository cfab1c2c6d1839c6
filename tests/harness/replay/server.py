"""Runs each job of the replay in a child inside the grader's sandbox. A job and its reply are each a line of JSON."""

import gc
import json
import os
import select
import signal
import sys
import tempfile
import traceback
from functools import cache
from importlib import import_module
from pathlib import Path

from grader.guest.confine import CHANNEL, Confiner
from grader.sandbox.readable_paths import readable_paths
from grader.wire.messages import Confinement
from harness.replay.claims import examine

SECONDS, MEMORY_BYTES, FILE_BYTES = 60, 2**30, 2**24
# Imported once, when a job's files first name them, to save each child the time.
LIBRARIES = {"pandas": "pandas", "matplotlib": "matplotlib.pyplot", "scipy": "scipy.stats", "sklearn": "sklearn.svm"}
NOT_COPIED = {"samples", "__pycache__", "cases.lock"}


def serve(scratch):
    os.umask(0)  # without Landlock, a child is another user
    confiner = Confiner(Confinement(*readable_paths([]), MEMORY_BYTES, FILE_BYTES), scratch)

    @cache
    def reply_to(line, files):
        for word, library in LIBRARIES.items():
            if word in line or any(word.encode() in data for name, data in files if name.endswith(".py")):
                import_module(library)
        gc.freeze()  # or a child's first collection would copy every page
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            for name, data in files:
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(data)
            os.chmod(folder, 0o777)
            return run_confined(confiner, json.loads(line), folder)

    for line in sys.stdin:
        job = json.loads(line)
        files = tuple(each for folder in job.pop("folders") for each in files_in(Path(folder)))
        print(reply_to(json.dumps(job), files), flush=True)


def files_in(folder):
    """Yields the name and the contents of each of a course's files in a folder."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and NOT_COPIED.isdisjoint(name.parts):
            yield str(name), path.read_bytes()


def run_confined(confiner, job, folder):
    """Returns a child's reply. If it gives none, every claim is untrue."""
    confiner.measure()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            os.chdir(folder)
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            confiner.enter(writing)
            try:
                reply = examine(job)
            except BaseException:
                reply = failure(job, traceback.format_exc())
            with open(CHANNEL, "w") as channel:
                json.dump(reply, channel)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as channel:
        reply = channel.read() if select.select([channel], [], [], SECONDS)[0] else ""
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return reply or json.dumps(failure(job, "the replay hung or crashed"))


def failure(job, problem):
    return [{"really": dict.fromkeys(case["claims"], problem), "typed": None} for case in job["cases"]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        serve(scratch)
