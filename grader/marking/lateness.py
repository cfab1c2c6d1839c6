"""Works out how late a submission is, and what that costs."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import TypeVar

from msgspec import Struct

from grader.model.errors import UsageError
from grader.model.text import counted, points
from grader.platforms.hand_in import DAY, started_days
from grader.tables.values import parse_deadline, parse_number

MAX_DAYS = 366
Extension = float | datetime  # extra days, or a new deadline
T = TypeVar("T")


class LateRule(Struct, frozen=True):
    """Holds a class's due date and the penalty for missing it."""

    due: datetime | None = None
    per_day: float = 0  # points
    grace: timedelta = timedelta()
    limit: float = math.inf  # days; later work earns nothing

    def days_late(
        self,
        submitted: datetime | None,
        typed: float | None,
        extensions: Sequence[Extension] = (),
        own_due: datetime | None = None,
    ) -> float | None:
        """Returns the number of started days past the student's deadline, or None if that is unknown.

        That deadline is the latest of the class's, the student's own on the platform and their extensions. `typed` is
        the TA's `days_late` from marks.csv, which takes the place of the platform's time.
        """
        due = self.due or own_due
        if due is None:
            if typed is None:
                return None
            past = (typed - max((each for each in extensions if not isinstance(each, datetime)), default=0)) * DAY
        else:
            deadline = latest_deadline(due, (own_due or due, *extensions))
            if typed is not None:
                past = typed * DAY - (deadline - due)
            elif submitted is not None:
                past = in_zone_of(due, submitted) - deadline  # in one zone this goes by the clock, as a calendar does
            else:
                return None
        return float(started_days(past, self.grace))

    def penalty(self, days: float | None, score: float) -> float:
        """Returns the points to take off `score`, which are never more than the score."""
        return round(score if (days or 0) > self.limit else min(score, (days or 0) * self.per_day), 6)

    def describe(self) -> str:
        """Returns the rule as a sentence for the summary."""
        clauses = (
            [f"due {self.due:%Y-%m-%d %H:%M} {getattr(self.due.tzinfo, 'key', f'{self.due:%z}')}"] if self.due else []
        )
        clauses.append(f"{counted(self.per_day, 'point')} a started day")
        if self.grace:
            clauses.append(f"{counted(self.grace.total_seconds() / 60, 'minute')} of grace")
        if self.limit < math.inf:
            clauses.append(f"no points after {counted(self.limit, 'day')}")
        return f"Late rule: {', '.join(clauses)}."


def latest_deadline(due: datetime, extensions: Sequence[Extension]) -> datetime:
    """Returns the latest of a due date and its extensions, in the due date's zone."""
    extended = (in_zone_of(due, each) if isinstance(each, datetime) else due + each * DAY for each in extensions)
    return max([due, *extended])


def in_zone_of(due: datetime, time: datetime) -> datetime:
    """Converts a time to the due date's zone. Where either has no zone, both are taken to be in the same one."""
    return time.astimezone(due.tzinfo) if time.tzinfo and due.tzinfo else time.replace(tzinfo=due.tzinfo)


def late_rule(options: Mapping[str, str], max_score: float) -> LateRule:
    """Builds the rule from the command's options as typed, such as {"late-penalty": "10%"}.

    Raises UsageError, naming the option, if a value is wrong.
    """

    def option(name: str, parse: Callable[[str], T], default: T) -> T:
        try:
            return parse(options[name]) if name in options else default
        except ValueError as error:
            raise UsageError(f"--{name}: {error}.") from None

    def per_day(text: str) -> float:
        """Converts a penalty, in points or as a percentage of full marks, to points."""
        if text.rstrip().endswith("%"):
            return parse_amount(text.rstrip()[:-1], 100) * max_score / 100
        return parse_amount(text, max_score)

    return LateRule(
        option("due", _parse_due, None),
        option("late-penalty", per_day, 0.0),
        timedelta(minutes=option("grace", lambda text: parse_amount(text, 24 * 60), 0.0)),
        option("late-limit", lambda text: parse_amount(text, MAX_DAYS), math.inf),
    )


def due_zone(options: Mapping[str, str]) -> tzinfo | None:
    """Returns the time zone of the due date among the options as typed, if there is one."""
    due = late_rule({"due": options["due"]}, 0).due if "due" in options else None
    return due.tzinfo if due else None


def parse_amount(text: str, maximum: float) -> float:
    """Parses a number from 0 to `maximum`, or raises ValueError."""
    amount = parse_number(text)
    if not 0 <= amount <= maximum:
        raise ValueError(f"{text.strip()} is not between 0 and {points(maximum)}")
    return abs(amount)


def parse_days(text: str) -> float:
    """Parses a number of days, such as "2" or "2 days", or raises ValueError."""
    return parse_amount(re.sub(r"(?<=\d)\s*(d|days?)$", "", text.strip(), flags=re.IGNORECASE), MAX_DAYS)


def _parse_due(text: str) -> datetime:
    """Parses the due date, which must name its time zone."""
    due = parse_deadline(text)
    if due.tzinfo is None:
        raise ValueError(f"{text!r} has no time zone. Write it like '2026-03-02 23:59 Europe/Paris'")
    return due
