"""Gathers a submission's files from folders and archives, within limits. Nothing is unpacked to disk."""

import hashlib
import io
import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, TYPE_CHECKING, TypeVar

from msgspec import Struct

from grader.model.errors import GraderFault
from grader.model.findings import Finding
from grader.model.settings import MB, Limits
from grader.submission.entry import Entry, Part
from grader.submission.findings import FileCode, Unreadable
from grader.submission.repository import Repository, TreeEntry, UnreadableHistory, open_repository

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

# What tools and operating systems leave among a student's files, and anything hidden.
_LITTER = re.compile(
    r"(?:^|/)(?:__MACOSX|__pycache__|node_modules|site-packages|conda-meta|\.?venv|Thumbs\.db|\.(?!\.?(?:/|$))[^/]*)(?:/|$)"
)
_ENVIRONMENT = ("bin", "include", "Include", "lib", "Lib", "lib64", "Scripts", "share", "etc")  # beside pyvenv.cfg
_TAR = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_NOT_OPENED = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".npz", ".whl", ".pt", ".pth")  # zips in name only
_LISTED_PER_FILE = 50  # litter is skipped unread, but even that must end
_MAX_PATH, _MAX_NAME = 1000, 255  # in bytes
_MAX_FOLDER_DEPTH, _MAX_PROBLEMS, _MAX_ENVIRONMENTS = 100, 20, 20
_REPEATED_NAME_COST = 100_000  # bytes of the budget, so that one name cannot be repeated without end
_ZIP_ENCRYPTED_FLAG = 0x1
_Listed = TypeVar("_Listed", "os.DirEntry[str]", TreeEntry)


class _PastLimit(Unreadable):
    """The submission is past a limit, so none of it is read."""


class _Encrypted(Exception):
    """The archive that is being unpacked needs a password."""


class Gathered(Struct, frozen=True):
    """The bytes of one student's files, by path. An archive stands as a folder of what it holds."""

    student: str
    files: dict[str, bytes]
    problems: list[Finding]  # with files that may have held answers

    def fingerprint(self) -> str:
        """Hashes the files and problems, so that a later run can tell whether the submission has changed."""
        digest = hashlib.sha256(ascii([str(problem) for problem in self.problems]).encode())
        for name, data in self.files.items():
            digest.update(f"{name!a}{len(data)}".encode())
            digest.update(data)
        return digest.hexdigest()[:32]


def gather(entry: Entry, limits: Limits) -> Gathered:
    """Reads all the files of an entry. Raises `GraderFault` if the machine cannot read them."""
    gatherer = _Gatherer(limits)
    try:
        for part in entry.parts:
            gatherer.add_part(part)
    except _PastLimit as error:
        return Gathered(entry.student, {}, [error.finding])
    return Gathered(entry.student, gatherer.files, gatherer.problems)


def fingerprint(entry: Entry, limits: Limits) -> str:
    """Gathers an entry only for its fingerprint, which is "" if the machine cannot read it."""
    try:
        return gather(entry, limits).fingerprint()
    except GraderFault:
        return ""


