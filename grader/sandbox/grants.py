"""Which files confined code may read: libraries, less any secret that lies among them."""

import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from grader.course.layout import PACKAGE, bundled_root
from grader.sandbox.process import import_roots

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/dev/urandom"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/usr/local/share/fonts"),
)
_SAMPLED_FILES = 20


def course_secrets(root: Path) -> list[Path]:
    """This course's reference and history, and the bundled course wherever it is installed."""
    installed = [Path(entry, "grader", "bundled", "reference") for entry in import_roots()]
    return [root / "reference", root / ".git", bundled_root() / "reference", PACKAGE.parent / ".git", *installed]


def resolved(secrets: Iterable[Path]) -> list[Path]:
    """With the targets of links at their top, as in a class folder made of links."""
    found = [path.resolve() for path in secrets if path.exists()]
    links = [entry.path for path in found if path.is_dir() for entry in os.scandir(path) if entry.is_symlink()]
    return list(dict.fromkeys([*found, *(Path(link).resolve() for link in links if os.path.exists(link))]))


def grants(secrets: list[Path]) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    """What to grant whole, and what only to list. Landlock's rules can only add access."""
    hidden = {*secrets, Path(tempfile.gettempdir()).resolve()}  # which holds the other workers' scratch folders
    above = {parent for secret in hidden for parent in secret.parents}
    readable: list[bytes] = []
    listable: list[bytes] = []

    def grant(path: Path) -> None:
        if path in hidden:
            return
        if path not in above:
            readable.append(bytes(path))
            return
        listable.append(bytes(path))
        for entry in os.scandir(path):
            if not entry.is_symlink():
                grant(Path(entry.path))

    libraries = [*import_roots(), *_SYSTEM, os.path.join(sys.base_prefix, "lib")]
    for root in dict.fromkeys(Path(library).resolve() for library in libraries):
        grant(root)
    return tuple(readable), tuple(listable)


def samples(secrets: list[Path]) -> Iterator[str]:
    """Some files of each secret, for a child to try to read."""
    for secret in secrets:
        if secret.is_file():
            yield str(secret)
        yield from islice(_files(secret), _SAMPLED_FILES)


def _files(top: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        if "pyvenv.cfg" in names:  # the grader's own environment may lie inside a class folder
            subfolders.clear()
        yield from (path for name in names if not os.path.islink(path := os.path.join(folder, name)))
