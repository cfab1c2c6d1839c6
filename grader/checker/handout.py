"""Finds and reads the file in a handout that describes its assignment."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.model.errors import UsageError
from grader.model.public import PublicAssignment
from grader.wire.messages import Setup, make_setup

PUBLIC_FILE = "public_checks.data"
PACKED = "submission.zip"


def read_public(path: Path) -> PublicAssignment:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=PublicAssignment)
    except msgspec.DecodeError:
        raise UsageError(f"{path} is damaged, or belongs to another checker. Download the handout again.") from None


def handout_folder(start: Path) -> Path | None:
    """Returns the handout that a path is in, if there is one."""
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if (folder / PUBLIC_FILE).is_file()), None)


def setup_of(public: PublicAssignment) -> Setup:
    return replace(make_setup(public.settings, public.questions, public.stubs, public.support), rules=public.rules)
