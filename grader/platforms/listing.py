"""Lists the files and folders of a download, on disk or in a zip, without unpacking anything."""

import os
import re
import stat
import zipfile
import zlib
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from grader.model.errors import UsageError
from grader.model.text import printable
from grader.submission.entry import Part

SYSTEM_FILES = re.compile(r"__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|__pycache__|\.ipynb_checkpoints")
EXTENSION = re.compile(r"(?<=.)(\.tar\.\w+|\.py\.txt|\.ipynb\.(json|txt)|\.[^.]+)$", re.IGNORECASE)


class DownloadItem(Struct, frozen=True):
    """Stands for one file or folder of a download, whether on disk or inside a zip."""

    name: str
    is_folder: bool
    path: str  # of the item on disk, or of the zip that holds it
    members: tuple[tuple[str, str], ...] | None = None  # in a zip, each file's path below this item and its full name
    is_link: bool = False

    @property
    def stem(self) -> str:
        """Returns the name without its extension, made safe to print."""
        return printable(self.name if self.is_folder else EXTENSION.sub("", self.name))

    def children(self) -> list["DownloadItem"]:
        """Returns a folder's items by name, without those that an operating system or a tool left there."""
        if not self.is_folder:
            return []
        if self.members is None:
            with os.scandir(self.path) as found:
                items = [
                    DownloadItem(each.name, each.is_dir(follow_symlinks=False), each.path, is_link=each.is_symlink())
                    for each in found
                ]
        else:
            grouped = defaultdict(list)
            for below, member in self.members:
                name, slash, rest = below.partition("/")
                grouped[name, bool(slash)].append((rest, member))
            items = [
                DownloadItem(name, folder, self.path, tuple(members)) for (name, folder), members in grouped.items()
            ]
        return sorted((item for item in items if not SYSTEM_FILES.fullmatch(item.name)), key=lambda item: item.name)

    def read_start(self) -> str:
        """Returns the first kilobyte of a text file, such as a receipt, or "" if it cannot be read."""
        with suppress(OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
            if self.members is not None and not self.is_folder:
                with _archive(self.path).open(self.members[0][1]) as member:
                    return member.read(1024).decode("utf-8-sig", "replace")
            if stat.S_ISREG(os.lstat(self.path).st_mode) and not self.is_folder:
                with open(self.path, "rb") as file:
                    return file.read(1024).decode("utf-8-sig", "replace")
        return ""

    def parts(self, name: str) -> tuple[Part, ...]:
        """Returns this item as the parts of a submission, in which it is called `name`."""
        if self.members is None:
            return (Part(name, self.path),)
        return tuple(Part(f"{name}/{below}".strip("/"), self.path, member) for below, member in self.members)


_archive = lru_cache(1)(zipfile.ZipFile)  # opening a zip reads its whole index, so do it once


def open_download(path: Path) -> DownloadItem:
    """Returns the top folder of a download. Raises UsageError if it is neither a folder nor a zip."""
    path = path.resolve()
    if path.is_dir():
        return DownloadItem(path.name, True, str(path))
    try:
        names = _archive(str(path)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise UsageError(
            f"{path} is not a folder or a whole zip. Download it again, or unpack it and give the folder. "
            "For one student's work, use `grader grade`."
        ) from None
    members = ((name.replace("\\", "/").removeprefix("./"), name) for name in names if not name.endswith(("/", "\\")))
    return DownloadItem(path.stem, True, str(path), tuple(members))


def single_item(path: Path) -> DownloadItem:
    """Returns the item for one submission that was named on the command line. Here a link is followed."""
    return DownloadItem(Path(os.path.abspath(path)).name, path.is_dir(), str(path.resolve()))
