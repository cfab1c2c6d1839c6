"""Looks at a machine that cannot confine student code, and says what to do about it."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from grader.model.errors import Unavailable

# The kernel's settings that forbid user namespaces: the value that does so, and one that allows them.
_SWITCHES = {
    "user.max_user_namespaces": ("0", "15000"),
    "kernel.unprivileged_userns_clone": ("0", "1"),
    "kernel.apparmor_restrict_unprivileged_userns": ("1", "0"),
}

_USE_WSL = "Run the grader in WSL 2, which `wsl --install` sets up."
_USE_CONTAINER = "Run the grader in a Linux container, built from the project's Dockerfile."
_INSTALL_SECCOMP = "Install libseccomp: `sudo apt install libseccomp2`, or `sudo dnf install libseccomp`."
_INSTALL_BUBBLEWRAP = "Install bubblewrap: `sudo apt install bubblewrap`, or `sudo dnf install bubblewrap`."
_LEAVE_ROOT = "Run the grader as an ordinary user, for whom bubblewrap can stand in for Landlock."
_SET_SWITCH = "Allow user namespaces: `sudo sysctl {name}={value}`."
_OPEN_CONTAINER = (
    "Allow user namespaces: start this container with "
    "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined`."
)
_ASK_ADMINISTRATOR = "Ask this machine's administrator to allow user namespaces."


def next_step(system: str) -> str:
    """Returns a sentence, or "" where the reason for the refusal already says what to do."""
    if system != "linux":
        return _USE_WSL if system == "win32" else _USE_CONTAINER
    from grader.guest.confine import seccomp_filter
    from grader.sandbox.bubblewrap import can_make_namespaces

    try:
        os.close(seccomp_filter())
    except Unavailable:
        return _INSTALL_SECCOMP
    if os.geteuid() == 0:
        return _LEAVE_ROOT if _has_landlock() else ""
    if not (program := shutil.which("bwrap")):
        return _INSTALL_BUBBLEWRAP
    return _USE_CONTAINER if can_make_namespaces(program) else how_to_allow_namespaces(Path("/"))


def how_to_allow_namespaces(root: Path) -> str:
    """Returns the step that undoes whatever forbids user namespaces on the machine whose files are at `root`."""
    for name, (forbidding, allowing) in _SWITCHES.items():
        with suppress(OSError):  # each kernel has only some of them
            if root.joinpath("proc/sys", *name.split(".")).read_text().strip() == forbidding:
                return _SET_SWITCH.format(name=name, value=allowing)
    is_container = (root / ".dockerenv").exists() or (root / "run/.containerenv").exists()
    return _OPEN_CONTAINER if is_container else _ASK_ADMINISTRATOR


def _has_landlock() -> bool:
    with suppress(ImportError):
        import py_landlock

        with suppress(py_landlock.LandlockError, OSError):
            return bool(py_landlock.get_abi_version())
    return False
