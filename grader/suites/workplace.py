"""Gives a run of a suite its folder, and finds what tests change there and in libraries, for the student's process."""

import builtins
import os
import random
import shutil
import sys
import tempfile
from builtins import sorted, sum  # a test may patch them
from collections.abc import Callable, Iterator
from importlib.machinery import all_suffixes
from os import getcwd  # a test may patch `os`
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import numpy as np
import pytest

from grader.guest.scratch import ENTRY_BYTES
from grader.guest.synced_folder import SyncedFolder
from grader.model.packages import TESTS
from grader.model.settings import MB
from grader.sandbox.readable_paths import library_paths
from grader.suites.allowance import Allowance
from grader.suites.findings import SuiteCode
from grader.suites.messages import Start
from grader.wire.mirrors import is_mirror

LEAVES_FOLDER = "no file changes"  # the deed of a run that left its folder as it was
_ABSENT = object()
_STREAMS = ("stdin", "stdout", "stderr")  # which cross with every message
_CODE = tuple(all_suffixes())


class Workplace:
    """Makes and watches a run's folder, which is a copy of the public one with the hidden tests added."""

    def __init__(self, start: Start, folder: str, allowance: Allowance) -> None:
        self.start, self.folder, self.allowance, self.limits = start, folder, allowance, start.limits
        self.sizes: dict[str, int] = {}  # of the files that the student's code has written
        leave_out = shutil.ignore_patterns("__pycache__", ".*", *(f"{name}.py" for name in start.suite.exercises))
        shutil.copytree(start.public, folder, ignore=leave_out, copy_function=shutil.copyfile)
        hidden = os.path.join(start.secret, TESTS)
        if start.secret and os.path.isdir(hidden):
            shutil.copytree(hidden, f"{folder}/{TESTS}", copy_function=shutil.copyfile, dirs_exist_ok=True)
        os.chdir(folder)
        tempfile.tempdir = f"{folder}/tmp"
        os.makedirs(tempfile.tempdir, exist_ok=True)
        self.files = SyncedFolder(folder)
        self.has_changed, self.is_left_alone = False, allowance.reference_did(LEAVES_FOLDER)
        self.given = {name for name in self.files.known if not name.endswith("/")}
        self.with_tests = {name for name in self.given if name.startswith(f"{TESTS}/")}
        self.hidden = {name for name in self.with_tests if start.secret and os.path.exists(f"{start.secret}/{name}")}
        # What the next message carries: at first an empty folder, and then each hidden data file that a test names.
        self.handed: dict[str, bytes | None] = {"tmp/": b""}
        self.cwd, self.environment = folder, _environment()
        self.patches: dict[tuple[str, tuple[str, ...]], list[Any]] = {}  # the owner, the original, and what was sent
        self.seeds: dict[str, Any] = {}
        for owner, name in ((builtins, "input"), (builtins, "open"), (builtins, "print"), (sys, "argv")):
            self.watch(owner, name)
        self.notice_patches()

    def notice_patches(self) -> None:
        """Wraps `mock.patch`, `monkeypatch.setattr` and the generators' `seed`, to see what the tests change."""
        enter, assign = mock._patch.__enter__, pytest.MonkeyPatch.setattr

        def entering(patch: Any) -> Any:
            __tracebackhide__ = True
            self.watch(patch.getter(), patch.attribute)
            return enter(patch)

        def assigning(patcher: Any, target: Any, *args: Any, **keywords: Any) -> None:
            assign(patcher, target, *args, **keywords)
            owner, name, original = patcher._setattr[-1]
            self.watch(owner, name, original)

        def seeding(module: ModuleType, seed: Callable[..., None]) -> Callable[..., None]:
            def noted(*args: Any, **keywords: Any) -> None:
                self.seeds[module.__name__] = next(iter([*args, *keywords.values()]), None)
                seed(*args, **keywords)

            return noted

        mock._patch.__enter__, pytest.MonkeyPatch.setattr = entering, assigning  # type: ignore[method-assign,assignment]
        for module in (random, np.random):
            vars(module)["seed"] = seeding(module, module.seed)

    def watch(self, owner: Any, name: str, original: Any = _ABSENT) -> None:
        """Begins to look for patches of a library's name. Those of the student's names go through their mirrors."""
        if type(owner) is ModuleType and not (owner is sys and name in _STREAMS):
            key = owner.__name__, (name,)
        elif isinstance(owner, type) and not is_mirror(owner):
            key = owner.__module__, (*owner.__qualname__.split("."), name)  # type: ignore[assignment]
        else:
            return
        if not (self.start.is_library(key[0]) or key[0] in self.start.suite.support):
            return
        original = vars(owner).get(name, _ABSENT) if original is _ABSENT else original
        self.patches.setdefault(key, [owner, original, original])

    def requests(self) -> Iterator[tuple[Any, ...]]:
        """Yields the requests that make the student's process like this one."""
        for (module, path), patch in list(self.patches.items()):
            owner, original, sent = patch
            if (now := vars(owner).get(path[-1], original)) is not sent:
                patch[2] = now
                yield ("patch", module, path) if now is original else ("patch", module, path, now)
        environment = _environment()
        if (cwd := getcwd()) != self.cwd or environment != self.environment:
            names = sorted({*environment, *self.environment})
            changed = tuple((n, environment.get(n)) for n in names if environment.get(n) != self.environment.get(n))
            self.cwd, self.environment = cwd, environment
            yield "surround", cwd if cwd.startswith(self.folder) else self.folder, changed
        while self.seeds:
            yield "seed", *self.seeds.popitem()

    def notice_text(self, text: str) -> None:
        """Hands over a data file that lies with the tests, if this is its path."""
        name = text.removeprefix(self.folder).replace(os.sep, "/").removeprefix("./").lstrip("/")
        # The text may be the student's own, which a test is only passing back.
        if name in self.with_tests and not name.endswith(_CODE) and self.allowance.permits(f"hands over {name}"):
            self.handed[name] = self.files.read(name)

    def may_name(self, text: str) -> bool:
        """Says whether a student's code may give a test some text, which could be the path of an expected result."""
        path, allowance = f"/{os.path.normpath(text)}".replace(os.sep, "/"), self.allowance
        names = (name for name in self.hidden if path.endswith(f"/{name}") and not name.endswith(_CODE))
        return all(
            allowance.permits(f"names {name}") or allowance.reference_did(f"hands over {name}") for name in names
        )

    def changes(self) -> dict[str, bytes | None]:
        """Returns the files to send. Tests that left the folder alone with the reference are spared the look at it."""
        own = {} if self.is_left_alone else self.files.changes()
        self.has_changed |= bool(own)
        changes, self.handed = self.handed | own, {}
        return changes

    def apply(self, changes: dict[str, bytes | None]) -> None:
        """Makes a student's changes, but none to code or to the given files unless the reference made it too."""

        def is_free(name: str) -> bool:
            is_plain = all(part not in ("", ".", "..", "__pycache__") for part in name.removesuffix("/").split("/"))
            is_guarded = name.endswith(_CODE) or any(
                f"{each}/".startswith(f"{name.rstrip('/')}/") for each in self.given
            )
            return is_plain and (not is_guarded or self.allowance.permits(f"changes {name}"))

        if changes:
            self.allowance.permits("changes files")
            self.has_changed, self.is_left_alone = True, False
            self.sizes.update(
                {name: ENTRY_BYTES * (1 + name.count("/")) + len(data or b"") for name, data in changes.items()}
            )
            if len(self.sizes) > self.limits.files or sum(self.sizes.values()) > self.limits.scratch_mb * MB:
                self.allowance.refuse(SuiteCode.TOO_MANY_FILES.found())
            self.files.apply({name: data for name, data in changes.items() if is_free(name)})

    def may_open(self, path: str) -> bool:
        """Says whether a test's function, called by the student's code, may open a file."""
        inside = path.startswith(self.folder + os.sep)
        name = path.removeprefix(self.folder + os.sep).replace(os.sep, "/")
        is_guarded = name.endswith(_CODE) or name.startswith(f"{TESTS}/")
        return (inside and not is_guarded) or self.allowance.permits(f"opens {name}")

    def may_touch(self, path: str) -> bool:
        """Says whether a test may read or change a file, whose path the student's code may have given it."""
        file, secrets = Path(path), os.path.dirname(os.path.realpath(self.start.secret))
        if file.is_relative_to(self.folder):
            name = file.relative_to(self.folder).as_posix()
            return name not in self.hidden or self.allowance.permits(f"opens {name}")
        if self.start.secret and file.is_relative_to(secrets):
            return self.allowance.permits(f"opens the secret {file.relative_to(secrets).as_posix()}")
        # Paths elsewhere differ from one machine to the next.
        common = [Path(self.start.public).resolve(), Path(os.devnull), *library_paths()]
        return any(map(file.is_relative_to, common)) or self.allowance.permits("opens files elsewhere")


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
