"""Makes the command and the environment of an interpreter that will hold student code."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from grader.course.layout import PACKAGE
from grader.wire.framing import FOLDER_VARIABLES

# What libraries need in order to load.
_KEPT = ("SYSTEMROOT", "PATH") if os.name == "nt" else ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def import_roots() -> list[str]:
    """Returns the folders that libraries are imported from. A checkout, a course or the working folder is never one."""
    unsafe = {Path.cwd()} | ({PACKAGE.parent} if (PACKAGE.parent / "pyproject.toml").exists() else set())
    roots = (Path(entry).resolve() for entry in sys.path if entry and os.path.exists(entry))
    return [str(root) for root in roots if root not in unsafe and not (root / "reference" / "course.toml").exists()]


def python_command(module: str, will_fork: bool = False) -> list[str]:
    """Returns the command for a new interpreter that runs one module of `grader.guest`.

    It collects no garbage until it serves. A collection would leave holes all over the heap, and a forked child that
    filled them would copy a fifth more pages.
    """
    start = (
        f"import gc, sys; gc.disable(); sys.path[:] = {import_roots()!r}; "
        f"sys.modules['grader'] = package = type(sys)('grader'); package.__path__ = [{str(PACKAGE)!r}]; "
        f"{'from grader.guest.huge_pages import reserve_arenas; reserve_arenas(); ' if will_fork else ''}"
        f"from grader.guest.{module} import main; main()"
    )
    return [sys.executable, "-S", "-c", start]


def new_folder_name() -> str:
    """Returns a path for a scratch folder. The process that will remove it makes it, so that none is left behind."""
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"grader-{os.urandom(8).hex()}")


def font_cache() -> str:
    """Returns the folder that keeps Matplotlib's list of fonts, which takes seconds to make."""
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "pac-grader", "matplotlib")


def environment(folder: str) -> dict[str, str]:
    """Returns the whole environment. It is fixed from the start, since clearing it would leave values in memory."""
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LC_ALL": "C",
        "TZ": "UTC",
        "OPENBLAS_NUM_THREADS": "1",
        "OMP_NUM_THREADS": "1",
        "MKL_NUM_THREADS": "1",
        "JOBLIB_MULTIPROCESSING": "0",  # so that scikit-learn's `n_jobs` starts no process
        "MALLOC_ARENA_MAX": "1",  # or threads use up the address space
        "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",  # that cache scatters a child's writes over many pages
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": font_cache(),
        **dict.fromkeys(FOLDER_VARIABLES, folder),
    }


def last_error(errors: IO[bytes]) -> str:
    """Returns the last line in the file that holds an interpreter's error output."""
    errors.seek(0)
    return errors.read().decode(errors="replace").strip().rpartition("\n")[2]


def start_detached(module: str, descriptors: Sequence[int], folder: str, errors: int) -> "subprocess.Popen[bytes]":
    """Starts one module of `grader.guest` with these descriptors as its arguments, and `errors` as its error output."""
    return subprocess.Popen(
        [*python_command(module, will_fork=True), *map(str, descriptors)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        cwd="/",
        env=environment(folder),
        pass_fds=descriptors,
        start_new_session=True,  # so that it outlives Ctrl-C for long enough to clean up
    )
