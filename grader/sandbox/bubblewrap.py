"""Confines a child on a Linux without Landlock: bubblewrap shows it only the files that it may read."""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from grader.guest.confine import seccomp_filter
from grader.guest.rlimits import memory_limit
from grader.model.errors import GraderFault, Unavailable
from grader.sandbox import procfs
from grader.sandbox.interface import Usage
from grader.sandbox.readable_paths import Layer, wrapped_roots

# Only the files get a namespace. Process ids stay the machine's, so that the judge can watch the child, which has no
# /proc. Seccomp stops signals and the network, and some servers forbid network namespaces.
_OPTIONS = ("--cap-drop", "ALL", "--die-with-parent")
_DEVICES = ("/dev/null", "/dev/urandom")


class Bubblewrap:
    """The wrapper for Linux. Raises Unavailable if a piece is missing."""

    protections: tuple[str, ...] = ("bubblewrap", "seccomp", "rlimits")

    def __init__(self) -> None:
        with open(seccomp_filter(), "rb") as file:
            file.seek(0)
            self.seccomp_filter = file.read()
        if not (program := shutil.which("bwrap")):
            raise Unavailable("bubblewrap is not installed")
        self.program = program

    def command(self, layers: Sequence[Layer], folder: str) -> list[str]:
        # The links come first, so that those inside a readable folder are covered by the real ones.
        links = {link: target for root in wrapped_roots() for link, target in _links_on_the_way(Path(root))}
        mounts = [word for link, target in links.items() for word in ("--symlink", target, link)]
        covers = ["/"]
        for path, is_readable in layers:
            if is_readable:
                mounts += ["--ro-bind-try", path, path]
            elif os.path.isdir(path):
                mounts += ["--tmpfs", path]
                covers.append(path)
            else:
                mounts += ["--ro-bind", os.devnull, path]  # a device cannot be opened through such a mount
        mounts += [word for device in _DEVICES for word in ("--dev-bind", device, device)]
        mounts += ["--bind", folder, folder]
        mounts += [word for cover in covers for word in ("--remount-ro", cover)]
        return [self.program, *_OPTIONS, *mounts, "--chdir", folder, "--"]

    def cap_memory(self, pid: int, memory_bytes: int) -> None:
        try:
            resource.prlimit(pid, *memory_limit(pid, memory_bytes))
        except OSError as error:
            raise GraderFault(f"The sandbox could not limit a process's memory: {error}") from None

    def usage(self, pid: int, folder: str, file_bytes: int) -> Usage | None:
        with suppress(GraderFault):  # its parent reaps it at once
            return procfs.usage(pid, folder, file_bytes)
        return None


def can_make_namespaces(program: str) -> bool:
    """Says whether bubblewrap can run anything at all here."""
    command = [program, *_OPTIONS, "--ro-bind", "/", "/", sys.executable, "-S", "-c", ""]
    return subprocess.run(command, capture_output=True).returncode == 0


def _links_on_the_way(path: Path) -> Iterator[tuple[str, str]]:
    """Yields each symbolic link that opening a path follows, with its target, as from /lib to usr/lib."""
    for step in (path, *path.parents):
        if os.path.islink(step) and os.path.exists(step):
            folder, target = step.parent.resolve(), os.readlink(step)
            yield str(folder / step.name), target
            yield from _links_on_the_way(folder / target)
