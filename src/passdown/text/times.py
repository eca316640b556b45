"""Times as callers give them, and as the store keeps them: whole microseconds since 1970, UTC."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from passdown.errors import InvalidInput
from passdown.records import When

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_BARE_DATE = re.compile(r"\d{4}-?(\d\d-?\d\d|W\d\d-?\d)")

# A day inside what datetime can hold, so that every stored time can be shown in every zone.
EARLIEST = (datetime(1, 1, 3, tzinfo=UTC) - _EPOCH) // _MICROSECOND
LATEST = (datetime(9999, 12, 29, tzinfo=UTC) - _EPOCH) // _MICROSECOND


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InvalidInput(f"unknown time zone {name!r}; use an IANA name such as Asia/Shanghai") from None


@dataclass(frozen=True, slots=True)
class Calendar:
    """A store's clock and time zone."""

    zone: tzinfo
    clock: Callable[[], datetime]

    def now(self) -> datetime:
        return self.show(self.tick())

    def tick(self) -> int:
        """Now, as stored."""
        now = self.clock()
        if not isinstance(now, datetime) or now.utcoffset() is None:
            raise InvalidInput(f"clock must return a datetime with a time zone; got {now!r}")
        return self.start(now)

    def start(self, when: When, what: str = "at") -> int:
        """The moment, as stored. A bare date is the day's first moment."""
        return self._stored(when, time.min, what)

    def end(self, when: When, what: str = "at") -> int:
        """The moment, as stored. A bare date is the day's last moment."""
        return self._stored(when, time.max.replace(fold=1), what)

    def show(self, stored: int) -> datetime:
        return _shown(stored, self.zone)

    def _stored(self, when: When, time_of_day: time, what: str) -> int:
        if isinstance(when, str):
            when = _parse(when.strip(), what)
        if not isinstance(when, date):
            raise InvalidInput(f"{what} must be a datetime, a date or an ISO string, not {type(when).__name__}")
        if not isinstance(when, datetime):
            when = datetime.combine(when, time_of_day, self.zone)
        elif when.tzinfo is None:
            when = when.replace(tzinfo=self.zone)
        stored = (when - _EPOCH) // _MICROSECOND
        if not isinstance(stored, int):  # pandas' NaT is a datetime
            raise InvalidInput(f"{what} is not a time: {when!r}")
        return min(max(stored, EARLIEST), LATEST)


@lru_cache(maxsize=256)  # the rows of a batch share their times
def _shown(stored: int, zone: tzinfo) -> datetime:
    return (_EPOCH + stored * _MICROSECOND).astimezone(zone)


def _parse(text: str, what: str) -> date:
    try:
        return date.fromisoformat(text) if _BARE_DATE.fullmatch(text) else datetime.fromisoformat(text)
    except ValueError:
        raise InvalidInput(
            f"{what} is not a valid ISO date or time, such as 2025-03-02 or 2025-03-02T14:30: {text!r:.60}"
        ) from None
