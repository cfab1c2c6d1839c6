"""The grading process behind one thread of a cluster's worker. It is sent the course and then the submissions.

It is a process of its own because the judge needs a main thread for its timers.
"""

import os
import pickle
import select
import sys
import tempfile
from pathlib import Path
from typing import IO, Any

from grader.course.layout import open_course
from grader.disk import write_files
from grader.model.errors import GraderFault, UsageError
from grader.runs.task import GradingTask, engine_digest

IDLE_SECONDS = 60  # the course does not stay on a worker that its client has left


def serve(requests: IO[bytes], replies: IO[bytes]) -> None:
    """Grades until the worker hangs up.

    Both ends are the grader's own, so they may use pickle; no student's reply comes this way.
    """

    def send(message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    files, name, mode, engine = pickle.load(requests)
    with tempfile.TemporaryDirectory(prefix="grader-") as folder:
        write_files(Path(folder), files)
        try:
            if engine != engine_digest():
                raise UsageError("The cluster's workers have another version of pac-grader. Install the same one.")
            with GradingTask(
                open_course(Path(folder)).assignment(name), (Path(folder),), mode
            ).grading() as grade_entry:
                send(None)
                while select.select([requests], [], [], IDLE_SECONDS)[0]:
                    send([grade_entry(work) for work in pickle.load(requests)])
        except (UsageError, GraderFault) as error:
            send(error)
        except (EOFError, BrokenPipeError):
            pass


if __name__ == "__main__":
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a course may print
    serve(sys.stdin.buffer, channel)
