"""Linux calls that Python lacks, or has only in some builds: conda's, for one, has no `os.memfd_create`."""

import ctypes

_LANDLOCK_RESTRICT_SELF = 446  # the same on every processor
_MFD_CLOEXEC = 1

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_libc.madvise.argtypes = [ctypes.c_size_t, ctypes.c_size_t, ctypes.c_int]
_libc.syscall.argtypes = [ctypes.c_long] * 3


def memory_file(name: str) -> int:
    """Returns the descriptor of a new file that is only in memory."""
    return _checked(_libc.memfd_create(name.encode(), _MFD_CLOEXEC), "memfd_create")


def prctl(option: int, first: int, second: int = 0) -> None:
    _checked(_libc.prctl(option, first, second, 0, 0), "prctl")


def madvise(address: int, length: int, advice: int) -> None:
    _checked(_libc.madvise(address, length, advice), "madvise")


def landlock_restrict_self(ruleset: int) -> None:
    _checked(_libc.syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0), "landlock_restrict_self")


def _checked(result: int, call: str) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{call} failed")
    return result
