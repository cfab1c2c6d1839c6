"""Gives the course's own code a folder like a student's, in which it opens the public data files by name.

The folder is a copy, so that nothing which the reference writes can end up in a handout.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path


class WorkingFolder:
    """A temporary copy of an assignment's public folder, made on first need in each process."""

    def __init__(self, public: Path) -> None:
        self.public = public
        self.copies: dict[int, str] = {}  # by process id

    @cached_property
    def has_data(self) -> bool:
        files = (path for path in self.public.rglob("[!.]*") if path.is_file())
        return any(path.suffix not in (".py", ".pyc") for path in files)

    def path(self) -> str:
        if os.getpid() not in self.copies:
            from multiprocessing.util import Finalize  # unlike `atexit`, this runs in a worker too

            folder = self.copies[os.getpid()] = os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
            Finalize(self, shutil.rmtree, (folder, True), exitpriority=0)
            for source in (path for path in self.public.rglob("*") if path.is_file() and path.suffix != ".pyc"):
                target = Path(folder, source.relative_to(self.public))
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
        return self.copies[os.getpid()]

    @contextmanager
    def entered(self, is_needed: bool = False) -> Iterator[None]:
        """Works in the folder for a while. With no data file, it stays where it is unless the folder `is_needed`."""
        if not (is_needed or self.has_data):
            yield
            return
        before = os.getcwd()
        os.chdir(self.path())
        try:
            yield
        finally:
            os.chdir(before)
