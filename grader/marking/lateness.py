"""The late rule, and how late a submission is under it."""

import math
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import TypeVar

from msgspec import Struct

from grader.model.errors import UsageError
from grader.model.text import points
from grader.tables.values import parse_deadline, parse_number

DAY = timedelta(days=1)
LONGEST_DAYS = 366
Extension = float | datetime  # extra days, or a new deadline
T = TypeVar("T")


class LateRule(Struct, frozen=True):
    due: datetime | None = None
    per_day: float = 0  # points
    grace: timedelta = timedelta()
    limit: float = math.inf  # days; later work earns nothing

    def days_late(self, submitted: datetime | None, typed: float | None, extension: Extension) -> float | None:
        """Started days past the student's own deadline; None where nothing says how many."""
        if typed is not None:
            return max(0.0, typed - self._extra_days(extension))
        if submitted is None or self.due is None:
            return None
        deadline = self._local(extension) if isinstance(extension, datetime) else self.due + extension * DAY
        past = self._local(submitted) - deadline  # in one zone this goes by the wall clock, as a calendar day does
        return 0.0 if past <= self.grace else float(math.ceil(past / DAY))

    def penalty(self, days: float | None, score: float) -> float:
        return round(score if (days or 0) > self.limit else min(score, (days or 0) * self.per_day), 6)

    def describe(self) -> str:
        said = (
            [f"due {self.due:%Y-%m-%d %H:%M} {getattr(self.due.tzinfo, 'key', f'{self.due:%z}')}"] if self.due else []
        )
        said.append(f"{points(self.per_day)} points a started day")
        if self.grace:
            said.append(f"{points(self.grace.total_seconds() / 60)} minutes of grace")
        if self.limit < math.inf:
            said.append(f"no points after {points(self.limit)} days")
        return f"Late rule: {', '.join(said)}."

    def _extra_days(self, extension: Extension) -> float:
        if not isinstance(extension, datetime):
            return extension
        return max(0, math.ceil((self._local(extension) - self.due) / DAY)) if self.due else 0

    def _local(self, time: datetime) -> datetime:
        zone = self.due.tzinfo if self.due else None
        return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def late_rule(options: Mapping[str, str], max_score: float) -> LateRule:
    """From the command's options, by name and as typed."""

    def option(name: str, parse: Callable[[str], T], default: T) -> T:
        try:
            return parse(options[name]) if name in options else default
        except ValueError as error:
            raise UsageError(f"--{name}: {error}.") from None

    def per_day(text: str) -> float:
        if text.rstrip().endswith("%"):
            return parse_amount(text.rstrip()[:-1], 100) * max_score / 100
        return parse_amount(text, max_score)

    return LateRule(
        option("due", _due, None),
        option("late-penalty", per_day, 0.0),
        timedelta(minutes=option("grace", lambda text: parse_amount(text, 24 * 60), 0.0)),
        option("late-limit", lambda text: parse_amount(text, LONGEST_DAYS), math.inf),
    )


def parse_amount(text: str, most: float) -> float:
    amount = parse_number(text)
    if not 0 <= amount <= most:
        raise ValueError(f"{text.strip()} is not between 0 and {points(most)}")
    return abs(amount)


def _due(text: str) -> datetime:
    due = parse_deadline(text)
    if due.tzinfo is None:
        raise ValueError(f"{text!r} has no time zone. Write it like '2026-03-02 23:59 Europe/Paris'")
    return due
