"""What one attribute's entries, in ledger order, say about each moment."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass

from passdown.storage.database import Row

_SKEW = 300_000_000  # five minutes


@dataclass(frozen=True, slots=True)
class Span:
    """An entry, and how the entries around it limit it."""

    row: Row
    version: int
    end: int | None
    corrected: bool

    @property
    def has_value(self) -> bool:
        return self.row.value is not None

    def covers(self, moment: int) -> bool:
        return not self.corrected and self.row.valid_from <= moment and (self.end is None or moment < self.end)


class Timeline:
    """An entry replaces any earlier one with the same start. Without an end, it holds until the next start.

    Where entries still overlap, the one recorded later holds.
    """

    def __init__(self, rows: Iterable[Row], known_at: int | None = None) -> None:
        numbered = enumerate(sorted(rows, key=lambda row: row.seq), 1)
        known = [(version, row) for version, row in numbered if known_at is None or row.recorded <= known_at]
        self.version = known[-1][0] if known else 0
        withdrawn = {row.withdraws for _, row in known}
        entries = [(version, row) for version, row in known if row.withdraws is None]
        standing = {row.valid_from: row.seq for _, row in entries if row.seq not in withdrawn}
        starts = sorted(standing)
        self.spans = []
        for version, row in entries:
            following = bisect.bisect_right(starts, row.valid_from)
            end = starts[following] if row.valid_to is None and following < len(starts) else row.valid_to
            self.spans.append(Span(row, version, end, standing.get(row.valid_from) != row.seq))

    def present(self, now: int) -> int:
        """Now, but never before a change that took effect as it was written, by a machine whose clock is ahead."""
        rows = (span.row for span in self.spans)
        return max([now, *(row.recorded for row in rows if row.valid_from == row.recorded <= now + _SKEW)])

    def at(self, moment: int) -> Span | None:
        """The entry that holds then, which may be a retraction."""
        return next((span for span in reversed(self.spans) if span.covers(moment)), None)

    def value_at(self, moment: int) -> Span | None:
        span = self.at(moment)
        return span if span and span.has_value else None

    def is_stale(self, expected_version: int, now: int, start: int) -> bool:
        """Whether a writer who saw that version would act on, or write over, something that it has not seen.

        Newer entries about other times do not count: `get` does not show them, so a retry could never succeed.
        """
        if expected_version == 0:
            return bool(self.value_at(now) or self.value_at(start))
        if expected_version >= self.version:
            return expected_version > self.version
        current = self.at(now)
        if current is None or current.version != expected_version:
            return True
        overwritten = self.at(start)
        return overwritten is not None and overwritten.version > expected_version
