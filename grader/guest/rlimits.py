"""Chooses the resource limits of a confined child. Each is a pair of arguments for `setrlimit`."""

import resource

OPEN_FILES = 128
Rlimit = tuple[int, tuple[int, int]]


def file_limits(file_bytes: int) -> list[Rlimit]:
    return [_within(resource.RLIMIT_FSIZE, file_bytes), _within(resource.RLIMIT_NOFILE, OPEN_FILES)]


def memory_limit(pid: int | str, memory_bytes: int) -> Rlimit:
    """Returns the limit that lets a process on Linux grow by this much."""
    with open(f"/proc/{pid}/statm") as sizes:
        return _within(resource.RLIMIT_AS, int(sizes.read().split()[0]) * resource.getpagesize() + memory_bytes)


def _within(kind: int, wanted: int) -> Rlimit:
    """Returns a limit that is no higher than the grader's own, which no process can raise."""
    ceiling = resource.getrlimit(kind)[1]
    limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
    return kind, (limit, limit)
