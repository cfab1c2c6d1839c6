"""Puts the warm process's memory on huge pages, which are far quicker to fork, copy and unmap than small ones."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

_HUGE_PAGE = 2**21
_MADV_COLLAPSE = 25
_ARENA_BYTES, _ARENAS, _BLOCK_BYTES = 2**20, 12, 448  # Python keeps small objects in arenas; NumPy and we fill so many
_TRIES, _PAUSE_SECONDS = 8, 0.0005
_MOST_CORES = 8  # to move a huge page the kernel interrupts every core, so with many it is not done for each child
_pins: list[bytes] = []
_busy_pages: list[int] = []


def reserve_arenas() -> None:
    """Has Python map its arenas side by side. Left to the imports, each would lie alone between two libraries."""
    per_arena = _ARENA_BYTES // _BLOCK_BYTES
    blocks = [b""] * (_ARENAS * per_arena)  # a list that grew would be mapped anew between the arenas
    for index in range(len(blocks)):
        blocks[index] = bytes(_BLOCK_BYTES - b"".__sizeof__())
    _pins.extend(blocks[:: per_arena // 2])  # an arena that is empty is given back


def collapse(busy_objects: Iterable[object]) -> None:
    """Moves each stretch of private memory that is in use to a huge page. Before Linux 6.1, nothing changes.

    `busy_objects` lie among many that every child writes to. Their pages are noted for `copy_busy_pages`.
    """
    moved = set(filter(_move_to_huge_page, _private_pages()))
    if (os.cpu_count() or 1) <= _MOST_CORES:
        _busy_pages[:] = moved.intersection(id(each) - id(each) % _HUGE_PAGE for each in busy_objects)


def copy_busy_pages() -> None:
    """Gives a new child its own copy of each busy huge page, which saves it a fault for each small page in them."""
    from grader.guest import libc

    for address in _busy_pages:
        with suppress(OSError):  # the child then copies small pages as it writes to them
            libc.madvise(address, _HUGE_PAGE, _MADV_COLLAPSE)


def _private_pages() -> list[int]:
    """Returns each address at which a huge page would fit inside this process's own memory."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps]
    pages: list[int] = []
    for span, rights, _, _, _, *name in regions:
        if rights == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in span.split("-"))
            pages += range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE)
    return pages


def _move_to_huge_page(address: int) -> bool:
    """Says whether the memory at an address could be moved to a huge page."""
    from grader.guest import libc  # only now, since it loads libraries

    for _ in range(_TRIES):
        try:
            libc.madvise(address, _HUGE_PAGE, _MADV_COLLAPSE)
            return True
        except BlockingIOError:  # another worker's warm process is moving the pages that the two share
            time.sleep(_PAUSE_SECONDS)
        except OSError:  # it is not in use, or no huge page is free
            break
    return False
