"""Parses numbers and times as people type them. Wrong or ambiguous text raises ValueError with the cause."""

import re
import unicodedata
from datetime import datetime, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

_ZONE_NAME = re.compile(r"[A-Za-z_]+(/[A-Za-z_][\w+-]*)+$")
_DEFAULTS = datetime(2001, 1, 1), datetime(2004, 12, 28, 23, 59, 59)  # whatever a text leaves out differs between them


def parse_number(text: str) -> float:
    """Parses a number with a decimal point or comma. Where both occur, the last one is the decimal mark."""
    digits = unicodedata.normalize("NFKC", text).strip().lstrip("'+").replace("\u2212", "-")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        raise ValueError(f"{text!r} could be a fraction or thousands. Write it without the comma, or with a point")
    if grouped := re.fullmatch(r"(\d{1,3}(?:([.,\s'])\d{3})+)(?!\2)[.,](\d+)", digits):
        digits = f"{grouped[1].replace(grouped[2], '')}.{grouped[3]}"
    if not re.fullmatch(r"-?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?", digits):
        raise ValueError(f"{text!r} is not a number")
    return float(digits.replace(",", "."))


@lru_cache(4096)
def parse_time(text: str) -> datetime:
    """Returns the first instant that the text can mean. It has no time zone unless the text names one."""
    return _earliest_and_latest(text)[0]


def parse_deadline(text: str) -> datetime:
    """Returns the last instant that the text can mean: the end of its minute, or of its day if it has no time."""
    first, last = _earliest_and_latest(text)
    if first.hour == last.hour:
        last = last.replace(minute=first.minute)  # "5 pm" is not 17:59
    return last.replace(microsecond=999_999)


def _earliest_and_latest(text: str) -> tuple[datetime, datetime]:
    """Parses the text twice, with opposite defaults and day order. If the two dates differ, it is ambiguous."""
    from dateutil.parser import parse

    rest, zone = _split_zone(text.strip().lstrip("'"))
    year_first = bool(re.match(r"\d{4}", rest))
    try:
        first = parse(rest, default=_DEFAULTS[0], tzinfos=_abbreviated_zone)
        last = parse(rest, default=_DEFAULTS[1], tzinfos=_abbreviated_zone, dayfirst=not year_first)
        first.utcoffset()
    except LookupError as error:
        raise ValueError(f"{error.args[0]} names several time zones. Write one like Europe/Paris or +01:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date. Write it like 2026-03-05 17:00") from None
    if first.date() != last.date() or not 1970 < first.year < 3000:
        raise ValueError(f"{text!r} could be more than one date. Write it with the month's name, like 5 March 2026")
    return (first.replace(tzinfo=zone), last.replace(tzinfo=zone)) if zone else (first, last)


def _split_zone(text: str) -> tuple[str, tzinfo | None]:
    """Separates a final zone name, such as Europe/Paris, from the rest of the text."""
    # People mean UTC+1 as an hour ahead; the parser would take it the POSIX way, as an hour behind.
    text = re.sub(r"\b(UTC|GMT)\s*(?=[+-]\d)", "", text, flags=re.IGNORECASE)
    if not (named := _ZONE_NAME.search(text)):
        return text, None
    try:
        return text[: named.start()], ZoneInfo(named[0])
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{named[0]!r} is not a time zone. Write one like Europe/Paris") from None


def _abbreviated_zone(name: str | None, offset: int | None) -> tzinfo | int | None:
    """Tells dateutil the zone for an offset. Raises LookupError for an ambiguous abbreviation such as CST."""
    if offset is None and name:
        raise LookupError(name)
    return timezone.utc if offset == 0 else offset
