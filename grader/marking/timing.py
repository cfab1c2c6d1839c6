"""Checks that a time, `days_late` or a bonus still belongs to the work that was graded.

These reach the grader apart from the work, so either can be newer than the other. A result therefore pins each such
value to the work that it was first given for.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.marking.findings import ReviewCode
from grader.marking.lateness import LateRule, in_zone_of
from grader.marking.marks import Marks
from grader.model.findings import Finding
from grader.model.result import Pin, Result
from grader.platforms.hand_in import DAY, HandIn, TimeSource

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
    is_only_in_table = hand_in.missing_from and hand_in.time_source is TimeSource.DOWNLOAD
    source = TimeSource.TABLE if is_only_in_table else hand_in.time_source
    time_key = " ".join(filter(None, (source.value, row.gradebook_id)))  # another row has another time
    old = _stored_pins(before, time_key)
    pins = {key: pin for key, pin in old.items() if key not in _ENTRIES}
    doubts = []
    for column, value in zip(_ENTRIES, (row.days_late, row.bonus or None), strict=True):
        if value is not None:
            pin_of_app = Pin(str(value), row.seen[column].work or work) if column in row.seen else None
            pins[column] = pin_of_app or _pinned(old.get(column), str(value), seen_work or work)
            if work and pins[column].submission != work:
                doubts.append(ReviewCode.CHANGED_AFTER_ENTRY.found(column=column))

    if source is not TimeSource.DOWNLOAD:
        time, pin = hand_in.submitted, old.get(time_key)
        known = datetime.fromisoformat(pin.value) if pin and work and pin.submission == work else None
        if known and time and source is TimeSource.GRADE_FILE and in_zone_of(time, known) < time:
            doubts.append(ReviewCode.HANDED_IN_AGAIN.found(time=_shown(time)))
            hand_in = hand_in.at(known)
        elif known and (doubt := _contradiction(hand_in, source, known, rule)):
            doubts += [doubt] if row.days_late is None else []
            hand_in = replace(hand_in.at(known, source), missing_from="")
        elif time:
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


def _contradiction(hand_in: HandIn, source: TimeSource, known: datetime, rule: LateRule) -> Finding | None:
    """Returns a finding if, under a deadline, the source drops or changes the time that it gave for the same work.

    A known time that was itself in doubt may be corrected freely.
    """
    due, time = rule.due or hand_in.due, hand_in.submitted
    if due is None or any(_about_the_time(replace(hand_in.at(known, source), missing_from=""), rule)):
        return None
    if time is None:
        return ReviewCode.TIME_GONE.found(source=source.value, known=_shown(known))
    if in_zone_of(due, time).replace(microsecond=0) == in_zone_of(due, known):
        return None
    return ReviewCode.TIME_CHANGED.found(source=source.value, time=_shown(time), known=_shown(known))


def _about_the_time(hand_in: HandIn, rule: LateRule) -> Iterator[Finding]:
    """Yields the reasons to doubt the latest attempt's time in itself. Entering `days_late` settles them all."""
    if hand_in.missing_from:
        yield ReviewCode.NO_TIME.found(table=hand_in.missing_from)
    elif hand_in.submitted is None and hand_in.time_source is TimeSource.GRADE_FILE and (rule.due or hand_in.due):
        yield ReviewCode.NO_TIME_IN_ROW.found()
    if hand_in.submitted is None or rule.due is None:
        return
    time = in_zone_of(rule.due, hand_in.submitted)
    if abs(time - rule.due) > FAR_FROM_DEADLINE:
        yield ReviewCode.FAR_FROM_DEADLINE.found(time=_shown(time))
    elif hand_in.late and hand_in.time_source is TimeSource.TABLE and time <= rule.due:
        yield ReviewCode.LATE_BUT_ON_TIME.found(time=_shown(time))


def _shown(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"
