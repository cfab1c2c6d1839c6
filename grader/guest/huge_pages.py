"""Puts the warm process's memory on huge pages, which are far quicker to fork and to unmap than small ones."""

import time

_HUGE_PAGE = 2**21
_MADV_COLLAPSE = 25
_ARENA_BYTES, _ARENAS, _BLOCK_BYTES = 2**20, 11, 448  # Python keeps small objects in arenas; NumPy and we fill so many
_TRIES, _PAUSE_SECONDS = 8, 0.0005
_pins: list[bytes] = []


def reserve_arenas() -> None:
    """Has Python map its arenas side by side. Left to the imports, each would lie alone between two libraries."""
    per_arena = _ARENA_BYTES // _BLOCK_BYTES
    blocks = [bytes(_BLOCK_BYTES - b"".__sizeof__()) for _ in range(_ARENAS * per_arena)]
    _pins.extend(blocks[:: per_arena // 2])  # an arena that is empty is given back


def collapse() -> None:
    """Moves each stretch of private memory that is in use to a huge page. Before Linux 6.1, nothing changes."""
    with open("/proc/self/maps") as maps:
        regions = [line.split() for line in maps]
    for span, rights, _, _, _, *name in regions:
        if rights == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(address, 16) for address in span.split("-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                _move_to_huge_page(page)


def _move_to_huge_page(address: int) -> None:
    from grader.guest import libc  # only now, since it loads libraries

    for _ in range(_TRIES):
        try:
            libc.madvise(address, _HUGE_PAGE, _MADV_COLLAPSE)
            return
        except BlockingIOError:  # another worker's warm process is moving the pages that the two share
            time.sleep(_PAUSE_SECONDS)
        except OSError:  # it is not in use, or no huge page is free
            return
