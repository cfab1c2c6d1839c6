"""Decides which files confined code may read: libraries, less any secret that lies among them."""

import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.course.layout import PACKAGE, bundled_root
from grader.sandbox.launch import font_cache, import_roots

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache", "/dev/urandom"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/usr/local/share/fonts"),
    # Libraries read these if they exist, and fail if they cannot. They only describe the machine.
    *("/etc/localtime", "/etc/mime.types", "/etc/os-release", "/proc/cpuinfo", "/sys/fs/cgroup/cpu.max"),
    *("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
)
# What a fresh interpreter needs beside those. Debian finds its BLAS through the links in /etc/alternatives.
_LINUX_START_UP = ("/etc/alternatives", "/etc/fonts")
_MACOS_START_UP = (
    *("/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple", "/Library/Fonts"),
    *("/private/var/db/timezone", "/private/var/db/dyld", "/usr/share/locale", "/usr/share/icu"),
    "/usr/share/zoneinfo.default",
    *("/etc/apache2/mime.types", "/opt/homebrew/Cellar", "/usr/local/Cellar", "/opt/local/lib"),
)
_SAMPLED_FILES = 20


class Layer(NamedTuple):
    """A path that is opened or hidden, with all beneath it that no later layer names."""

    path: str
    is_readable: bool


def course_secrets(root: Path) -> list[Path]:
    """Returns this course's reference and history, and the bundled course wherever it is installed."""
    installed = [Path(entry, "grader", "bundled", "reference") for entry in import_roots()]
    return [root / "reference", root / ".git", bundled_root() / "reference", PACKAGE.parent / ".git", *installed]


def with_link_targets(secrets: Iterable[Path]) -> list[Path]:
    """Adds the targets of links at the top of each secret folder, as in a class folder that is made of links."""
    found = [path.resolve() for path in secrets if path.exists()]
    links = [entry.path for path in found if path.is_dir() for entry in os.scandir(path) if entry.is_symlink()]
    return list(dict.fromkeys([*found, *(Path(link).resolve() for link in links if os.path.exists(link))]))


def library_paths() -> list[Path]:
    """Returns the folders of Python's and the system's libraries, and the files that those read."""
    return list(dict.fromkeys(Path(library).resolve() for library in _libraries()))


def readable_paths(secrets: list[Path]) -> tuple[tuple[bytes, ...], tuple[bytes, ...]]:
    """Returns the paths that may be read whole, and those that may only be listed.

    Landlock's rules can only add access, so a folder with a secret beneath it is opened entry by entry.
    """
    hidden = _hidden(secrets)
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

    for root in library_paths():
        grant(root)
    return tuple(readable), tuple(listable)


def wrapped_roots() -> list[str]:
    """Returns what a child must read if it is confined before its interpreter starts. Links are left as they are."""
    python = [sys.executable, os.path.join(sys.prefix, "pyvenv.cfg"), str(PACKAGE), font_cache()]
    framework = [sys.base_prefix] if sysconfig.get_config_var("PYTHONFRAMEWORK") else []
    shared_libraries = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    system = _MACOS_START_UP if sys.platform == "darwin" else _LINUX_START_UP
    return [*_libraries(), *python, *framework, *shared_libraries, *system]


def layers(secrets: list[Path]) -> list[Layer]:
    """Returns the rules for a wrapper that can hide a path inside a readable one. Outer paths come first."""
    wanted = dict.fromkeys((Path(root).resolve() for root in wrapped_roots()), True)
    wanted |= dict.fromkeys(filter(os.path.exists, _hidden(secrets)), False)
    needed: dict[Path, bool] = {}
    for path in sorted(wanted):
        if wanted[path] != next((needed[parent] for parent in path.parents if parent in needed), False):
            needed[path] = wanted[path]
    return [Layer(str(path), is_readable) for path, is_readable in needed.items()]


def _libraries() -> list[str]:
    time_zones = filter(None, (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep))  # conda has its own
    return [*import_roots(), *_SYSTEM, *time_zones, os.path.join(sys.base_prefix, "lib")]


def _hidden(secrets: list[Path]) -> set[Path]:
    return {*secrets, Path(tempfile.gettempdir()).resolve()}  # which holds the other workers' scratch folders


def sample_files(secrets: list[Path]) -> Iterator[str]:
    """Yields some files of each secret, for a child to try to read."""
    for secret in secrets:
        if secret.is_file():
            yield str(secret)
        yield from islice(_files(secret), _SAMPLED_FILES)


def _files(top: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        if "pyvenv.cfg" in names:  # the grader's own environment may lie inside a class folder
            subfolders.clear()
        yield from (path for name in names if not os.path.islink(path := os.path.join(folder, name)))
