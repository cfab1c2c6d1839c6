"""Gathering a submission's files from folders and archives, within limits. Nothing is unpacked to disk."""

import hashlib
import io
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, TYPE_CHECKING

from msgspec import Struct

from grader.model.errors import GraderFault, Unreadable
from grader.model.settings import MB, Limits
from grader.submission.entry import Entry, Part

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX|__pycache__|node_modules|site-packages|conda-meta|\.?venv|Thumbs\.db|\.(?!\.?(?:/|$))[^/]*)(?:/|$)"
)
_ENVIRONMENT = ("bin", "include", "Include", "lib", "Lib", "lib64", "Scripts", "share", "etc")  # beside pyvenv.cfg
_TAR = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_NOT_OPENED = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".npz", ".whl", ".pt", ".pth")  # zips in name only
_LISTED_PER_FILE = 50  # litter is skipped unread, but even that must end
MAX_PATH, MAX_NAME = 1000, 255


class PastLimit(Unreadable):
    pass


class Gathered(Struct, frozen=True):
    student: str
    files: dict[str, bytes]
    problems: list[str]  # with files that may have held answers

    def fingerprint(self) -> str:
        digest = hashlib.sha256(ascii(self.problems).encode())
        for name, data in self.files.items():
            digest.update(f"{name!a}{len(data)}".encode())
            digest.update(data)
        return digest.hexdigest()[:32]


def gather(entry: Entry, limits: Limits) -> Gathered:
    gatherer = _Gatherer(limits)
    try:
        for part in entry.parts:
            gatherer.add_part(part)
    except PastLimit as error:
        return Gathered(entry.student, {}, [str(error)])
    return Gathered(entry.student, gatherer.files, gatherer.problems)


