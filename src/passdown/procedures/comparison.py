"""Comparing two versions by how many of their runs finish, with 95% intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Arm:
    version: int
    users: int
    runs: int
    """Those that have ended or been flagged."""
    done: int
    rate: float | None
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Comparison:
    procedure: str
    a: Arm
    b: Arm
    difference: float | None
    """B's rate less A's."""
    low: float
    high: float
    better: int | None
    """The better version, once the interval of the difference leaves out zero."""


def arm(version: int, users: Sequence[tuple[int, int]]) -> Arm:
    """Wilson's interval, from each user's count of finished runs and of all runs."""
    done, runs = sum(each[0] for each in users), sum(each[1] for each in users)
    if not runs:
        return Arm(version, 0, 0, 0, None, 0.0, 1.0)
    rate, size = done / runs, _effective_size(users, done / runs, runs)
    spread = _Z * math.sqrt(rate * (1 - rate) * size + _Z**2 / 4)
    low, high = ((rate * size + _Z**2 / 2 + side) / (size + _Z**2) for side in (-spread, spread))
    return Arm(version, len(users), runs, done, rate, max(min(low, rate), 0.0), min(max(high, rate), 1.0))


def compare(procedure: str, a: Arm, b: Arm) -> Comparison:
    """Newcombe's interval for the difference."""
    if a.rate is None or b.rate is None:
        return Comparison(procedure, a, b, None, -1.0, 1.0, None)
    difference = b.rate - a.rate
    low = difference - math.hypot(b.rate - b.low, a.high - a.rate)
    high = difference + math.hypot(b.high - b.rate, a.rate - a.low)
    return Comparison(procedure, a, b, difference, low, high, b.version if low > 0 else a.version if high < 0 else None)


def _effective_size(users: Sequence[tuple[int, int]], rate: float, runs: int) -> float:
    """How many independent runs these are worth. Users are what is assigned, and one user's runs are alike."""
    count = len(users)
    if count == 1 or rate in (0, 1):
        return count
    variance = count / (count - 1) * sum((done - rate * each) ** 2 for done, each in users) / runs**2
    size = min(rate * (1 - rate) / variance, runs) if variance else runs
    # That variance is itself uncertain with few users: Student's t against the normal, to the second order.
    freedom = count - 1
    widening = 1 + (_Z**2 + 1) / (4 * freedom) + (5 * _Z**4 + 16 * _Z**2 + 3) / (96 * freedom**2)
    return max(size / widening**2, min(size, count))
