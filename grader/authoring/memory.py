"""Remembers what the audit of each question found, for as long as nothing that could change it has changed."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.authoring.fingerprints import Fingerprint
from grader.course.layout import Assignment
from grader.disk import write_whole

_PLACE = re.compile(r"(.+?), line (\d+)(?=: )")


class Found(Struct, frozen=True):
    """What one step of the audit found for one question."""

    problems: list[str] = []
    warnings: list[str] = []  # each starts with its place
    scores: list[str] = []
    mutants: int = 0


class _Entry(Struct, frozen=True):
    digest: str
    starts: list[tuple[str, int]]  # see `Fingerprint`; only for warnings
    found: Found


class Memory:
    """The steps that found no problem. A problem is never remembered, since its cause may lie outside the course.

    Warnings quote the solutions, so the file lies in the secret folder, and no handout or autograder takes it.
    """

    def __init__(self, assignment: Assignment, fingerprints: dict[str, Fingerprint], is_fresh: bool) -> None:
        self.path, self.fingerprints = assignment.secret / "__pycache__" / "verified.msgpack", fingerprints
        self.entries: dict[str, dict[str, _Entry]] = {}  # by step and question
        self.redone: set[str] = set()
        with suppress(OSError, msgspec.DecodeError):
            if not is_fresh:
                self.entries = msgspec.msgpack.decode(self.path.read_bytes(), type=dict[str, dict[str, _Entry]])

    def step(self, step: str, names: Sequence[str], run: Callable[[list[str]], dict[str, Found]]) -> list[Found]:
        """Returns what a step finds for each question. It is run only on those that have changed."""
        now, earlier = self.fingerprints, self.entries.get(step, {})
        kept = {name: earlier[name] for name in names if name in earlier and earlier[name].digest == now[name].digest}
        found = {name: _moved(entry, now[name]) for name, entry in kept.items()}
        if changed := [name for name in names if name not in kept]:
            found |= run(changed)
            self.redone.update(changed)
            self.entries[step] = {
                name: _Entry(now[name].digest, now[name].starts if each.warnings else [], each)
                for name, each in found.items()
                if not each.problems
            }
            with suppress(OSError):  # a read-only course is audited whole each time
                self.path.parent.mkdir(exist_ok=True)
                write_whole(self.path, msgspec.msgpack.encode(self.entries))
        return [found[name] for name in names]


def _moved(entry: _Entry, now: Fingerprint) -> Found:
    """Returns what was found, with each warning at the line to which its statement has since moved."""

    def moved(place: re.Match[str]) -> str:
        file, line = place[1], int(place[2])
        pairs = zip(entry.starts, now.starts, strict=True)
        start, new = max(((old[1], new[1]) for old, new in pairs if old[0] == file and old[1] <= line), default=(0, 0))
        return f"{file}, line {line - start + new}"

    return replace(entry.found, warnings=[_PLACE.sub(moved, warning, 1) for warning in entry.found.warnings])
