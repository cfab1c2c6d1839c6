"""What the judge needs of a sandbox, whichever kind it is."""

import os
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from grader.course.layout import PACKAGE
from grader.inside.protocol import Setup

# What libraries need in order to load.
_KEPT = ("SYSTEMROOT", "PATH") if os.name == "nt" else ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


class Usage(NamedTuple):
    seconds: float  # since the process began
    asleep: bool = False
    threads: int = 1


class Process(Protocol):
    @property
    def position(self) -> Sequence[int]: ...

    def send(self, data: bytes) -> None: ...

    def receive(self, seconds: float) -> bytes | None:
        """None if nothing came in that time; empty once the process has gone."""

    def usage(self) -> Usage: ...

    def unlinked_bytes(self) -> int:
        """Scratch space held by files that are open but have no name."""

    def killed_from_outside(self) -> bool:
        """Whether its death is known not to be its own doing."""

    def end(self) -> int:
        """Kills it if need be, and returns its exit status."""


class Sandbox(Protocol):
    folder: str
    protections: tuple[str, ...]

    def configure(self, setup: Setup) -> None: ...

    def start(self, libraries: Collection[str]) -> Process: ...

    def close(self) -> None: ...


def import_roots() -> list[str]:
    """Where libraries are imported from. A checkout, a course or the working folder is never one."""
    unsafe = {Path.cwd()} | ({PACKAGE.parent} if (PACKAGE.parent / "pyproject.toml").exists() else set())
    roots = (Path(entry).resolve() for entry in sys.path if entry and os.path.exists(entry))
    return [str(root) for root in roots if root not in unsafe and not (root / "reference" / "course.toml").exists()]


def python_command(module: str) -> list[str]:
    """A new interpreter that runs one module of `grader.inside`, and cannot import the rest of the package."""
    start = (
        f"import gc, sys; gc.set_threshold(50_000); sys.path[:] = {import_roots()!r}; "
        f"sys.modules['grader'] = package = type(sys)('grader'); package.__path__ = [{str(PACKAGE)!r}]; "
        f"from grader.inside.{module} import main; main()"
    )
    return [sys.executable, "-S", "-c", start]


def environment(folder: str) -> dict[str, str]:
    """Fixed from the start: clearing it later would leave the old values in memory."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LC_ALL": "C",
        "TZ": "UTC",
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "MALLOC_ARENA_MAX": "1",  # or threads use up the address space
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": os.path.join(cache, "pac-grader", "matplotlib"),  # its list of fonts takes seconds to make
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), folder),
    }
