"""Reads times that a platform wrote out in its user's language, such as "Montag, 2. März 2026, 09:15"."""

import re
import unicodedata
from datetime import datetime

# No word here names different months in two languages.
_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januari februari mars april maj juni juli augusti september oktober november december",
    "januar februar marts april maj juni juli august september oktober november desember",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
_MONTHS = {name: number for names in _MONTH_NAMES for number, name in enumerate(names.split(), 1)}
_CLOCK = re.compile(r"(?P<date>.*\D)(?P<hour>\d\d?)[:.](?P<minute>\d\d)\s*(?:(?P<half>[ap])\.?\s?m\.?|uhr|h)?")
_EAST_ASIAN = re.compile(r"(\d{4})年\s*(\d\d?)月\s*(\d\d?)日[^\d午]*")  # 午 would mark a half of the day


def has_time(text: str) -> bool:
    """Says whether the text has a year and a time of day, whether or not they can be read."""
    return bool(re.search(r"(?<!\d)\d{4}(?!\d)", text) and re.search(r"\d[:.]\d\d(?!\d)", text))


def read_written_time(text: str) -> datetime | None:
    """Returns the time that ends the text, with no zone, or None unless it has just one meaning."""
    found = _CLOCK.fullmatch(unicodedata.normalize("NFKC", text).strip().casefold())
    if not found or not (date := _date(found["date"])):
        return None
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    elif len(found["hour"]) < 2:  # a 12-hour clock, in a language that has no word for AM
        return None
    try:
        return datetime(*date, hour, int(found["minute"]))
    except ValueError:
        return None


def _date(text: str) -> tuple[int, int, int] | None:
    """Returns the year, month and day in a text that names its month."""
    if found := _EAST_ASIAN.search(text):
        return (int(found[1]), int(found[2]), int(found[3])) if found.end() == len(text) else None
    months = [_MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in _MONTHS]
    numbers = sorted(re.findall(r"\d+", text), key=len)
    if len(months) != 1 or len(numbers) != 2 or len(numbers[1]) != 4:
        return None
    return int(numbers[1]), months[0], int(numbers[0])
