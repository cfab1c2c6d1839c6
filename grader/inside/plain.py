"""A child that is started afresh and not confined. It works on every system."""

import mmap
import os
import sys
import threading
import time

import msgspec

from .child import Child
from .imports import preload
from .protocol import PAGE, Setup


def main() -> None:
    requests, replies, nowhere = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    with open(sys.argv[1], "r+b") as file:
        page = mmap.mmap(file.fileno(), PAGE)
        file.seek(PAGE)
        child = Child(msgspec.msgpack.decode(file.read(), type=Setup))
    preload(sys.argv[2:])
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    child.serve(requests, replies, memoryview(page).cast("q"))  # type: ignore[arg-type]


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
