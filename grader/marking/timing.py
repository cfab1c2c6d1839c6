"""Checks that a time, `days_late` or a bonus still belongs to the work that was graded.

These reach the grader apart from the work, so either can be newer than the other. A result therefore pins each such
value to the work that it was first given for.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec import Struct

from grader.marking.findings import ReviewCode
from grader.marking.lateness import DAY, LateRule, in_zone_of
from grader.marking.marks import Marks
from grader.model.findings import Finding
from grader.model.result import Pin, Result
from grader.platforms.hand_in import HandIn, TimeSource

FAR_FROM_DEADLINE = 180 * DAY  # a time beyond this is nearer to the deadline in another year
_ENTRIES = ("days_late", "bonus")


class Timing(Struct, frozen=True):
    """Holds the hand-in with the time that counts, the pins to store, and what a TA should look at."""

    hand_in: HandIn
    pins: dict[str, Pin]
    doubts: list[Finding]


def check_timing(
    hand_in: HandIn, row: Marks, rule: LateRule, before: Result | None, work: str, seen_work: str
) -> Timing:
    """Compares a student's time and entries with those that their last result, `before`, has pinned.

    `work` is the digest of the latest attempt, and `seen_work` that of the one which a new entry was made for. Either
    is empty if it is not known.
    """
    time_key = " ".join(filter(None, (hand_in.time_source.value, row.gradebook_id)))  # another row has another time
    old = _stored_pins(before, time_key)
    pins = {key: pin for key, pin in old.items() if key not in _ENTRIES}
    doubts = []
    for column, value in zip(_ENTRIES, (row.days_late, row.bonus or None), strict=True):
        if value is not None:
            pins[column] = _pinned(old.get(column), str(value), seen_work or work)
            if work and pins[column].submission != work:
                doubts.append(ReviewCode.CHANGED_AFTER_ENTRY.found(column=column))

    if (time := hand_in.submitted) and hand_in.time_source is not TimeSource.DOWNLOAD:
        pin = old.get(time_key)
        if pin and _was_handed_in_again(hand_in, pin, work):
            doubts.append(ReviewCode.HANDED_IN_AGAIN.found(time=_shown(time)))
            hand_in = hand_in.at(datetime.fromisoformat(pin.value))
        else:
            pins[time_key] = pin = _pinned(pin, time.isoformat(timespec="seconds"), work)
            if work and pin.submission != work and row.days_late is None and (rule.due or hand_in.due):
                doubts.append(ReviewCode.TIME_UNCHANGED.found(source=hand_in.time_source.value))
    if row.days_late is None:
        doubts += _about_the_time(hand_in, rule)
    return Timing(hand_in, pins, doubts)


def _stored_pins(before: Result | None, time_key: str) -> Mapping[str, Pin]:
    """Returns a result's pins. One that was stored without any still tells the time of an only attempt."""
    if before is None or before.marking is None:
        return {}
    if before.marking.pins is None and before.marking.submitted and len(before.attempts) <= 1:
        return {time_key: Pin(before.marking.submitted, before.digests.submission)}
    return before.marking.pins or {}


def _pinned(old: Pin | None, value: str, work: str) -> Pin:
    """Returns the old pin while its value stays the same, and otherwise pins the value to `work`."""
    return old if old and old.submission and old.value == value else Pin(value, work)


def _was_handed_in_again(hand_in: HandIn, pin: Pin, work: str) -> bool:
    """Says whether the grade file now gives a later time than it did for the same work."""
    if hand_in.time_source is not TimeSource.GRADE_FILE or hand_in.submitted is None or work != pin.submission:
        return False
    return in_zone_of(hand_in.submitted, datetime.fromisoformat(pin.value)) < hand_in.submitted


def _about_the_time(hand_in: HandIn, rule: LateRule) -> Iterator[Finding]:
    """Yields the reasons to doubt the latest attempt's time in itself. Entering `days_late` settles them all."""
    if hand_in.missing_from:
        yield ReviewCode.NO_TIME.found(table=hand_in.missing_from)
    if hand_in.submitted is None or rule.due is None:
        return
    time = in_zone_of(rule.due, hand_in.submitted)
    if abs(time - rule.due) > FAR_FROM_DEADLINE:
        yield ReviewCode.FAR_FROM_DEADLINE.found(time=_shown(time))
    elif hand_in.late and hand_in.time_source is TimeSource.TABLE and time <= rule.due:
        yield ReviewCode.LATE_BUT_ON_TIME.found(time=_shown(time))


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
