"""Writes files so that a reader never sees half of one, and zips so that they can be reproduced."""

import io
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path


def write_whole(path: str | os.PathLike[str], data: bytes | Iterable[bytes], is_flushed: bool = False) -> None:
    """Writes a file atomically: after a crash it has either its old content or all of the new."""
    folder, name = os.path.split(path)
    partial = os.path.join(folder, f".{name}.{os.getpid()}.part")
    try:
        with open(partial, "wb") as file:
            file.writelines([data] if isinstance(data, bytes | bytearray) else data)
            if is_flushed:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(partial)
        raise


def write_durably(path: Path, data: bytes) -> None:
    """Writes a file, and its folder if need be, so that they outlast a power cut once this returns."""
    is_new = not path.parent.is_dir()
    path.parent.mkdir(exist_ok=True)
    write_whole(path, data, is_flushed=True)
    if os.name == "posix":  # Windows cannot open a folder
        for folder in path.parents[: 1 + is_new]:
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes each file at its relative path below `folder`, making folders as needed."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, data)


def zip_bytes(files: Iterable[tuple[str, bytes]], executable: tuple[str, ...] = ()) -> bytes:
    """Returns a zip of (name, content) pairs. It holds no dates, so the same files always give the same bytes."""
    import zipfile

    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files:
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, wherever it is made
            member.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return data.getvalue()
