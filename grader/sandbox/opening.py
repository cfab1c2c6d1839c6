"""Opens the best sandbox that this machine allows, or refuses clearly."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal

from grader.model.errors import Unavailable, UsageError
from grader.model.settings import Limits
from grader.sandbox.interface import Sandbox
from grader.wire.messages import Setup

# Whether student code must be confined, is confined if it can be, or is not.
Mode = Literal["required", "preferred", "off"]

log = logging.getLogger(__name__)
_ADVICE = (
    "Grade on Linux 5.13 or later: WSL 2 or a Linux container will do. "
    "For code that you trust, --no-sandbox runs with separate processes and time limits only."
)


@contextmanager
def open_sandbox(mode: Mode, secrets: Sequence[Path], limits: Limits, setup: Callable[[], Setup]) -> Iterator[Sandbox]:
    """Gives a sandbox that has proved that it hides `secrets`, and closes it afterwards.

    `setup` is called once the sandbox has begun to start, so that the judge can load the course meanwhile.
    """
    reason = "this system is not Linux"
    if mode != "off" and sys.platform == "linux":
        from grader.sandbox.linux import LinuxSandbox

        with closing(LinuxSandbox(secrets, limits)) as confined:
            try:
                confined.configure(setup())
            except Unavailable as error:
                reason = str(error)
            else:
                log.info("Student code is confined by %s", ", ".join(confined.protections))
                yield confined
                return
    if mode == "required":
        raise UsageError(f"Student code cannot be confined here: {reason}. {_ADVICE}")
    log.info("Student code is not confined%s", "" if mode == "off" else f", as {reason}")
    from grader.sandbox.unconfined import UnconfinedSandbox

    with closing(UnconfinedSandbox(setup())) as unconfined:
        yield unconfined