class _Gatherer:
    """Walks folders and archives, collecting files. A method's `depth` is the number of archives around the file."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.files: dict[str, bytes] = {}
        self.problems: list[Finding] = []
        self.byte_budget = int(limits.submission_mb * MB)
        self.names_seen = 0

    def add_part(self, part: Part) -> None:
        try:
            if part.member is not None:
                archive = _class_zip(part.path, os.getpid())
                with self.unpacking(part.name):
                    self.add_zip_member(part.name, archive, archive.getinfo(part.member), 0)
            elif part.commit is not None:
                self.add_commit(part.name, part.path, part.commit)
            elif os.path.isdir(part.path):
                self.add_folder(part.name, part.path)
            else:
                self.add_file(part.name, part.path, os.path.isfile(part.path))
        except OSError as error:
            raise GraderFault(f"The grader could not read the submission: {error}") from None

    def add_folder(self, name: str, path: str) -> None:
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in _without_environment(entries):
            inner = f"{name}/{entry.name}" if name else entry.name
            if not entry.is_dir(follow_symlinks=False):
                self.add_file(inner, entry.path, entry.is_file(follow_symlinks=False))
            elif self.admit(inner, True) and inner.count("/") < _MAX_FOLDER_DEPTH:
                self.add_folder(inner, entry.path)

    def add_commit(self, name: str, path: str, commit: str) -> None:
        try:
            with open_repository(path) as repository:
                self.add_tree(name, repository, commit)
        except UnreadableHistory:
            self.note(FileCode.DAMAGED_ARCHIVE, f"commit {commit[:7]}")

    def add_tree(self, name: str, repository: Repository, tree: str) -> None:
        for entry in _without_environment(repository.listing(tree)):
            inner = f"{name}/{entry.name}" if name else entry.name
            if not self.admit(inner, entry.is_folder or entry.is_file):
                continue
            if entry.is_file:
                data = repository.content(entry.id)
                self.add(inner, len(data), io.BytesIO(data).read, 0)
            elif inner.count("/") < _MAX_FOLDER_DEPTH:
                self.add_tree(inner, repository, entry.id)

    def add_file(self, name: str, path: str, regular: bool) -> None:
        if self.admit(name, regular):
            with open(path, "rb", buffering=0) as file:
                self.add(name, os.fstat(file.fileno()).st_size, lambda _: file.readall(), 0)

    def admit(self, name: str, regular: bool) -> bool:
        """Says whether a file or folder should be read. A refusal is noted, unless it is of litter."""
        self.names_seen += 1
        if self.names_seen > self.limits.files * _LISTED_PER_FILE:
            raise self.too_many_files()
        if _LITTER.search(name):
            return False
        parts = name.split("/")
        if not regular:
            self.note(FileCode.NOT_A_REGULAR_FILE, name)
        elif ".." in parts or name.startswith("/") or ":" in parts[0][:2] or "\0" in name:
            self.note(FileCode.POINTS_OUTSIDE, name)
        elif _is_too_long(name):
            self.note(FileCode.NAME_TOO_LONG, name)
        else:
            return True
        return False

    def note(self, code: FileCode, name: str) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(code.found(file=_bytes(name).decode()))

    def too_many_files(self) -> _PastLimit:
        return _PastLimit(FileCode.TOO_MANY_FILES.found(limit=self.limits.files))

    def spend(self, size: int) -> None:
        """Takes bytes from the budget, and stops the gathering if it runs out."""
        self.byte_budget -= size
        if self.byte_budget < 0:
            raise _PastLimit(FileCode.TOO_LARGE.found(limit_mb=self.limits.submission_mb))

    def add(self, name: str, size: int, read: Callable[[int], bytes], depth: int) -> None:
        """Keeps a file, or unpacks it if it is an archive. Its size is paid for before it is read."""
        self.spend(size)
        name, data = posixpath.normpath(_bytes(name).decode()), read(size)
        lower = name.lower()
        is_zip = lower.endswith(".zip") or (data.startswith(b"PK\3\4") and not lower.endswith(_NOT_OPENED))
        if is_zip or lower.endswith(_TAR):
            if depth >= self.limits.archive_depth:
                raise _PastLimit(FileCode.NESTED_TOO_DEEP.found(limit=self.limits.archive_depth))
            if depth == 0:
                self.byte_budget += size  # the outer archive is counted as what it holds
            with self.unpacking(name):
                (self.add_zip if is_zip else self.add_tar)(name + "/", io.BytesIO(data), depth + 1)
            return
        while self.files.get(name, data) != data:  # an archive can hold one name twice
            name = "again/" + name
            self.spend(_REPEATED_NAME_COST)
        self.files[name] = data
        if len(self.files) > self.limits.files:
            raise self.too_many_files()

    @contextmanager
    def unpacking(self, name: str) -> Iterator[None]:
        """Turns a failure to unpack the named archive into a problem, keeping what was unpacked before it."""
        try:
            yield
        except (_PastLimit, MemoryError):
            raise
        except _Encrypted:
            self.note(FileCode.ENCRYPTED_ARCHIVE, name)
        except Exception:  # the decompressors raise a dozen kinds
            self.note(FileCode.DAMAGED_ARCHIVE, name)

    def add_zip(self, prefix: str, file: IO[bytes], depth: int) -> None:
        import zipfile

        if file.read().count(b"PK\1\2") > self.limits.files * _LISTED_PER_FILE:  # before listing them all in memory
            raise self.too_many_files()
        with zipfile.ZipFile(file) as archive:
            members = {info: info.filename.replace("\\", "/") for info in archive.infolist() if not info.is_dir()}
            tops = [name.removesuffix("pyvenv.cfg") for name in members.values() if name.endswith("pyvenv.cfg")]
            environments = tuple(f"{top}{folder}/" for top in tops[:_MAX_ENVIRONMENTS] for folder in _ENVIRONMENT)
            for info, name in sorted(members.items(), key=lambda pair: pair[1]):
                if not name.startswith(environments):
                    self.add_zip_member(name if name.startswith("/") else prefix + name, archive, info, depth)

    def add_zip_member(self, name: str, archive: "ZipFile", info: "ZipInfo", depth: int) -> None:
        import zipfile

        if self.admit(name, not stat.S_ISLNK(info.external_attr >> 16)):
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack unbounded
                self.note(FileCode.UNUSUAL_COMPRESSION, name)
                return
            if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise _Encrypted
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
        data = opener(file).read(self.byte_budget + MB)  # whole, since even its headers can be a bomb
        if len(data) == self.byte_budget + MB:
            self.spend(len(data))
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
            for info in archive:
                name = info.name if info.name.startswith("/") else prefix + info.name
                if self.admit(name, info.isdir() or info.isfile()) and (member := archive.extractfile(info)):
                    self.add(name, max(info.size, 0), member.read, depth)


def _without_environment(entries: list[_Listed]) -> list[_Listed]:
    """Leaves out a virtual environment's own folders, if the listing is that of one."""
    if any(entry.name == "pyvenv.cfg" for entry in entries):
        return [entry for entry in entries if entry.name not in _ENVIRONMENT]
    return entries


def _is_too_long(name: str) -> bool:
    """Says whether a path, or one name in it, is longer than a file system is sure to accept."""
    if len(name) <= _MAX_PATH // 4:
        return False
    encoded = _bytes(name)
    return len(encoded) > _MAX_PATH or max(map(len, encoded.split(b"/"))) > _MAX_NAME


def _bytes(name: str) -> bytes:
    """Encodes a name as UTF-8, with `?` for whatever in it is not text."""
    return name.encode(errors="replace")


@lru_cache(maxsize=1)
def _class_zip(path: str, _process: int) -> "ZipFile":
    """Opens the zip of a whole class, once in each process: forked workers must not share its read position."""
    import zipfile

    return zipfile.ZipFile(path)
