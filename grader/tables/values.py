"""Parses numbers and times as people type them. Wrong or ambiguous text raises ValueError with the cause."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache, partial
from zoneinfo import ZoneInfo

_ZONE_NAME = re.compile(r"[A-Za-z_]+(/[A-Za-z_][\w+-]*)+$")
_SPREADSHEET_DATE = re.compile(r"\d\d?-[A-Za-z]{3}-\d\d\b")  # a spreadsheet saves 13 April 2026 as 13-Apr-26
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


def number_or_none(text: str) -> float | None:
    """Parses a number, or returns None if the text is not one."""
    try:
        return parse_number(text)
    except ValueError:
        return None


@lru_cache(4096)
def parse_time(text: str, home: tzinfo | None = None) -> datetime:
    """Returns the first instant that the text can mean. It has no time zone unless the text names one.

    An abbreviation such as EST is read only if it is one that the zone `home` uses.
    """
    return _earliest_and_latest(text, home)[0]


def parse_deadline(text: str) -> datetime:
    """Returns the last instant that the text can mean: the end of its minute, or of its day if it has no time."""
    first, last = _earliest_and_latest(text)
    if first.hour == last.hour:
        last = last.replace(minute=first.minute)  # "5 pm" is not 17:59
    return last.replace(microsecond=999_999)


def _earliest_and_latest(text: str, home: tzinfo | None = None) -> tuple[datetime, datetime]:
    """Parses the text twice, with opposite defaults and day order. If the two dates differ, it is ambiguous."""
    from dateutil.parser import parse

    rest, zone = _split_zone(text.strip().lstrip("'"))
    year_first = bool(re.match(r"\d{4}", rest))
    try:
        zones = partial(_abbreviated_zone, _abbreviations(home, parse(rest, ignoretz=True).year) if home else {})
        first = parse(rest, default=_DEFAULTS[0], tzinfos=zones)
        last = parse(rest, default=_DEFAULTS[1], tzinfos=zones, dayfirst=not year_first)
        first.utcoffset()
    except LookupError as error:
        raise ValueError(f"{error.args[0]} names several time zones. Write one like Europe/Paris or +01:00") from None
    except (ValueError, OverflowError):
        raise ValueError(f"{text!r} is not a date. Write it like 2026-03-05 17:00") from None
    if (first.year, last.year) == (_DEFAULTS[0].year, _DEFAULTS[1].year):
        raise ValueError(f"{text!r} has no year. Write it like 5 March 2026")
    if str(first.year) not in unicodedata.normalize("NFKC", rest) and not _SPREADSHEET_DATE.match(rest):
        raise ValueError(
            f"{text!r} could be more than one date, as its year does not have four digits. Write it like 2026-03-05"
        )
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


def _abbreviations(zone: tzinfo, year: int) -> dict[str | None, int]:
    """Returns the offset in seconds for each abbreviation that a zone uses in a year."""
    times = (datetime(year, month, 15, tzinfo=zone) for month in range(1, 13))
    return {time.tzname(): int((time.utcoffset() or timedelta()).total_seconds()) for time in times}


def _abbreviated_zone(known: dict[str | None, int], name: str | None, offset: int | None) -> tzinfo | None:
    """Tells dateutil the zone for an offset or an abbreviation. Raises LookupError for one that is not `known`."""
    if offset is None and name:
        offset = known[name]
    return None if offset is None else timezone(timedelta(seconds=offset))
