"""Writes the files that student code may touch as a Landlock ruleset."""

import os
import stat

import py_landlock as landlock

from grader.model.errors import Unavailable
from grader.wire.messages import Confinement

# Landlock's file-system rights, and how many of them each ABI version knows.
_WRITE_FILE, _READ_FILE, _READ_DIR, _REFER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 13, 1 << 14
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}


def make_ruleset(plan: Confinement, scratch: str) -> int:
    """Returns the ruleset's descriptor. Every child shares it, so nothing may ever be added to it."""
    try:
        version = landlock.get_abi_version()
    except (landlock.LandlockError, OSError) as error:
        raise Unavailable(str(error)) from error
    known = (1 << _RIGHTS_KNOWN.get(version, 16)) - 1
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=known))
    read, write = _READ_FILE | _READ_DIR, _WRITE_FILE | _TRUNCATE
    grants: list[tuple[bytes | str, int]] = [
        *((path, _READ_DIR) for path in plan.listable),
        *((path, read) for path in plan.readable),
        (os.devnull, read | write),
        (scratch, read | write | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER),
    ]
    for path, rights in grants:
        try:
            descriptor = os.open(path, os.O_PATH)
        except OSError:
            continue
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _READ_FILE | write
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=rights & known, parent_fd=descriptor))
        os.close(descriptor)
    return int(ruleset)
