"""Opens the best sandbox that this machine allows, or refuses clearly."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from grader.model.errors import Unavailable, UsageError
from grader.model.settings import Limits
from grader.sandbox.interface import Sandbox
from grader.wire.messages import Setup

if TYPE_CHECKING:
    from grader.sandbox.linux import LinuxSandbox
    from grader.sandbox.wrapped import WrappedSandbox

# Whether student code must be confined, is confined if it can be, or is not.
Mode = Literal["required", "preferred", "off"]

log = logging.getLogger(__name__)
_LAST_RESORT = "For code that you trust, --no-sandbox runs with separate processes and time limits only."


@contextmanager
def open_sandbox(mode: Mode, secrets: Sequence[Path], limits: Limits, setup: Callable[[], Setup]) -> Iterator[Sandbox]:
    """Gives a sandbox that has proved that it hides `secrets`, and closes it afterwards.

    `setup` is called once the sandbox has begun to start, so that the judge can load the course meanwhile.
    """
    reasons = []
    for back_end in [] if mode == "off" else _back_ends():
        with ExitStack() as opened:
            try:
                confined = opened.enter_context(closing(back_end(secrets, limits)))
                confined.configure(setup())
            except Unavailable as error:
                reasons.append(str(error))
                continue
            log.info("Student code is confined by %s", ", ".join(confined.protections))
            yield confined
            return
    reason = ", and ".join(dict.fromkeys(reasons)) or "this system is neither Linux nor macOS"
    if mode == "required":
        from grader.sandbox.next_step import next_step

        advice = f"{next_step(sys.platform)} {_LAST_RESORT}".strip()
        raise UsageError(f"Student code cannot be confined here: {reason}. {advice}")
    log.info("Student code is not confined%s", "" if mode == "off" else f", as {reason}")
    from grader.sandbox.unconfined import UnconfinedSandbox

    with closing(UnconfinedSandbox(setup())) as unconfined:
        yield unconfined


def _back_ends() -> list[Callable[[Sequence[Path], Limits], "LinuxSandbox | WrappedSandbox"]]:
    """Returns the back ends that may be able to confine a child here, the fastest first."""
    if sys.platform == "linux":
        from grader.sandbox.linux import LinuxSandbox

        # Root's warm process has its own stand-in for Landlock, an unprivileged user, and needs no namespaces.
        return [LinuxSandbox] if os.geteuid() == 0 else [LinuxSandbox, _wrapped]
    return [_wrapped] if sys.platform == "darwin" else []


def _wrapped(secrets: Sequence[Path], limits: Limits) -> "WrappedSandbox":
    from grader.sandbox.wrapped import WrappedSandbox

    if sys.platform == "darwin":
        from grader.sandbox.seatbelt import Seatbelt as Wrapper
    else:
        from grader.sandbox.bubblewrap import Bubblewrap as Wrapper
    return WrappedSandbox(Wrapper(), secrets, limits)
