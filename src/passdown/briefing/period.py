"""The stretch of time that a brief covers."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from passdown.errors import InvalidInput
from passdown.records import When
from passdown.text.times import EARLIEST, LATEST, Calendar

HOUR = timedelta(hours=1) // timedelta(microseconds=1)
_LENGTH = re.compile(r"\s*(\d{1,6})\s*([hdw])\s*", re.IGNORECASE)
_HOURS = {"h": 1, "d": 24, "w": 168}


@dataclass(frozen=True, slots=True)
class Period:
    """Both ends are included. They are kept as stored, so that a night when the clocks change has its true length."""

    calendar: Calendar
    first: int
    last: int
    first_day: int | None = None
    """In a shift: the start of its first day, which is the time of a record that is dated only by that day."""

    @property
    def since(self) -> datetime:
        return self.calendar.show(self.first)

    @property
    def at(self) -> datetime:
        return self.calendar.show(self.last)

    def holds(self, moment: datetime) -> bool:
        stored = self.calendar.start(moment)
        return self.first <= stored <= self.last or stored == self.first_day

    def reaching_back(self, days: float = 0) -> datetime:
        """That many days before the end, or the start if that is earlier."""
        start = self.first if self.first_day is None else self.first_day
        return self.calendar.show(max(min(start, self.last - int(days * 24 * HOUR)), EARLIEST))

    def reaching_on(self, days: float) -> datetime:
        return self.calendar.show(min(self.last + int(days * 24 * HOUR), LATEST))


def period_of(calendar: Calendar, since: When | None, at: When | None, shift_hours: float) -> Period:
    """`since` is a time or a length such as 24h. Without it: the shift up to `at`, or the day if `at` is a date."""
    last = calendar.tick() if at is None else calendar.end(at)
    if since is None:
        if at is not None and calendar.start(at) != last:
            return Period(calendar, calendar.start(at), last)
        first = max(last - int(shift_hours * HOUR), EARLIEST)
        return Period(calendar, first, last, calendar.start(calendar.show(first).date()))
    if isinstance(since, str) and (length := _LENGTH.fullmatch(since)):
        ends_a_day = calendar.show(last).time() == time.max
        return Period(
            calendar, max(last + ends_a_day - int(length[1]) * _HOURS[length[2].lower()] * HOUR, EARLIEST), last
        )
    period = Period(calendar, calendar.start(since, "since"), last)
    if period.first > last:
        raise InvalidInput(
            f"since ({period.since:%Y-%m-%d %H:%M}) is after the period's end ({period.at:%Y-%m-%d %H:%M})"
        )
    return period