class _Gatherer:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.files: dict[str, bytes] = {}
        self.problems: list[str] = []
        self.room, self.listed = int(limits.submission_mb * MB), 0

    def add_part(self, part: Part) -> None:
        try:
            if part.member is not None:
                archive = _class_zip(part.path, os.getpid())
                with self.unpacking(part.name):
                    self.add_zip_member(part.name, archive, archive.getinfo(part.member), 0)
            elif os.path.isdir(part.path):
                self.add_folder(part.name, part.path)
            else:
                self.add_file(part.name, part.path, os.path.isfile(part.path))
        except OSError as error:
            raise GraderFault(f"The grader could not read the submission: {error}") from None

    def add_folder(self, name: str, path: str) -> None:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        if any(entry.name == "pyvenv.cfg" for entry in entries):
            entries = [entry for entry in entries if entry.name not in _ENVIRONMENT]
        for entry in entries:
            inner = f"{name}/{entry.name}" if name else entry.name
            if not entry.is_dir(follow_symlinks=False):
                self.add_file(inner, entry.path, entry.is_file(follow_symlinks=False))
            elif self.wanted(inner, True) and inner.count("/") < 100:
                self.add_folder(inner, entry.path)

    def add_file(self, name: str, path: str, regular: bool) -> None:
        if self.wanted(name, regular):
            with open(path, "rb", buffering=0) as file:
                self.add(name, os.fstat(file.fileno()).st_size, lambda _: file.readall(), 0)

    def wanted(self, name: str, regular: bool) -> bool:
        self.listed += 1
        if self.listed > self.limits.files * _LISTED_PER_FILE:
            raise self.too_many()
        if _LITTER.search(name):
            return False
        parts = name.split("/")
        if not regular:
            self.note(f"{name} is a link or a special file, so it was not read.")
        elif ".." in parts or name.startswith("/") or ":" in parts[0][:2] or "\0" in name:
            self.note(f"{name} points outside the submission, so it was not read.")
        elif len(name) > MAX_PATH // 4 and (
            len(_bytes(name)) > MAX_PATH or max(map(len, map(_bytes, parts))) > MAX_NAME
        ):
            self.note(f"{name[:60]}... has too long a name, so it was not read.")
        else:
            return True
        return False

    def note(self, text: str) -> None:
        if len(self.problems) < 20:
            self.problems.append(_bytes(text).decode())

    def too_many(self) -> PastLimit:
        return PastLimit(f"The submission has more than {self.limits.files} files.")

    def spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise PastLimit(f"The submission is larger than {self.limits.submission_mb:g} MB when unpacked.")

    def add(self, name: str, size: int, read: Callable[[int], bytes], depth: int) -> None:
        self.spend(size)
        name, data = posixpath.normpath(_bytes(name).decode()), read(size)
        lower = name.lower()
        is_zip = lower.endswith(".zip") or (data.startswith(b"PK\3\4") and not lower.endswith(_NOT_OPENED))
        if is_zip or lower.endswith(_TAR):
            if depth >= self.limits.archive_depth:
                raise PastLimit(f"The submission has archives nested more than {self.limits.archive_depth} deep.")
            self.room += size if depth == 0 else 0  # the outer archive is counted as what it holds
            with self.unpacking(name):
                (self.add_zip if is_zip else self.add_tar)(name + "/", io.BytesIO(data), depth + 1)
            return
        while self.files.get(name, data) != data:  # an archive can hold one name twice
            name = "again/" + name
            self.spend(MAX_PATH * 100)
        self.files[name] = data
        if len(self.files) > self.limits.files:
            raise self.too_many()

    @contextmanager
    def unpacking(self, name: str) -> Iterator[None]:
        try:
            yield
        except (PastLimit, MemoryError):
            raise
        except Exception as error:  # the decompressors raise a dozen kinds
            state = "is protected by a password" if "encrypted" in str(error) else "is damaged"
            self.note(f"{name} {state}, so it could not be unpacked.")

    def add_zip(self, prefix: str, file: IO[bytes], depth: int) -> None:
        import zipfile

        if file.read().count(b"PK\1\2") > self.limits.files * _LISTED_PER_FILE:  # before listing them all in memory
            raise self.too_many()
        with zipfile.ZipFile(file) as archive:
            members = {info: info.filename.replace("\\", "/") for info in archive.infolist() if not info.is_dir()}
            tops = [name.removesuffix("pyvenv.cfg") for name in members.values() if name.endswith("pyvenv.cfg")]
            environments = tuple(f"{top}{folder}/" for top in tops[:20] for folder in _ENVIRONMENT)
            for info, name in sorted(members.items(), key=lambda pair: pair[1]):
                if not name.startswith(environments):
                    self.add_zip_member(name if name.startswith("/") else prefix + name, archive, info, depth)

    def add_zip_member(self, name: str, archive: "ZipFile", info: "ZipInfo", depth: int) -> None:
        import zipfile

        if self.wanted(name, not stat.S_ISLNK(info.external_attr >> 16)):
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
                self.note(f"{name} is compressed in an unusual way. Hand in an ordinary zip.")
                return
            with archive.open(info) as member:
                self.add(name, info.file_size, member.read, depth)

    def add_tar(self, prefix: str, file: IO[bytes], depth: int) -> None:
        import bz2
        import gzip
        import lzma
        import tarfile

        openers: dict[bytes, Callable[..., IO[bytes]]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}  # type: ignore[dict-item]
        opener: Callable[..., IO[bytes]] = openers.get(file.read(2), lambda plain: plain)
        file.seek(0)
        data = opener(file).read(self.room + MB)  # whole, since even its headers can be a bomb
        self.spend(len(data) if len(data) == self.room + MB else 0)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for info in archive:
                name = info.name if info.name.startswith("/") else prefix + info.name
                if self.wanted(name, info.isdir() or info.isfile()) and (member := archive.extractfile(info)):
                    self.add(name, max(info.size, 0), member.read, depth)


def _bytes(name: str) -> bytes:
    return name.encode(errors="replace")


@lru_cache(maxsize=1)
def _class_zip(path: str, _process: int) -> "ZipFile":
    """Opened once a process: forked workers must not share its read position."""
    import zipfile

    return zipfile.ZipFile(path)


def fingerprint(entry: Entry, limits: Limits) -> str:
    try:
        return gather(entry, limits).fingerprint()
    except GraderFault:
        return ""
