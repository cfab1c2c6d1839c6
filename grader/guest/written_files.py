"""Keeps track of the Python files that notebooks write with `%%writefile`, some of them more than once."""

import posixpath
import re
import sys
from collections.abc import Iterable
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from grader.guest.statements import ParsedFile, Statement
from grader.model.source import Block, Source

_AUTORELOAD = re.compile(r"^(?:# )?%autoreload\b(?! +(?:0|off))", re.M)  # an export comments it out


class Write(NamedTuple):
    """What one `%%writefile` leaves in a file."""

    target: str  # the file's path
    text: str


class WrittenFiles:
    """Gives a path to each text that a written file has, so that each can be analysed and run as a file of its own.

    The last text has the file's own path. If a file was handed in there, it is a rival under `written/`.
    """

    def __init__(self, files: Iterable[ParsedFile], sources: list[Source]) -> None:
        self.sources = sources
        self.handed_in = {source.path: source.blocks[0].text for source in sources if source.blocks}
        self.writes: dict[tuple[str, int], Write] = {}  # by the label and line of the magic
        self.last: dict[str, str] = {}  # each file's last text
        for file in files:
            for place, magic in file.written.items():
                target = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), magic.file_name))
                before = self.last.get(target, self.handed_in.get(target, "")) if magic.appends else ""
                self.last[target] = before + (magic.body or "")
                self.writes[place] = Write(target, self.last[target])
        self.paths: dict[Write, str] = {}  # of each text of the files that change
        self.targets: dict[str, str] = {}  # the file that each of those paths is a text of
        self.earlier: set[str] = set()  # the paths of texts that are neither handed in nor last

    def last_path(self, target: str) -> str:
        return f"written/{target}" if target in self.handed_in else target

    def last_sources(self) -> list[Source]:
        return [_source(self.last_path(target), text, may_answer=True) for target, text in self.last.items()]

    def changing(self) -> set[str]:
        """Returns the files that have more than one text, counting one that was handed in."""
        texts = (*self.writes.values(), *self.handed_in.items())
        return {target for target, text in texts if target in self.last and text.strip() != self.last[target].strip()}

    def follow(self, target: str) -> list[Source]:
        """Gives each text of a file its path, and returns the earlier ones. They run only if something imports them."""
        self.paths[Write(target, self.last[target])] = self.last_path(target)
        self.targets |= {target: target, self.last_path(target): target}
        sources = []
        for number, write in enumerate((each for each in self.writes.values() if each.target == target), 1):
            if write not in self.paths:
                path = self.paths[write] = f"version {number}/{target}"
                self.targets[path] = target
                self.earlier.add(path)
                sources.append(_source(path, write.text, may_answer=False))
        return sources

    @cached_property
    def has_autoreload(self) -> bool:
        return any(_AUTORELOAD.search(block.text) for source in self.sources for block in source.blocks)


class Disk:
    """Says which text each changing file has as a notebook runs, and which module an import has made of it."""

    def __init__(self, written: WrittenFiles) -> None:
        self.written = written
        self.present: dict[str, str] = {}  # the path of each file's text
        self.modules: dict[str, ModuleType] = {}

    def present_text(self, path: str) -> str:
        """Returns the path of the text that a file has now, given that of any of its texts."""
        target = self.written.targets.get(path, path)
        return self.present.get(target, target)

    def note_write(self, statement: Statement) -> str:
        """Notes what a statement has written to a changing file, and returns that file's path; or "" for any other."""
        write = self.written.writes.get((statement.label, statement.line))
        if write is None or write not in self.written.paths:
            return ""
        self.present[write.target] = self.written.paths[write]
        return write.target

    def imported(self, path: str) -> ModuleType | None:
        """Returns the module of a file, if it has been imported and not since taken out of `sys.modules`."""
        module = self.modules.get(self.written.targets[path])
        return module if module and sys.modules.get(module.__name__) is module else None


def update_code(old: dict[str, Any], new: dict[str, Any]) -> None:
    """Gives a reloaded module's old functions and classes their new code, as `%autoreload` does."""
    for name in old.keys() & new.keys():
        one, other = old[name], new[name]
        if type(one) is type(other) is FunctionType and one.__code__.co_freevars == other.__code__.co_freevars:
            for part in ("__code__", "__defaults__", "__kwdefaults__"):
                setattr(one, part, getattr(other, part))
        elif isinstance(one, type) and isinstance(other, type) and one is not other:
            update_code(dict(vars(one)), dict(vars(other)))
            for added in vars(other).keys() - vars(one).keys():
                setattr(one, added, vars(other)[added])


def _source(path: str, text: str, may_answer: bool) -> Source:
    return Source(path, [Block(path, text)], may_answer)
