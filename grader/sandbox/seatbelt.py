"""Confines a child on macOS with `sandbox-exec`, whose rules are called a Seatbelt profile.

This has not been run on a Mac. The start-up proof decides whether it is used.
"""

import os
import sys
from collections.abc import Sequence

from grader.model.errors import Unavailable
from grader.sandbox.interface import Usage
from grader.sandbox.readable_paths import Layer

PROGRAM = "/usr/bin/sandbox-exec"

# Of the rules that match, the last one counts, but one that names an operation beats one with a wildcard.
# Paths are parameters, so that no name is ever read as a rule.
_BEFORE_LAYERS = """
(version 1)
(deny default)

; The default is not known to cover these. They would show another process's environment or memory, give a file a
; second name, and change a file that is open only for reading (F_MAKECOMPRESSED and F_TRANSFEREXTENTS).
(deny process-info* mach-priv* mach-task-name system-debug nvram* iokit-get-properties)
(allow process-info-pidinfo (target self))
(deny file-write* file-link)
(deny system-fcntl (fcntl-command 80 110))

; The wrapper becomes Python, and a framework build then becomes its Python.app. Neither forks.
(allow process-exec (literal (param "PYTHON")) (subpath (param "PREFIX")))

; What the C library, NumPy and `os.uname` ask about the machine.
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.version") (sysctl-name "kern.hostname") (sysctl-name "kern.argmax")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.usrstack64") (sysctl-name "kern.secure_kernel")
  (sysctl-name "sysctl.proc_cputype") (sysctl-name "sysctl.proc_translated"))

; As under Landlock, any path can be looked up. The dynamic loader opens the root folder.
(allow file-read-metadata file-test-existence)
(allow file-read* (literal "/") (literal "/dev/null") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-write-data (literal "/dev/null"))
"""
_AFTER_LAYERS = """
; Only what lies inside the scratch folder can change. Recent systems let a file's times be set only by the wildcard.
(allow file-read* (subpath (param "SCRATCH")))
(allow file-write* (require-all (subpath (param "SCRATCH")) (require-not (literal (param "SCRATCH")))))

; It can hold nothing that would lead the judge elsewhere, hide its size, or keep it from being emptied.
(deny file-write-create (require-not (require-any (vnode-type REGULAR-FILE) (vnode-type DIRECTORY))))
(deny file-write-flags file-write-acl file-write-xattr file-write-setugid file-write-mount)
"""


class Seatbelt:
    """The wrapper for macOS. Raises Unavailable if it is missing."""

    protections: tuple[str, ...] = ("sandbox-exec", "rlimits")
    seccomp_filter = b""

    def __init__(self) -> None:
        if not os.path.exists(PROGRAM):
            raise Unavailable(f"{PROGRAM} is missing")

    def command(self, layers: Sequence[Layer], folder: str) -> list[str]:
        python, prefix = os.path.realpath(sys.executable), os.path.realpath(sys.base_prefix)
        parameters, rules = {"PYTHON": python, "PREFIX": prefix, "SCRATCH": folder}, []
        for number, (path, is_readable) in enumerate(layers):
            parameters[f"PATH_{number}"] = path
            action = "allow" if is_readable else "deny"
            rules.append(f'({action} file-read* file-map-executable (subpath (param "PATH_{number}")))')
        profile = "\n".join([_BEFORE_LAYERS, *rules, _AFTER_LAYERS])
        return [PROGRAM, "-p", profile, *(f"-D{name}={value}" for name, value in parameters.items()), "--"]

    def cap_memory(self, pid: int, memory_bytes: int) -> None:
        """Does nothing, as macOS does not enforce `RLIMIT_AS`."""

    def usage(self, pid: int, folder: str, file_bytes: int) -> Usage | None:
        from grader.sandbox.without_procfs import usage

        return usage(pid)
