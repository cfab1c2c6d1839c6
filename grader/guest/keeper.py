"""Makes a wrapped sandbox's scratch folder, and outlives the judge for long enough to end the last child and tidy up.

Each line of its input is the id of the present child, or 0 when there is none.
"""

import os
import signal
import sys
import time
from contextlib import suppress

from grader.guest import scratch

_TRIES = 100


def main() -> None:
    """Runs until the judge hangs up."""
    folder, child = os.environ["TMPDIR"], 0
    os.mkdir(folder, 0o700)
    try:
        os.write(1, b".")
        for line in sys.stdin.buffer:
            child = int(line)
    finally:
        if child:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
        for _ in range(_TRIES):  # a child may write a last file as it dies
            with suppress(OSError):
                scratch.remove(folder)
            if not os.path.exists(folder):
                break
            time.sleep(0.01)
